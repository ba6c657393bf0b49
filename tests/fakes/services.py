"""Every service that a crawl asks, on loopback, and a fence that keeps a test from reaching any other host.

with fake_services() as services:
    playlist = services.youtube.add_playlist([services.youtube.add_video({"en": ["A line."]})])
    main(["crawl", "--input", playlist, "--output", folder, *services.arguments()])
"""

import os
import socket
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from unittest import mock

from tests.fakes.nptel import FakeDrive, FakeNptel
from tests.fakes.ocw import FakeOcw
from tests.fakes.server import FakeServer
from tests.fakes.youtube import FakeYouTube

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass
class Services:
    youtube: FakeYouTube
    nptel: FakeNptel
    drive: FakeDrive
    storage: FakeServer
    ocw: FakeOcw

    def settings(self, **changes):
        """The `[crawl]` table that points at the fakes, and does not wait between requests."""
        urls = {f"{name}_url": server.url for name, server in vars(self).items()}
        return urls | {"youtube_api_url": f"{self.youtube.url}/v3", "interval": 0, "backoff": 0} | changes

    def arguments(self, **changes):
        return [word for key, value in self.settings(**changes).items() for word in ("--set", f"crawl.{key}={value}")]

    def take_requests(self):
        """Every request since the last call."""
        taken = [request for server in vars(self).values() for request in server.requests]
        for server in vars(self).values():
            server.requests.clear()
        return taken


@contextmanager
def fake_services():
    with ExitStack() as stack:
        stack.enter_context(loopback_only())
        kinds = (FakeYouTube, FakeNptel, FakeDrive, FakeServer, FakeOcw)
        yield Services(*(stack.enter_context(closing(kind())) for kind in kinds))


@contextmanager
def loopback_only():
    """Refuse other hosts before their names are even looked up, and fail if any was tried."""
    tried = []
    look_up, connect = socket.getaddrinfo, socket.socket.connect

    def check(host):
        if host not in (*_LOOPBACK, None):
            tried.append(host)
            raise OSError(f"a test may not reach {host}")

    def checked_look_up(host, *args, **options):
        check(host)
        return look_up(host, *args, **options)

    def checked_connect(self, address):
        if isinstance(address, tuple):
            check(address[0])
        return connect(self, address)

    # Processes that a test starts have no such check. They get a proxy for other hosts, which passes nothing on.
    with closing(FakeServer()) as dead_end:
        proxies = dict.fromkeys(("http_proxy", "https_proxy"), dead_end.url)
        proxies["no_proxy"] = ",".join(_LOOPBACK)
        with (
            mock.patch.dict(os.environ, proxies | {name.upper(): value for name, value in proxies.items()}),
            mock.patch.object(socket, "getaddrinfo", checked_look_up),
            mock.patch.object(socket.socket, "connect", checked_connect),
        ):
            yield
    tried += [request.target for request in dead_end.requests]
    assert not tried, f"tried to reach {tried}"
