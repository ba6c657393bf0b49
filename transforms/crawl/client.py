"""A polite HTTP client for one service. The YouTube libraries send their requests through it too."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.util import Retry

from schemas.crawl import CrawlSettings
from schemas.limits import MEGABYTE
from transforms.crawl.course import YOUTUBE, FetchProblem
from transforms.crawl.faults import BlockedError, FetchError, NotFoundError, TransientError, shown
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
    def __init__(self, settings: CrawlSettings, stopped: FetchProblem | None = None) -> None:
        super().__init__()
        self.settings = settings
        # Why the service is asked nothing more.
        self.stopped = stopped
        self._failures = 0
        # Whether the last request went to YouTube through a proxy, whose next connection may have another address.
        self._rotates = False
        self._adapter = _Adapter(settings)
        self.mount("http://", self._adapter)
        self.mount("https://", self._adapter)

    def run(self, fetch: Callable[[], T], *, failed_before: bool = False) -> T:
        """Fetch one thing, such as a video's captions, unless the service has been given up.

        A thing that `failed_before` says little about the service by failing again.
        """
        if self.stopped:
            raise FetchError(self.stopped.cause, self.stopped.status, stop=True)
        try:
            result = self._until_unblocked(fetch)
        except FetchError as fault:
            self._failures = 0 if fault.lasting else self._failures + (not failed_before)
            if fault.stop:
                self.stopped = FetchProblem.of(fault)
            elif self._failures >= FAILURES_IN_A_ROW:
                cause = f"gave up after {FAILURES_IN_A_ROW} failures in a row. The last: {fault}"
                self.stopped = FetchProblem(status="failed", cause=cause, stop=True)
            raise
        self._failures = 0
        return result

    def _until_unblocked(self, fetch: Callable[[], T]) -> T:
        for _ in range(self.settings.proxy_attempts - 1):
            try:
                return self.retrying(fetch)
            except FetchError as fault:
                if not (self._rotates and isinstance(fault, BlockedError)):
                    raise
        return self.retrying(fetch)

    def fetch(self, url: str, read: Callable[[requests.Response], T]) -> T:
        """Get a page that is open to all, so that a refusal is aimed at us."""
        return self.run(lambda: read(succeeded(self.get(url), forbidden_is_block=True)))

    def request(self, method: str | bytes, url: str | bytes, *args: Any, **options: Any) -> requests.Response:
        address = relocated(str(url), self.settings)
        options["headers"] = {**(options.get("headers") or {}), "User-Agent": USER_AGENT}
        if proxy := self.settings.proxy_url():
            options["proxies"] = dict.fromkeys(("http", "https"), proxy)
        self._rotates = bool(proxy) and str(url).startswith(YOUTUBE)
        if self._rotates:
            # As youtube-transcript-api does: a rotating proxy keeps its address while the connection is open.
            options["headers"]["Connection"] = "close"
        return self.retrying(lambda: self._request_once(str(method), address, options))

    def _request_once(self, method: str, url: str, options: dict[str, Any]) -> requests.Response:
        try:
            response = super().request(method, url, **options)
        except (requests.RequestException, HTTPError, ValueError) as error:
            for kind, cause in _NETWORK_FAULTS.items():
                if isinstance(error, kind):
                    raise TransientError(f"{shown(url)}: {cause}") from None
            raise FetchError(f"{shown(url)}: cannot be asked for ({type(error).__name__})") from None
        if response.status_code == 429:
            cause = f"{urlsplit(response.url).netloc} is blocking this address (HTTP 429, too many requests)"
            wait = _retry_after(response)
            raise BlockedError(cause) if self._rotates and not wait else TransientError(cause, "blocked", wait=wait)
        if response.status_code >= 500 or response.status_code == 408:
            raise TransientError(f"{shown(url)}: HTTP {response.status_code}", wait=_retry_after(response))
        return response

    def retrying(self, action: Callable[[], T]) -> T:
        """The last transient error is raised as a plain one, so that nested calls do not multiply tries."""
        attempt = 0
        while True:
            try:
                return action()
            except TransientError as error:
                if error.wait > self.settings.longest_wait:
                    raise FetchError(f"{error}; it asks us to wait {error.wait:.0f} seconds", "blocked") from None
                self._adapter.hold(error.wait)
                if attempt + 1 == self.settings.attempts:
                    raise FetchError(str(error), error.status) from None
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
        # requests reads every body through this method, a redirect's too.
        response.iter_content = partial(_bounded, response, response.iter_content)  # type: ignore[method-assign]
        return response


def _bounded(
    response: requests.Response, read: Callable[..., Iterator[Any]], *args: Any, **options: Any
) -> Iterator[Any]:
    size, promised = 0, response.raw.length_remaining or 0
    for chunk in read(*args, **options):
        size += len(chunk)
        if max(promised, size) > DOWNLOAD_BYTES:
            response.close()
            limit = DOWNLOAD_BYTES // MEGABYTE
            raise FetchError(f"{shown(response.url)}: larger than the limit of {limit} MB", lasting=True)
        yield chunk


def _retry_after(response: requests.Response) -> float:
    with suppress(InvalidHeader, ValueError, OverflowError):
        return Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    return 0


def succeeded(response: requests.Response, *, forbidden_is_block: bool = False) -> requests.Response:
    if response.status_code == 200:
        return response
    cause = f"{shown(response.url)}: HTTP {response.status_code}"
    if response.status_code in (404, 410):
        raise NotFoundError(f"{cause}, not found")
    if response.status_code == 401:
        raise FetchError(f"{cause}, needs a login", "private", lasting=True)
    if response.status_code == 403:
        # For a single file this may be its owner's choice or a spent quota, so it is asked for again next time.
        raise FetchError(f"{cause}, refused", "blocked" if forbidden_is_block else "private")
    raise FetchError(cause)
