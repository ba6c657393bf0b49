import json
import threading
from contextlib import closing
from http.client import HTTPConnection

import pytest
from pydantic import BaseModel

from pipelines.web.app import create_app, json_body
from pipelines.web.server import LocalServer
from schemas.errors import UserError


class Text(BaseModel):
    text: str


def echo():
    text = json_body(Text).text
    if text in ("refuse", "crash"):
        raise UserError("not that") if text == "refuse" else KeyError("a secret")
    return {"text": text}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    page = tmp_path_factory.mktemp("site") / "page"
    page.mkdir()
    (page / "index.html").write_text("<p>Hello")
    (page.parent / "private.js").write_text("")
    app = create_app(page, body_bytes=1000)
    app.post("/api/echo")(echo)
    with LocalServer(app) as server:
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def ask(server, path, body=None, headers=()):
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        connection.request("POST" if data else "GET", path, data, {"Content-Type": "application/json", **dict(headers)})
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers


def test_it_answers_on_loopback_and_through_a_tunnel(server):
    assert server.socket.getsockname()[0] == "127.0.0.1"
    tunnel = {"Host": "localhost:9", "Origin": "http://localhost:9"}
    assert ask(server, "/api/echo", {"text": "क"}, tunnel)[:2] == (200, '{"text":"क"}\n')


@pytest.mark.parametrize(
    ("body", "headers", "status", "message"),
    [
        ({"text": "a" * 100_000}, {}, 413, "1,000 bytes"),
        ([b'{"text": "a"}'], {}, 411, "Content-Length"),
        ({"text": 1}, {}, 400, "text: "),
        (b"[]", {}, 400, "object"),
        (b"[" * 900, {}, 400, "JSON"),
        (b'{"text": "\\ud800"}', {}, 400, "JSON"),
        ({"text": "refuse"}, {}, 400, "not that"),
        ({"text": "crash"}, {}, 500, "its terminal says why"),
        ({"text": "a"}, {"Content-Type": "text/plain"}, 415, "application/json"),
        ({"text": "a"}, {"Origin": "http://example.org"}, 403, "other sites"),
        ({"text": "a"}, {"Origin": "http://127.0.0.1:9"}, 403, "other sites"),
        ({"text": "a"}, {"Sec-Fetch-Site": "cross-site"}, 403, "other sites"),
        ({"text": "a"}, {"Host": "localhost.example.org:8000"}, 403, "127.0.0.1"),
    ],
    ids=range(13),
)
def test_bad_requests_are_refused_with_the_cause(server, body, headers, status, message):
    found, reply, sent = ask(server, "/api/echo", body, headers)
    assert found == status
    assert message in json.loads(reply)["error"]
    assert "default-src 'self'" in sent["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("path", "status"), [("/", 200), ("/shared/api.js", 200), ("/../private.js", 404), ("/shared/../app.py", 404)]
)
def test_a_link_from_elsewhere_opens_only_the_pages_files(server, path, status):
    found, _, sent = ask(server, path, headers={"Sec-Fetch-Site": "cross-site"})
    assert (found, sent["Cache-Control"]) == (status, "no-store")


def test_a_port_in_use_is_named(server):
    with pytest.raises(UserError, match=f"cannot listen on port {server.port}"):
        LocalServer(server.app, server.port)
