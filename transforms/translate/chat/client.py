"""Requests to a server with OpenAI's chat API, through the official client."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from schemas.errors import UserError, needs_extra
from transforms.translate.endpoints import is_loopback, is_private

KEY_VARIABLE = "OPENAI_API_KEY"
# The client wants a key even for a server that asks for none.
NO_KEY = "none"
# A server's own account of a fault may be a whole page.
LONGEST_CAUSE = 300


class Completion(NamedTuple):
    text: str
    # `stop` for a whole answer; otherwise `length`, `refusal`, `content_filter` or whatever the server said.
    finish: str
    tokens: int | None


class RequestError(Exception):
    """The fault may lie with the server, or with this one request."""


class ChatClient:
    """It holds the key, so it is made where it is used and never sent to a worker."""

    def __init__(self, endpoint: str, model: str, retries: int, seconds: float) -> None:
        with needs_extra("chat"):
            import openai
        self._endpoint, self._model = endpoint, model
        self._key = os.environ.get(KEY_VARIABLE, "").strip() if is_private(endpoint) else ""
        # A proxy that is set for the internet must not get what is meant for this machine.
        connection = openai.DefaultHttpxClient(trust_env=not is_loopback(endpoint))
        self._client = openai.OpenAI(
            base_url=endpoint, api_key=self._key or NO_KEY, max_retries=retries, timeout=seconds, http_client=connection
        )

    def complete(self, body: Mapping[str, Any], retries: int | None = None) -> Completion:
        """The client repeats a request after a time-out, a lost connection, 429 or 5xx, and heeds `Retry-After`."""
        import openai

        client = self._client if retries is None else self._client.with_options(max_retries=retries)
        others = {name: value for name, value in body.items() if name != "messages"}
        try:
            reply = client.chat.completions.create(model=self._model, messages=body["messages"], extra_body=others)
            choice = reply.choices[0]
            text, refusal = choice.message.content or "", choice.message.refusal
        except openai.APIStatusError as error:
            if error.status_code in (400, 413, 422) or error.status_code >= 500:
                raise RequestError(error) from None
            raise self.stop(error) from None
        except openai.APIError as error:
            raise RequestError(error) from None
        # The client does not check that a reply has the form of a completion.
        except (AttributeError, IndexError, TypeError, ValueError):
            raise RequestError("its reply is not a chat completion") from None
        tokens = getattr(reply.usage, "total_tokens", None) or None
        return Completion(str(refusal or text), "refusal" if refusal else choice.finish_reason or "stop", tokens)

    def models(self) -> list[str]:
        """The names that the server lists. It costs no tokens."""
        import openai

        try:
            return [model.id for model in self._client.with_options(max_retries=0, timeout=10).models.list()]
        except (openai.APIError, AttributeError, TypeError, ValueError) as error:
            raise UserError(self._describe(error)) from None

    def stop(self, error: Exception) -> UserError:
        return UserError(f"{self._describe(error)}. What was answered is kept; run the command again")

    def _describe(self, error: Exception) -> str:
        cause = " ".join(str(error).split())
        cause = (cause.replace(self._key, KEY_VARIABLE) if self._key else cause)[:LONGEST_CAUSE].rstrip(".")
        status, advice = getattr(error, "status_code", None), ""
        if status in (401, 403):
            sent = is_private(self._endpoint)
            advice = (
                f". Check {KEY_VARIABLE}" if sent else f". {KEY_VARIABLE} is sent only over https:// or on loopback"
            )
        elif status == 404:
            advice = f". Check that it serves a model called {self._model}, and that the address ends in /v1"
        return f"the server at {self._endpoint} failed: {cause}{advice}"
