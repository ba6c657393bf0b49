import json

import pytest

from tests.fakes import youtube
from tests.fakes.server import CUT, Reply

LINES = ["A heap keeps its least key on top."]


def video(services, uploaded=None, **details):
    return f"https://youtu.be/{services.youtube.add_video(uploaded, **details)}"


def test_uploaded_tracks_in_every_language_asked_for(services, crawls):
    tracks = {
        "en-IN": LINES,
        "hi": ["यह एक ढेर है।"],
        "hi-Latn": ["yah ek dher hai"],
        "bn-BD": ["এটি একটি স্তূপ।"],
        "ta": ["x"],
    }
    crawls(video(services, tracks, title="Heaps", generated={"en": ["a heap keeps"]}), given={"domain": "algorithms"})
    assert crawls.tracks() == [f"youtube-vid00000000/video-vid00000000.{code}.json3" for code in ("bn", "en", "hi")]
    assert (crawls.captions("*.en"), crawls.captions("*.hi")) == (LINES, ["यह एक ढेर है।"])
    assert json.loads(crawls.read("*.en.json3"))["events"][0]["dDurationMs"] == 4500
    assert crawls.sidecar() == {
        "source": "YouTube",
        "url": "https://www.youtube.com/watch?v=vid00000000",
        "title": "Heaps",
        "domain": "algorithms",
        "licence": "Standard YouTube License",
    }


def test_maths_survives_and_styles_go(services, crawls):
    maths = ["a < b and c > d", "if x<y and y>z then", "List<int> x", "a<b>c isn't &lt; anything", "p && q"]
    crawls(video(services, {"en": [*maths, '<i>hi</i> <font color="#fff">x</font>']}))
    assert crawls.captions("*.en") == [*maths, "hi x"]


def test_generated_captions_are_a_setting_and_are_marked(services, crawls):
    address = video(services, {"hi": ["नमस्ते।"]}, generated={"en": ["hello"], "hi": ["नमस्ते"]})
    outcome = crawls.lecture(address, languages=("en",))
    assert outcome.status == "no uploaded track"
    assert "crawl.auto_captions" in outcome.cause
    crawls(address, auto_captions=True)
    assert crawls.captions("*.hi") == ["नमस्ते।"]
    assert crawls.sidecar()["origin"] == {"en": "machine"}


def test_an_uploaded_track_replaces_a_generated_one(services, crawls):
    address = video(services, generated={"en": ["a heap keeps"]})
    crawls(address, auto_captions=True)
    services.youtube.videos["vid00000000"].uploaded["en"] = LINES
    crawls(address, auto_captions=True, ask_again=True)
    assert crawls.captions("*.en") == LINES
    assert "origin" not in crawls.sidecar()


def test_a_track_with_no_text_gives_way_to_the_next(services, crawls):
    crawls(video(services, {"en": [], "en-GB": LINES, "hi": [" "]}))
    assert len(crawls.tracks()) == 1
    assert crawls.captions("*.en") == LINES


@pytest.mark.parametrize(
    ("details", "status", "cause", "asked_again"),
    [
        ({}, "no uploaded track", "nothing in en, hi, bn", False),
        ({"playability": youtube.PRIVATE}, "private", "This video is private", False),
        ({"playability": youtube.UNAVAILABLE}, "failed", "unavailable", False),
        (
            {"playability": {"status": "LOGIN_REQUIRED", "reason": "This video may be inappropriate for some users."}},
            "private", "age-restricted", False,
        ),
        ({"playability": {"status": "LIVE_STREAM_OFFLINE", "reason": "Begins soon"}}, "failed", "Begins soon", True),
        ({"uploaded": {"en": LINES}, "track_query": "&exp=xpe"}, "failed", "PO token", True),
    ],
)  # fmt: skip
def test_a_video_without_captions_says_why(services, crawls, details, status, cause, asked_again):
    address = video(services, **details)
    for is_first in (True, False):
        outcome = crawls.lecture(address)
        assert outcome.status == status
        assert cause in outcome.cause
        assert bool(services.take_requests()) == (is_first or asked_again)
    assert not crawls.tracks()


