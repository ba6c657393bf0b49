import json
import random
from collections import Counter

import pytest

from schemas.errors import UserError
from tests.fakes.server import CUT, HANG_UP, Reply
from tests.fakes.texts import pdf, vtt


def one_of_each(services, count):
    def line(number):
        return f"This is lecture {number}."

    videos = [services.youtube.add_video({"en": [line(number)]}) for number in range(count)]
    lessons = [{"transcripts": {"english-Verified": services.drive.share(pdf(line(n)))}} for n in range(count)]
    return (
        services.youtube.add_playlist(videos),
        services.nptel.add_course(lessons),
        services.ocw.add_course([{"captions": {"en": vtt(line(number))}} for number in range(count)]),
    )


def test_1500_lectures_with_one_reply_in_ten_failing(services, crawls):
    inputs = one_of_each(services, 500)
    faults = [
        Reply(status=500),
        Reply(status=503),
        Reply(status=429, headers={"Retry-After": "0"}),
        Reply(""),
        CUT,
        HANG_UP,
    ]
    failed = []
    for seed, server in enumerate(vars(services).values()):

        def chaos(request, chance=random.Random(seed)):  # noqa: B008
            if chance.random() < 0.1:
                failed.append(request)
                return chance.choice(faults)
            return None

        server.chaos = chaos
    reports = crawls(*inputs)
    assert Counter((lecture.status, lecture.cause) for report in reports for lecture in report.lectures.values()) == {
        ("fetched", None): 1500
    }
    assert len(failed) > 300
    for report in reports:
        for number, (name, lecture) in enumerate(report.lectures.items()):
            (ending,) = lecture.files
            assert (
                f"This is lecture {number}.".encode() in (crawls.folder / report.name / f"{name}.{ending}").read_bytes()
            )


def test_a_second_crawl_fetches_only_what_is_new_and_rewrites_nothing(services, crawls):
    inputs = one_of_each(services, 2)
    crawls(*inputs)
    written = {path: path.stat().st_ino for path in crawls.folder.glob("*/[!.]*.*")}
    new = services.youtube.add_video({"en": ["A new lecture."]})
    next(iter(services.youtube.playlists.values()))[1].insert(0, new)
    services.take_requests()
    crawls(*inputs)
    assert [new in request.text for request in services.youtube.asked("vid0")] == [True] * 3
    assert not services.drive.requests + services.ocw.asked("lecture-") + services.ocw.asked(".webvtt")
    assert len(crawls.tracks()) == 7
    assert written == {path: path.stat().st_ino for path in written}


def test_a_video_in_two_courses_and_a_course_named_twice_are_fetched_once(services, crawls):
    video = services.youtube.add_video({"en": ["Hello."]})
    course = services.nptel.add_course([{"video": video}])
    assert len(crawls(course, f"{course}/", services.youtube.add_playlist([video]))) == len(crawls.tracks()) == 2
    assert len(services.youtube.asked("/timedtext")) == len(services.nptel.asked("__data")) == 1


def test_a_narrower_crawl_deletes_nothing(services, crawls):
    playlist = services.youtube.add_playlist(
        [services.youtube.add_video({"en": ["Hi."], "hi": ["नमस्ते।"]}) for _ in "ab"]
    )
    crawls(playlist)
    crawls(playlist, languages=("en",), limit=1)
    assert len(crawls.tracks()) == 4


@pytest.mark.parametrize(
    ("lost", "downloads"),
    [("nptel-*/*.pdf", 0), ("nptel-*/.crawl.json", 0), (".downloads/*/*.json", 1), ("**/*.pdf", 1)],
)
def test_lost_files_come_back(services, crawls, lost, downloads):
    course = services.nptel.add_course([{"files": {"English": services.drive.add_file(pdf("Hello."))}}])
    crawls(course)
    for path in list(crawls.folder.glob(lost)):
        path.write_text("{") if path.suffix == ".json" else path.unlink()
    services.take_requests()
    crawls(course)
    assert (crawls.read("*.pdf"), len(services.drive.asked("/download"))) == (pdf("Hello."), downloads)


def test_what_the_user_says_overrides_the_service(services, crawls):
    course = services.ocw.add_course([{"captions": {"en": vtt("Hello.")}}])
    crawls(course)
    crawls(course, given={"domain": "programming", "origin": {"hi": "machine"}})
    sidecar = crawls.sidecar()
    assert (sidecar["domain"], sidecar["origin"], sidecar["title"]) == ("programming", {"hi": "machine"}, "Lecture 1")


@pytest.mark.parametrize("state", ["*/.crawl.json", ".downloads/*/*.json"])
def test_state_from_a_newer_release_is_refused(services, crawls, state):
    address = f"youtu.be/{services.youtube.add_video({'en': ['Hello.']})}"
    crawls(address)
    next(crawls.folder.glob(state)).write_text(json.dumps({"format_version": 3}))
    with pytest.raises(UserError, match="newer edu-corpus"):
        crawls(address)


def test_a_bad_address_is_refused_before_any_request(services, crawls):
    with pytest.raises(UserError, match="nine digits"):
        crawls(services.nptel.add_course([{}]), "nptel.ac.in/courses")
    assert not services.take_requests()


def test_a_title_cut_inside_an_emoji(services, crawls):
    title = "Heaps \ud83d"
    video = services.youtube.add_video({"en": ["Hello."]}, title)
    lesson = {"name": title, "video": video}
    reports = crawls(
        f"youtu.be/{video}", services.youtube.add_playlist([video], title), services.nptel.add_course([lesson])
    )
    assert [lecture.provenance.title for report in reports for lecture in report.lectures.values()] == ["Heaps ?"] * 3


def test_a_lecture_whose_page_now_fails_keeps_its_licence(services, crawls):
    course = services.ocw.add_course([{"captions": {"en": vtt("Hello.")}}])
    crawls(course)
    sidecar = crawls.sidecar()
    services.ocw.fail("lecture-1", Reply(status=500))
    assert "HTTP 500" in crawls.lecture(course, ask_again=True).cause
    assert crawls.sidecar() == sidecar
