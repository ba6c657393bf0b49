"""OpenAI's chat API on loopback. By default it respells the last message in Hindi's script."""

import json

from tests.fakes.google_translate import respell
from tests.fakes.server import NOT_FOUND, FakeServer, Reply


def completion(text, finish="stop", tokens=10, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text, **message}}
    return Reply({"choices": [choice], "usage": {"total_tokens": tokens}}, headers={"Content-Type": "application/json"})


def fault(status, message="Refused."):
    """The client waits only as long as the server asks."""
    return Reply({"error": {"message": message}}, status, {"Content-Type": "application/json", "retry-after-ms": 1})


class FakeChat(FakeServer):
    def __init__(self):
        super().__init__()
        self.endpoint = f"{self.url}/v1"
        # The bodies of the requests that it answered.
        self.bodies = []
        # Called with the last message and the whole body; returns a text or a `Reply`.
        self.respond = lambda text, body: respell(text, "en", "hi")

    def answer(self, request):
        if request.path == "/v1/models":
            return Reply({"data": [{"id": "test"}]}, headers={"Content-Type": "application/json"})
        if request.path != "/v1/chat/completions":
            return NOT_FOUND
        self.bodies.append(body := json.loads(request.body))
        content = body["messages"][-1]["content"]
        answer = self.respond(content if isinstance(content, str) else content[0]["text"], body)
        return answer if isinstance(answer, Reply) else completion(answer)
