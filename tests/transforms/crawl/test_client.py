import base64
from contextlib import closing
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from schemas.crawl import CrawlSettings
from schemas.errors import UserError
from schemas.options import load_settings
from tests.fakes.server import CUT, HANG_UP, STALL, FakeServer, Reply
from tests.fakes.texts import vtt
from transforms.crawl import client as client_module
from transforms.crawl.client import FAILURES_IN_A_ROW, Client
from transforms.crawl.faults import FetchError

PAGE = "https://ocw.mit.edu/page"


@pytest.fixture
def waits(monkeypatch):
    """The client's sleeps, on a clock that only they move."""
    waits = []
    monkeypatch.setattr(client_module, "time", SimpleNamespace(monotonic=lambda: sum(waits), sleep=waits.append))
    return waits


@pytest.fixture
def get(services):
    services.ocw.pages["/page"] = "the text"

    def get(url=PAGE, times=1, **changes):
        with Client(CrawlSettings(**services.settings(**changes))) as client:
            return [client.fetch(url, lambda response: response.text) for _ in range(times)][-1]

    return get


def test_requests_and_redirects_keep_their_distance(services, get, waits):
    services.ocw.fail("/page", Reply(status=301, headers={"Location": "/page"}), times=1)
    get(times=2, interval=1.5)
    assert waits == [1.5] * 3


def test_backoff_doubles_and_ends(services, get, waits):
    services.ocw.fail("/page", Reply(status=502))
    with pytest.raises(FetchError, match="/page: HTTP 502"):
        get(backoff=2, attempts=4)
    assert (waits, len(services.ocw.requests)) == ([2, 4, 8], 4)


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(("header", "wait"), [("45", 45), ("soon", 2), (formatdate(0, usegmt=True), 2)])
def test_retry_after_is_honoured(services, get, waits, status, header, wait):
    services.ocw.fail("/page", Reply(status=status, headers={"Retry-After": header}), times=1)
    assert get(backoff=2) == "the text"
    assert waits == [wait]


@pytest.mark.parametrize("header", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_retry_after_is_a_block(services, get, waits, header):
    services.ocw.fail("/page", Reply(status=503, headers={"Retry-After": header}))
    with pytest.raises(FetchError, match="asks us to wait") as raised:
        get()
    assert (raised.value.status, waits, len(services.ocw.requests)) == ("blocked", [], 1)


@pytest.mark.parametrize(("fault", "cause"), [(STALL, "timed out"), (HANG_UP, "no connection"), (CUT, "cut short")])
def test_network_faults_are_retried_and_named(services, get, fault, cause):
    services.ocw.fail("/page", fault, times=2)
    with pytest.raises(FetchError, match=cause):
        get(timeout=0.2 if fault == STALL else 30, attempts=1)
    assert get(timeout=2 if fault == STALL else 30) == "the text"


@pytest.mark.parametrize("fault", [None, "no length"])
def test_a_huge_file_is_refused(services, get, monkeypatch, fault):
    monkeypatch.setattr(client_module, "DOWNLOAD_BYTES", 1000)
    chunked = Reply(b"7d0\r\n" + b"x" * 2000 + b"\r\n0\r\n\r\n", headers={"Transfer-Encoding": "chunked"})
    services.ocw.pages["/page"] = chunked if fault else "x" * 2000
    with pytest.raises(FetchError, match="larger than the limit"):
        get()


def test_every_request_names_the_product(services, crawls):
    video = services.youtube.add_video({"en": ["Hello."]})
    course = services.nptel.add_course([{"files": {"Hindi": services.drive.add_file(vtt("नमस्ते।"))}}])
    crawls(services.youtube.add_playlist([video]), course)
    assert {request.headers["User-Agent"].partition("/")[0] for request in services.take_requests()} == {"edu-corpus"}


def test_the_proxy_is_used_and_its_password_is_never_shown(services, get):
    with closing(FakeServer()) as proxy:
        proxy.pages["/page"] = "through the proxy"
        address = proxy.url.replace("//", "//me:hunter2@")
        assert get(proxy=address) == "through the proxy"
        assert proxy.requests[0].headers["Proxy-Authorization"] == f"Basic {base64.b64encode(b'me:hunter2').decode()}"
        proxy.fail("", HANG_UP)
        for broken in (address, "http://me:hunter2@127.0.0.1:99999"):
            with pytest.raises(FetchError) as raised:
                get(proxy=broken)
            assert "hunter2" not in str(raised.value)
    assert not services.ocw.requests
    assert "hunter2" not in CrawlSettings(proxy=address).model_dump_json()


@pytest.mark.parametrize("proxy", ["me:hunter2@host:80", "http://me:hunter2@", "http://me:hunter2/@host"])
def test_a_malformed_proxy_is_refused_without_its_password(proxy):
    with pytest.raises(UserError, match="must be like") as raised:
        load_settings(CrawlSettings, None, [f"proxy={proxy}"])
    assert "hunter2" not in str(raised.value)


def test_a_reply_cannot_send_us_to_another_host_or_a_file(services, crawls, tmp_path):
    (tmp_path / "own.vtt").write_text(vtt("A private note."))
    with closing(FakeServer()) as other:
        other.pages["/own.vtt"] = vtt("A private note.")
        targets = [f"{other.url}/own.vtt", (tmp_path / "own.vtt").as_uri()]
        redirects = [services.drive.add_file(Reply(status=302, headers={"Location": target})) for target in targets]
        values = [*targets, *redirects, str(tmp_path / "own.vtt")]
        course = services.nptel.add_course([{"files": {"English": value}} for value in values])
        assert [outcome.status for outcome in crawls(course).lectures.values()] == ["failed"] * 5
        assert not other.requests
        crawls(course, other_hosts=[other.url.removeprefix("http://")])
    assert crawls.tracks() == ["nptel-106101001/lec001.en.vtt", "nptel-106101001/lec003.en.vtt"]


def test_a_dead_host_is_given_up_but_bad_links_do_not_fail_every_crawl(services, crawls):
    files = [Reply(status=500)] * (FAILURES_IN_A_ROW + 2)
    course = services.nptel.add_course([{"files": {"English": services.drive.add_file(file)}} for file in files])
    report = crawls(course, attempts=1)
    assert report.unfinished
    assert sum("gave up after 10 failures in a row" in lecture.cause for lecture in report.lectures.values()) == 2
    assert len(services.drive.asked("/download")) == FAILURES_IN_A_ROW
    assert not crawls(course, attempts=1).unfinished
