import shutil

import pytest

from tests.fakes.ocw import SLUG, legacy_download, present_download, write_download
from tests.fakes.server import Reply
from tests.fakes.texts import pdf, srt, vtt
from transforms.crawl.bundle import is_bundle

CAPTIONS = vtt("A queue serves the oldest item first.")
TRANSCRIPT = pdf("A stack serves the newest item first.")
BOTH = {"captions": {"en": CAPTIONS}, "transcript": {"en": TRANSCRIPT}}
LECTURES = [BOTH, {"transcript": {"en": TRANSCRIPT}}, {"captions": {"en": srt("A deque does both.")}}, {}]
TRACKS = [f"{SLUG}/lecture-{ending}" for ending in ("1.en.vtt", "2.en.pdf", "3.en.srt")]
SIDECAR = {
    "source": "MIT OCW",
    "url": f"https://ocw.mit.edu/courses/{SLUG}/resources/lecture-1/",
    "course": "6.999 Queues and Stacks",
    "title": "Lecture 1",
    "domain": "Computer Science",
    "licence": "CC BY-NC-SA 4.0",
}
SHAPES = pytest.mark.parametrize("nested", [False, True], ids=["flat", "nested"])


@SHAPES
def test_captions_or_else_the_transcript(services, crawls, nested):
    course = services.ocw.add_course(LECTURES, nested=nested)
    report = crawls(course)
    assert [outcome.status for outcome in report.lectures.values()] == ["fetched"] * 3 + ["no uploaded track"]
    assert crawls.tracks() == TRACKS
    assert crawls.sidecar("lecture-1") == SIDECAR
    assert not services.ocw.asked("file1_en.pdf") + services.ocw.asked("slides")
    services.take_requests()
    assert crawls(course) == report
    assert [request.path.rpartition("/")[2] for request in services.take_requests()] == [
        "data.json",
        "content_map.json",
    ]


def test_several_languages_and_a_licence_of_its_own(services, crawls):
    lecture = {
        "captions": {"es": vtt("Una cola."), "hi": vtt("एक कतार।")},
        "transcript": {"en": TRANSCRIPT},
        "licence": "https://creativecommons.org/licenses/by/4.0/",
    }
    outcome = crawls.lecture(services.ocw.add_course([lecture], nested=True))
    assert (list(outcome.files), outcome.provenance.licence) == (["en.pdf", "hi.vtt"], "CC BY 4.0")


@pytest.mark.parametrize("relation", [{"content": "", "website": SLUG}, {"content": [], "website": None}])
def test_a_relation_in_place_of_the_list_means_no_such_file(services, crawls, relation):
    course = services.ocw.add_course([BOTH] * 12, nested=True)
    for number in range(1, 13):
        files = services.ocw.pages[f"/courses/{SLUG}/resources/lecture-{number}/data.json"]["video_files"]
        files["video_captions_resources"] = relation
    files["video_transcript_resources"] = relation
    report = crawls(course)
    assert [outcome.status for outcome in report.lectures.values()] == ["fetched"] * 11 + ["no uploaded track"]
    assert not report.unfinished


def test_the_earlier_nested_shape_and_a_path_in_the_bucket(services, crawls):
    course = services.ocw.add_course([BOTH])
    files = {
        "video_captions_file": f"https://bucket.example.org/courses/{SLUG}/file1_en.webvtt",
        "video_transcript_file": "",
    }
    services.ocw.pages[f"/courses/{SLUG}/resources/lecture-1/data.json"] = {
        "resourcetype": "Video",
        "video_files": files,
    }
    assert list(crawls.lecture(course).files) == ["en.vtt"]


def test_the_sitemap_stands_in_for_the_content_map(services, crawls):
    services.ocw.fail("content_map.json", Reply(status=404))
    crawls(services.ocw.add_course(LECTURES))
    assert crawls.tracks() == TRACKS


@pytest.mark.parametrize(("fault", "later"), [(Reply(status=404), "en.pdf"), (Reply("<html>Sorry</html>"), "en.vtt")])
def test_the_transcript_stands_in_for_captions_until_they_come(services, crawls, fault, later):
    course = services.ocw.add_course([BOTH])
    services.ocw.fail(".webvtt", fault, times=1)
    assert list(crawls.lecture(course).files) == ["en.pdf"]
    assert crawls.lecture(course).cause is None
    assert crawls.tracks() == [f"{SLUG}/lecture-1.{later}"]


