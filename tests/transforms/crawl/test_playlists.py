import pytest

from tests.fakes.server import CUT_UNANNOUNCED, Reply
from tests.fakes.youtube import API_KEY, CAPTCHA_PAGE

LISTERS = pytest.mark.parametrize("lister", [{}, {"youtube_api_key": API_KEY}], ids=["yt-dlp", "Data API"])


def videos(services, count):
    return [services.youtube.add_video({"en": [f"Line {number}."]}) for number in range(count)]


@LISTERS
@pytest.mark.parametrize("kind", ["playlist", "channel"])
def test_every_page_is_listed(services, crawls, kind, lister):
    ids = videos(services, 3)
    gone = [f"gone{number:07}" for number in range(99)]
    address = getattr(services.youtube, f"add_{kind}")([ids[0], *gone, *ids], title="Trees")
    report = crawls(address, **lister)
    assert report.problem is None
    assert list(report.lectures) == [f"video-{video}" for video in (ids[0], *gone, *ids[1:])]
    assert len(crawls.tracks()) == 3
    sidecar = crawls.sidecar(f"video-{ids[2]}")
    assert (sidecar["course"], sidecar["title"]) == ("Trees", "Lecture 3")
    assert not services.youtube.asked(API_KEY)


@LISTERS
def test_a_limit_bounds_the_listing_too(services, crawls, lister):
    report = crawls(services.youtube.add_playlist(videos(services, 120)), limit=2, **lister)
    assert (len(report.lectures), report.problem) == (2, None)
    assert not services.youtube.asked("continuation") + services.youtube.asked("pageToken")


@LISTERS
def test_a_playlist_that_does_not_exist(crawls, lister):
    report = crawls("https://www.youtube.com/playlist?list=PLnothing00000000000", **lister)
    assert not report.lectures
    assert "does not exist" in report.problem.cause or "no such playlist" in report.problem.cause


@LISTERS
def test_an_empty_playlist_is_an_error(services, crawls, lister):
    assert crawls(services.youtube.add_playlist([]), **lister).problem.cause == "it lists no video lectures"


@LISTERS
@pytest.mark.parametrize("fault", [Reply({}), Reply(status=500), Reply("")])
def test_a_bad_page_never_shortens_the_list(services, crawls, lister, fault):
    address = services.youtube.add_playlist([f"gone{number:07}" for number in range(51)])
    for mark in ("continuation", "pageToken"):
        services.youtube.fail(mark, fault)
    report = crawls(address, **lister)
    assert (report.problem.status, report.lectures) == ("failed", {})


@pytest.mark.parametrize("fault", [Reply({}), Reply(""), CUT_UNANNOUNCED])
def test_a_page_that_comes_incomplete_is_asked_for_again(services, crawls, fault):
    services.youtube.fail("continuation", fault, times=2)
    assert len(crawls(services.youtube.add_playlist([f"gone{number:07}" for number in range(51)])).lectures) == 51


def test_videos_that_are_counted_but_not_listed_are_reported(services, crawls):
    address = services.youtube.add_playlist([f"gone{number:07}" for number in range(52)])
    renamed = {"appendContinuationItemsAction": {"continuationItems": [{"newRenderer": {}}]}}
    services.youtube.fail("continuation", Reply({"onResponseReceivedActions": [renamed]}))
    assert crawls(address).problem.cause == "YouTube counts 52 videos but lists 50"


@pytest.mark.parametrize("fault", [Reply(status=429), Reply(status=403), Reply(CAPTCHA_PAGE)])
def test_a_block_while_listing_holds_for_the_rest_of_the_crawl(services, crawls, fault):
    (video,) = videos(services, 1)
    services.youtube.fail("/playlist", fault)
    playlist, single = crawls(services.youtube.add_playlist([video]), f"youtu.be/{video}")
    assert playlist.problem.status == single.lectures[f"video-{video}"].status == "blocked"
    assert {request.path for request in services.youtube.requests} == {"/playlist"}


def test_a_bad_key_and_a_spent_quota_are_told_apart(services, crawls):
    address = services.youtube.add_playlist(videos(services, 1))
    cause = crawls(address, youtube_api_key="wrong-key").problem.cause
    assert "does not accept" in cause
    assert "wrong-key" not in cause
    services.youtube.fail("/v3/", Reply({"error": {"errors": [{"reason": "quotaExceeded"}]}}, 403))
    assert crawls(address, youtube_api_key=API_KEY).problem.status == "blocked"
