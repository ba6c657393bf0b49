"""Serve an application on this machine's loopback address, and on no other."""

import socket
from typing import Any

from flask import Flask
from werkzeug.serving import ThreadedWSGIServer, WSGIRequestHandler

from schemas.errors import UserError

LOOPBACK = "127.0.0.1"
# Frees the thread of a client that stops sending.
IDLE_SECONDS = 30


class LocalServer(ThreadedWSGIServer):
    """A thread for each request. Port 0 picks a free one. `serve_forever` returns on Ctrl+C."""

    def __init__(self, app: Flask, port: int = 0) -> None:
        # Werkzeug would exit the process if the port were taken.
        try:
            listener = socket.create_server((LOOPBACK, port))
        except (OSError, OverflowError) as error:
            raise UserError(f"cannot listen on port {port}: {error}") from None
        with listener:
            super().__init__(LOOPBACK, listener.getsockname()[1], app, _QuietHandler, fd=listener.fileno())

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/"


class _QuietHandler(WSGIRequestHandler):
    timeout = IDLE_SECONDS

    def log(self, type: str, message: str, *args: Any) -> None:
        """A query can hold the user's text, so nothing is logged."""
