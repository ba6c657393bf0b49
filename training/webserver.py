"""A small web server for a page and its JSON API, which only this machine's user can reach.

It listens on loopback. It refuses any other `Host`, which defeats DNS rebinding, and any other site's requests.
"""

import json
import sys
import traceback
from collections.abc import Callable, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from pydantic import BaseModel, TypeAdapter, ValidationError

from schemas.errors import UserError

# Takes the query of a GET or the JSON object of a POST, and returns what to send as JSON.
Route = Callable[[dict[str, Any]], Any]

LOOPBACK = "127.0.0.1"
LOOPBACK_NAMES = (LOOPBACK, "localhost", "[::1]")
BODY_BYTES = 1 << 20
# Frees the thread of a client that stops sending.
IDLE_SECONDS = 30
CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
SECURITY_HEADERS = {
    # Scripts and styles must be files of their own: nothing inline runs.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


# Unlike `json`, it refuses deep nesting and lone surrogates with a message.
_JSON_OBJECT = TypeAdapter(dict[str, Any])


class HttpError(Exception):
    """Sent as `{"error": message}`. A route's `UserError` or pydantic `ValidationError` is sent likewise, as a 400."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class LoopbackServer(ThreadingHTTPServer):
    """Serves the files in `static`, and routes such as `{"POST /api/translate": function}`. Port 0 picks a free one."""

    request_queue_size = 128

    def __init__(self, static: Path, routes: Mapping[str, Route], port: int = 0, body_bytes: int = BODY_BYTES) -> None:
        self.routes, self.body_bytes = routes, body_bytes
        self.files = {f"/{path.name}": path for path in static.iterdir() if path.suffix in CONTENT_TYPES}
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except (OSError, OverflowError) as error:
            raise UserError(f"cannot listen on port {port}: {error}") from None

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.server_port}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: LoopbackServer
    timeout = IDLE_SECONDS

    def do_GET(self) -> None:
        self._send(*self._answer())

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """A query can hold the user's text, so nothing is logged."""

    def _answer(self) -> tuple[HTTPStatus, str, bytes]:
        try:
            return HTTPStatus.OK, *self._content()
        except HttpError as error:
            status, message = error.status, str(error)
        except UserError as error:
            status, message = HTTPStatus.BAD_REQUEST, str(error)
        except ValidationError as error:
            fault = error.errors()[0]
            status, message = HTTPStatus.BAD_REQUEST, ": ".join([*map(str, fault["loc"][:1]), fault["msg"]])
        except Exception:
            traceback.print_exc()
            status, message = HTTPStatus.INTERNAL_SERVER_ERROR, "the server failed; its terminal says why"
        return status, "application/json", json.dumps({"error": message}).encode()

    def _content(self) -> tuple[str, bytes]:
        # Read first: closing a connection with data unread resets it, and the client would miss the refusal.
        body = self._body() if self.command == "POST" else b""
        self._check_sender()
        address = urlsplit(self.path)
        if self.command == "GET" and (
            file := self.server.files.get("/index.html" if address.path == "/" else address.path)
        ):
            return CONTENT_TYPES[file.suffix], file.read_bytes()
        if not (route := self.server.routes.get(f"{self.command} {address.path}")):
            raise HttpError(HTTPStatus.NOT_FOUND, "no such page")
        if self.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            raise HttpError(HTTPStatus.FORBIDDEN, "other sites may not use this server")
        reply = route(self._json(body) if self.command == "POST" else dict(parse_qsl(address.query)))
        text = reply.model_dump_json() if isinstance(reply, BaseModel) else json.dumps(reply, ensure_ascii=False)
        return "application/json", text.encode()

    def _check_sender(self) -> None:
        # Any port will do, so that an SSH tunnel works.
        host = self.headers.get("Host", "")
        if host.lower() not in LOOPBACK_NAMES and host.lower().rpartition(":")[0] not in LOOPBACK_NAMES:
            raise HttpError(HTTPStatus.FORBIDDEN, f"open this server as {self.server.url}")
        if self.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise HttpError(HTTPStatus.FORBIDDEN, "other sites may not use this server")

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "")
        if not (length.isascii() and length.isdigit() and len(length) < 20):
            raise HttpError(HTTPStatus.LENGTH_REQUIRED, "the request needs a Content-Length")
        try:
            body = self.rfile.read(min(int(length), 8 * self.server.body_bytes))
        except TimeoutError:
            raise HttpError(HTTPStatus.REQUEST_TIMEOUT, "the request stopped arriving") from None
        if int(length) > self.server.body_bytes:
            raise HttpError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the limit is {self.server.body_bytes:,} bytes")
        return body

    def _json(self, body: bytes) -> dict[str, Any]:
        # Another site's form cannot send this type, and its script must ask first.
        if self.headers.get_content_type() != "application/json":
            raise HttpError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "send Content-Type: application/json")
        return _JSON_OBJECT.validate_json(body)

    def _send(self, status: HTTPStatus, content_type: str, body: bytes) -> None:
        self.send_response(status)
        content = {"Content-Type": f"{content_type}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (SECURITY_HEADERS | content).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