@pytest.mark.parametrize("path", ["data.json", "content_map.json", "resources/lecture-1/data.json"])
@pytest.mark.parametrize("reply", [{"new": {"shape": 1}}, "<html></html>"])
def test_an_unknown_shape_names_its_address(services, crawls, path, reply):
    course = services.ocw.add_course([BOTH])
    services.ocw.fail(f"{SLUG}/{path}", Reply(reply), times=1)
    report = crawls(course)
    assert f"{SLUG}/{path} sent a reply of an unknown shape" in (report.problem or report.lectures["lecture-1"]).cause
    assert crawls.lecture(course).status == "fetched"


def test_a_video_that_names_no_files_has_no_track(services, crawls):
    course = services.ocw.add_course([{}])
    services.ocw.pages[f"/courses/{SLUG}/resources/lecture-1/data.json"] = {"resource_type": "Video", "youtube_key": ""}
    assert crawls.lecture(course).status == "no uploaded track"


def test_a_course_without_videos_is_an_error(services, crawls):
    assert crawls(services.ocw.add_course([])).problem.cause == "it lists no video lectures"


def test_a_limit_takes_the_first_lectures_of_the_first_courses(services, crawls):
    reports = crawls(services.ocw.add_course([BOTH] * 11), services.nptel.add_course([{}]), limit=2)
    assert [list(report.lectures) for report in reports] == [["lecture-1", "lecture-2"]]
    assert not services.ocw.asked("lecture-3") + services.nptel.requests


@pytest.fixture(params=["folder", "zip", "zip of a folder"])
def packed(request, tmp_path):
    def pack(files):
        folder = write_download(files, tmp_path / "downloads" / "6.999 [fall]")
        top = folder if request.param == "zip" else folder.parent
        return str(folder) if request.param == "folder" else shutil.make_archive(tmp_path / "course", "zip", top)

    return pack


@SHAPES
def test_a_download_gives_what_the_site_gives(services, crawls, packed, nested):
    download = packed(present_download(LECTURES, nested))
    assert is_bundle(download)
    assert len(crawls(download).lectures) == 4
    assert crawls.tracks() == TRACKS
    assert crawls.sidecar("lecture-1") == SIDECAR
    assert not services.take_requests()


def test_a_legacy_download(crawls, packed):
    lectures = [
        {"video": "AAAAAAAAAAA", "srt": srt("A queue."), "pdf": TRANSCRIPT},
        {"video": "-BBBBBBBBBB", "pdf": TRANSCRIPT},
        {"video": "CCCCCCCCCCC"},
    ]
    report = crawls(packed(legacy_download(lectures)))
    assert [outcome.status for outcome in report.lectures.values()] == ["fetched", "fetched", "no uploaded track"]
    assert crawls.tracks() == [f"{SLUG}/video-lectures-lecture-{ending}" for ending in ("1.en.srt", "2.en.pdf")]
    assert crawls.read("*.pdf") == TRANSCRIPT
    sidecar = crawls.sidecar("*-2")
    assert sidecar.pop("url").endswith(f"{SLUG}/video-lectures/lecture-2")
    assert sidecar == {
        "source": "MIT OCW",
        "course": "6.999 Queues and Stacks",
        "title": "Lecture 2: Gödel",
        "licence": "CC BY-NC-SA 3.0 US",
    }


def test_a_download_with_a_file_missing_and_later_changed(crawls, tmp_path):
    folder = write_download(present_download([{"captions": {"en": CAPTIONS}}]), tmp_path / "course")
    captions = folder / "static_resources/file1_en.webvtt"
    captions.unlink()
    assert "is not in the download" in crawls.lecture(folder).cause
    for text in (CAPTIONS, vtt("A corrected line.")):
        captions.write_text(text)
        crawls(folder)
        assert crawls.read("*.vtt") == text.encode()


def test_other_inputs_are_not_taken_for_downloads(tmp_path):
    write_download({"data.json": {"title": "Mine"}, "resources/a.en.srt": "", "broken.zip": "PK"}, tmp_path)
    inputs = (tmp_path, tmp_path / "data.json", tmp_path / "broken.zip", tmp_path / "absent.zip", tmp_path / "*.zip")
    assert not any(is_bundle(str(path)) for path in inputs)
