"""A polite HTTP client for one service. The YouTube libraries send their requests through it too."""

import time
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.util import Retry

from schemas.crawl import CrawlSettings
from schemas.limits import MEGABYTE
from transforms.crawl.course import Problem
from transforms.crawl.faults import Fault, Hiccup, Missing, shown
from transforms.crawl.hosts import check_destination, relocated

T = TypeVar("T")

USER_AGENT = f"edu-corpus/{version('edu-corpus')} (collects lecture transcripts for translation research)"
# A transcript with pictures is a few megabytes. A link that leads to the video itself is dropped unread.
DOWNLOAD_BYTES = 128 * MEGABYTE
# So many are no chance: the host is down, or refuses us without saying so.
FAILURES_IN_A_ROW = 10
# Described in our own words, since the libraries' messages can hold the proxy's password.
_NETWORK_FAULTS: dict[type[Exception], str] = {
    requests.exceptions.ProxyError: "the proxy could not be used",
    requests.exceptions.SSLError: "no secure connection",
    requests.Timeout: "timed out",
    requests.ConnectionError: "no connection, or it fell silent",
    requests.exceptions.ChunkedEncodingError: "the download was cut short",
    requests.exceptions.ContentDecodingError: "the download was damaged",
}


class Client(requests.Session):
    def __init__(self, settings: CrawlSettings, stopped: Problem | None = None) -> None:
        super().__init__()
        self.settings = settings
        # Why the service is asked nothing more.
        self.stopped = stopped
        self._failures = 0
        self._adapter = _Adapter(settings)
        self.mount("http://", self._adapter)
        self.mount("https://", self._adapter)

    def run(self, errand: Callable[[], T], *, failed_before: bool = False) -> T:
        """Do one errand, such as fetching a video's captions, unless the service has been given up.

        An errand that `failed_before` says little about the service by failing again.
        """
        if self.stopped:
            raise Fault(self.stopped.cause, self.stopped.status, stop=True)
        try:
            result = self.persist(errand)
        except Fault as fault:
            self._failures = 0 if fault.lasting else self._failures + (not failed_before)
            if fault.stop:
                self.stopped = Problem.of(fault)
            elif self._failures >= FAILURES_IN_A_ROW:
                cause = f"gave up after {FAILURES_IN_A_ROW} failures in a row. The last: {fault}"
                self.stopped = Problem(status="failed", cause=cause, stop=True)
            raise
        self._failures = 0
        return result

    def fetch(self, url: str, read: Callable[[requests.Response], T]) -> T:
        """Get a page that is open to all, so that a refusal is aimed at us."""
        return self.run(lambda: read(succeeded(self.get(url), forbidden_is_block=True)))

    def request(self, method: str | bytes, url: str | bytes, *args: Any, **options: Any) -> requests.Response:
        address = relocated(str(url), self.settings)
        options["headers"] = {**(options.get("headers") or {}), "User-Agent": USER_AGENT}
        if self.settings.proxy:
            options["proxies"] = dict.fromkeys(("http", "https"), self.settings.proxy.get_secret_value())
        return self.persist(lambda: self._request_once(str(method), address, options))

    def _request_once(self, method: str, url: str, options: dict[str, Any]) -> requests.Response:
        try:
            response = super().request(method, url, **options)
        except (requests.RequestException, HTTPError, ValueError) as error:
            for kind, cause in _NETWORK_FAULTS.items():
                if isinstance(error, kind):
                    raise Hiccup(f"{shown(url)}: {cause}") from None
            raise Fault(f"{shown(url)}: cannot be asked for ({type(error).__name__})") from None
        if response.status_code == 429:
            cause = f"{urlsplit(response.url).netloc} is blocking this address (HTTP 429, too many requests)"
            raise Hiccup(cause, "blocked", wait=_retry_after(response))
        if response.status_code >= 500 or response.status_code == 408:
            raise Hiccup(f"{shown(url)}: HTTP {response.status_code}", wait=_retry_after(response))
        return response

    def persist(self, action: Callable[[], T]) -> T:
        """Try again after a hiccup. The last is raised as a plain fault, so that nested calls do not multiply tries."""
        attempt = 0
        while True:
            try:
                return action()
            except Hiccup as hiccup:
                if hiccup.wait > self.settings.longest_wait:
                    raise Fault(f"{hiccup}; it asks us to wait {hiccup.wait:.0f} seconds", "blocked") from None
                self._adapter.hold(hiccup.wait)
                if attempt + 1 == self.settings.attempts:
                    raise Fault(str(hiccup), hiccup.status) from None
                self._adapter.hold(min(self.settings.backoff * 2**attempt, self.settings.longest_wait))
                attempt += 1


class _Adapter(HTTPAdapter):
    """Sees every request that is really sent, each step of a redirect included."""

    def __init__(self, settings: CrawlSettings) -> None:
        super().__init__()
        self._settings = settings
        # The step before this one may just have asked the same host.
        self._not_before = time.monotonic() + settings.interval

    def hold(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    def send(self, request: requests.PreparedRequest, *args: Any, **options: Any) -> requests.Response:
        check_destination(str(request.url), self._settings)
        if (wait := self._not_before - time.monotonic()) > 0:
            time.sleep(wait)
        self.hold(self._settings.interval)
        options["timeout"] = self._settings.timeout
        response = super().send(request, **options)
        with response:
            response._content = _bounded_body(response)
        return response


def _bounded_body(response: requests.Response) -> bytes:
    body = bytearray()
    promised = response.raw.length_remaining or 0
    for chunk in response.iter_content(MEGABYTE // 16):
        body += chunk
        if max(promised, len(body)) > DOWNLOAD_BYTES:
            limit = DOWNLOAD_BYTES // MEGABYTE
            raise Fault(f"{shown(response.url)}: larger than the limit of {limit} MB", lasting=True)
    return bytes(body)


def _retry_after(response: requests.Response) -> float:
    with suppress(InvalidHeader, ValueError, OverflowError):
        return Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    return 0


def succeeded(response: requests.Response, *, forbidden_is_block: bool = False) -> requests.Response:
    if response.status_code == 200:
        return response
    cause = f"{shown(response.url)}: HTTP {response.status_code}"
    if response.status_code in (404, 410):
        raise Missing(f"{cause}, not found")
    if response.status_code == 401:
        raise Fault(f"{cause}, needs a login", "private", lasting=True)
    if response.status_code == 403:
        # For a single file this may be its owner's choice or a spent quota, so it is asked for again next time.
        raise Fault(f"{cause}, refused", "blocked" if forbidden_is_block else "private")
    raise Fault(cause)