@pytest.mark.parametrize(
    ("path", "fault"),
    [
        ("/player", Reply({"playabilityStatus": youtube.BOT_CHECK})),
        ("/player", Reply({"playabilityStatus": {"status": "LOGIN_REQUIRED", "reason": "Prove that you are no bot"}})),
        ("/player", Reply({"playabilityStatus": {"status": "UNPLAYABLE", "reason": "Please try again later."}})),
        ("/watch", Reply(youtube.CAPTCHA_PAGE)),
        ("/timedtext", Reply(status=429)),
        ("/timedtext", Reply(status=403)),
    ],
)
def test_a_block_stops_the_service_and_is_not_remembered(services, crawls, path, fault):
    playlist = services.youtube.add_playlist([services.youtube.add_video({"en": LINES}) for _ in range(3)])
    services.youtube.fail(path, fault)
    outcomes = crawls(playlist).lectures.values()
    assert [(outcome.status, "is blocking this address" in outcome.cause) for outcome in outcomes] == [
        ("blocked", True)
    ] * 3
    assert len([video for video in services.youtube.videos if services.youtube.asked(video)]) == 1
    services.youtube.recover()
    assert [outcome.status for outcome in crawls(playlist).lectures.values()] == ["fetched"] * 3


@pytest.mark.parametrize(
    ("path", "fault"),
    [
        ("/watch", Reply(youtube.CONSENT_PAGE)),
        ("/watch", Reply("")),
        ("/player", Reply("")),
        ("/player", Reply(status=503)),
        ("/timedtext", Reply("")),
        ("/timedtext", Reply(status=429)),
        ("/timedtext", CUT),
    ],
)
def test_passing_faults_are_outlasted(services, crawls, path, fault):
    services.youtube.fail(path, fault, times=2)
    crawls(video(services, {"en": LINES}))
    assert crawls.captions("*.en") == LINES


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/watch", "<html>A new design</html>"),
        ("/player", {}),
        ("/player", []),
        ("/player", {"playabilityStatus": {"status": "OK"}}),
        ("/player", {"playabilityStatus": {"status": "OK"}, "videoDetails": {"title": "T"}, "captions": {"v2": []}}),
        ("/timedtext", "<timedtext><body><p>text</p></body></timedtext>"),
        ("/timedtext", '<!DOCTYPE t [<!ENTITY a "b">]><transcript><text start="0">&a;</text></transcript>'),
    ],
)
def test_an_unknown_shape_is_never_taken_for_no_captions(services, crawls, path, body):
    services.youtube.fail(path, Reply(body))
    outcome = crawls.lecture(video(services, {"en": LINES}))
    assert outcome.status == "failed"
    assert f"{path}" in outcome.cause
    assert "unknown shape" in outcome.cause
    assert "203.0.113.7" not in outcome.cause


def test_only_the_missing_track_is_fetched_next_time(services, crawls):
    address = video(services, {"en": LINES, "hi": ["ढेर।"], "bn": ["স্তূপ।"], "ta": ["குவியல்."]})
    services.youtube.fail("lang=hi", Reply(status=500))
    outcome = crawls.lecture(address)
    assert (outcome.status, sorted(outcome.files)) == ("fetched", ["bn.json3", "en.json3"])
    assert outcome.cause.startswith("hi: ")
    services.youtube.recover()
    for languages, expected in ((("en", "hi", "bn"), ["hi"]), (("en", "mr"), []), (("en", "ta"), ["ta"])):
        services.take_requests()
        assert crawls.lecture(address, languages=languages).cause is None
        assert [request.query["lang"] for request in services.youtube.asked("/timedtext")] == expected
    assert len(crawls.tracks()) == 4


def test_the_watch_page_is_loaded_once(services, crawls):
    crawls(services.youtube.add_playlist([services.youtube.add_video({"en": LINES}) for _ in range(4)]))
    assert [len(services.youtube.asked(path)) for path in ("/watch", "/player", "/timedtext")] == [1, 4, 4]


@pytest.mark.parametrize("block", [Reply({"playabilityStatus": youtube.BOT_CHECK}), Reply(status=429)])
@pytest.mark.parametrize(("blocks", "status"), [(9, "fetched"), (10, "blocked")])
def test_through_a_proxy_a_block_is_tried_again_on_new_connections(services, crawls, block, blocks, status):
    address = f"youtu.be/{services.youtube.add_video({'en': ['Hello.']})}"
    services.youtube.fail("/player", block, times=blocks)
    # The fake answers a proxy's form of request too.
    assert crawls.lecture(address, proxy=services.youtube.url).status == status
    assert len(services.youtube.asked("/player")) == 10
    assert {request.headers["Connection"] for request in services.youtube.requests} == {"close"}
