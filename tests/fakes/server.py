"""A loopback web server that logs its requests and fails them on demand."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    target: str
    headers: dict
    body: bytes
    at: float = field(default_factory=time.monotonic)

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def text(self):
        return f"{self.target} {self.body.decode()}"


@dataclass
class Reply:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)

    @property
    def data(self):
        text = self.body if isinstance(self.body, str | bytes) else json.dumps(self.body)
        return text.encode() if isinstance(text, str) else text


NOT_FOUND = Reply("<html><body>Not found</body></html>", 404)
# Faults that act on the true reply. Any other fault is a `Reply` sent in its place.
CUT = "half of the promised bytes"
CUT_UNANNOUNCED = "half of the bytes, with no length promised"
HANG_UP = "no reply"
STALL = "silence until the client leaves"


class FakeServer:
    """Serves `pages` by path, unless a subclass answers otherwise."""

    def __init__(self):
        self.pages = {}
        self.requests = []
        # Called with each request; returns a fault or None.
        self.chaos = lambda request: None
        self._faults = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        page = self.pages.get(request.path, NOT_FOUND)
        return page if isinstance(page, Reply) else Reply(page)

    def fail(self, containing, fault, times=float("inf")):
        """Fail the next requests whose address or body holds this text."""
        self._faults.append([containing, fault, times])

    def recover(self):
        self._faults.clear()

    def asked(self, containing=""):
        return [request for request in self.requests if containing in request.text]

    def fault_for(self, request):
        for rule in self._faults:
            if rule[2] and rule[0] in request.text:
                rule[2] -= 1
                return rule[1]
        return self.chaos(request)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        fake = self.server.fake
        request = Request(self.path, dict(self.headers), self.rfile.read(int(self.headers["Content-Length"] or 0)))
        fake.requests.append(request)
        fault = fake.fault_for(request)
        self.close_connection = isinstance(fault, str)
        if fault == STALL:
            self.rfile.read(1)
        elif fault != HANG_UP:
            reply = fault if isinstance(fault, Reply) else fake.answer(request)
            data = reply.data
            headers = ({} if fault == CUT_UNANNOUNCED else {"Content-Length": len(data)}) | reply.headers
            head = f"HTTP/1.1 {reply.status} -\r\n" + "".join(f"{name}: {value}\r\n" for name, value in headers.items())
            self.wfile.write(f"{head}\r\n".encode() + (data[: len(data) // 2] if self.close_connection else data))

    do_POST = do_PUT = do_CONNECT = do_GET

    def handle(self):
        with suppress(ConnectionError):
            super().handle()
