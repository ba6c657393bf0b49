import pytest

from schemas.languages import BUILT_IN_LANGUAGES, get_language
from tests.fakes.nptel import devalue, docx
from tests.fakes.server import CUT, CUT_UNANNOUNCED, Reply
from tests.fakes.texts import pdf, srt, vtt
from transforms.crawl.store import LinkRecord

TRANSCRIPT = pdf("A graph is a set of vertices and edges.")
CAPTIONS = vtt("A graph is a set of vertices and edges.").encode()
OUTLINE = "/courses/106101001/__data.json"


def test_transcripts_own_files_and_videos(services, crawls):
    drive = services.drive
    services.storage.pages["/bucket/lec 2.vtt"] = vtt("এটি একটি গ্রাফ।")
    hindi = srt("यह एक ग्राफ़ है।").encode("utf-16")
    video = services.youtube.add_video({"en": ["A tree has no cycle."]})
    course = services.nptel.add_course(
        [
            {"transcripts": {"English-verified": drive.share(TRANSCRIPT, large=True), "tamil-Verified": "x"}},
            {
                "files": {
                    "English": drive.add_file(CAPTIONS),
                    "Hindi": drive.add_file(hindi),
                    "Bengali": "gs://bucket/lec 2.vtt",
                }
            },
            {"video": video, "name": "Trees"},
            {},
        ]
    )
    report = crawls(course)
    assert [outcome.status for outcome in report.lectures.values()] == ["fetched"] * 3 + ["no uploaded track"]
    names = ["lec001.en.pdf", "lec002.bn.vtt", "lec002.en.vtt", "lec002.hi.srt", "lec003.en.json3"]
    assert crawls.tracks() == [f"nptel-106101001/{name}" for name in names]
    assert (crawls.read("lec001.en.pdf"), crawls.read("lec002.hi.srt")) == (TRANSCRIPT, hindi)
    assert crawls.sidecar("lec003") == {
        "source": "NPTEL",
        "url": f"https://www.youtube.com/watch?v={video}",
        "course": "Graph Algorithms",
        "title": "Trees",
        "domain": "Computer Science",
        "licence": "CC BY-NC-SA",
    }


@pytest.mark.parametrize("tag", ["english", "english-Unverified", "english-Not Verified"])
def test_unverified_transcripts_are_a_setting(services, crawls, tag):
    course = services.nptel.add_course([{"transcripts": {tag: services.drive.share(TRANSCRIPT)}}])
    outcome = crawls.lecture(course)
    assert (outcome.status, services.drive.requests) == ("no uploaded track", [])
    assert "crawl.unverified_transcripts" in outcome.cause
    assert list(crawls.lecture(course, unverified_transcripts=True).files) == ["en.pdf"]


@pytest.mark.parametrize("tag", ["hindi", "Hindi-Verified", "hindi-Unverified", "Hindi (Translated)"])
def test_a_translation_needs_no_mark_and_skipped_english_is_named(services, crawls, tag):
    share = services.drive.share
    outcome = crawls.lecture(
        services.nptel.add_course([{"transcripts": {tag: share(CAPTIONS), "english": share(b"")}}])
    )
    assert list(outcome.files) == ["hi.vtt"]
    assert "English transcript is not marked Verified" in outcome.cause


def test_skipped_english_is_no_loss_beside_captions_but_an_unknown_tag_is_named(services, crawls):
    own = {"English": services.drive.add_file(CAPTIONS)}
    lessons = [{"files": own, "transcripts": {tag: "x"}} for tag in ("english", "tamil", "final-Verified")]
    causes = [outcome.cause for outcome in crawls(services.nptel.add_course(lessons)).lectures.values()]
    assert causes == [None, None, "a transcript was left out, as its tag names no language: final-Verified"]


def test_every_language_that_nptel_translates_into(services, crawls):
    names = {code: name for code in BUILT_IN_LANGUAGES if (name := get_language(code).nptel_name)}
    assert len(names) == 12
    # A saved course page spells Odia so.
    files = {name: services.drive.add_file(vtt(code)) for code, name in (names | {"or": "Odiya"}).items()}
    transcripts = {f"{name.lower()}-Verified": services.drive.share(pdf(code)) for code, name in names.items()}
    crawls(services.nptel.add_course([{"files": files, "transcripts": transcripts}]), languages=tuple(names))
    for code in names:
        assert (crawls.read(f"*.{code}.vtt").decode(), crawls.read(f"*.{code}.pdf")) == (vtt(code), pdf(code))


def test_a_docx_is_taken_even_if_the_first_release_refused_it(services, crawls):
    file = services.drive.add_file(b"Not yet a document")
    course = services.nptel.add_course([{"transcripts": {"hindi": file}}])
    crawls(course)
    (path,) = crawls.folder.glob(".downloads/*/*.json")
    refusal = LinkRecord.model_validate_json(path.read_text()).problem.cause
    path.write_text(path.read_text().replace(refusal, "https://drive.google.com/uc holds neither captions nor a PDF"))
    services.drive.files[file] = docx("यह एक ग्राफ़ है।")
    assert list(crawls.lecture(course).files) == ["hi.docx"]


@pytest.mark.parametrize("reply", [Reply(status=404), Reply(status=500), {"data": {"course_downloads": []}}])
def test_transcripts_are_also_looked_for_at_the_older_address(services, crawls, reply):
    course = services.nptel.add_course([{"transcripts": {"english-Verified": services.drive.share(TRANSCRIPT)}}])
    pages = services.nptel.pages
    pages["/npteldata/downloads.php"], pages["/api/downloads/106101001"] = pages["/api/downloads/106101001"], reply
    report = crawls(course)
    assert (report.problem, list(report.lectures["lec001"].files)) == (None, ["en.pdf"])
    assert services.nptel.asked("downloads.php")[0].query == {"id": "106101001"}


def test_a_verified_pdf_wins_over_other_pdfs_and_generated_captions(services, crawls):
    lesson = {
        "transcripts": {
            "english-Draft": services.drive.share(pdf("Draft")),
            "english-Verified": services.drive.share(TRANSCRIPT),
        },
        "files": {"English": services.drive.add_file(pdf("Own"))},
        "video": services.youtube.add_video(generated={"en": ["a graph is"]}),
    }
    outcome = crawls.lecture(services.nptel.add_course([lesson]), unverified_transcripts=True, auto_captions=True)
    assert (list(outcome.files), outcome.provenance.origin) == (["en.pdf"], {})
    assert crawls.read("*.pdf") == TRANSCRIPT


def test_videos_can_be_left_out(services, crawls):
    crawls(services.nptel.add_course([{"video": services.youtube.add_video({"en": ["Hello."]})}]), nptel_videos=False)
    assert not services.youtube.requests


def test_a_block_at_youtube_costs_no_file_from_drive(services, crawls):
    services.youtube.fail("", Reply(status=429))
    lesson = {"video": services.youtube.add_video(), "files": {"English": services.drive.add_file(CAPTIONS)}}
    outcome = crawls.lecture(services.nptel.add_course([lesson]))
    assert (outcome.status, outcome.stopped) == ("fetched", True)


@pytest.mark.parametrize(
    ("content", "status", "cause", "asked_again"),
    [
        ("<!DOCTYPE html><html>Sign in <!-- 00:01 --> 00:02</html>", "failed", "a web page in place of the file", True),
        ('<html><p class="uc-error-subcaption">Too many users</p></html>', "failed", "refuses: Too many users", True),
        (Reply(status=302, headers={"Location": "https://accounts.google.com/signin"}), "private", "login", False),
        (Reply(status=302, headers={"Location": "https://www.google.com/sorry/index"}), "blocked", "captcha", True),
        (Reply(status=403), "private", "HTTP 403", True),
        (Reply(status=404), "failed", "not found", False),
        (b"", "failed", "is empty", True),
        (TRANSCRIPT[:200], "failed", "cut short", True),
        (b"PK\3\4 a word processor's file", "failed", "no captions, PDF or DOCX", False),
        (docx("A graph.")[:900], "failed", "cut short", True),
    ],
)
def test_what_is_not_the_file_is_never_kept(services, crawls, content, status, cause, asked_again):
    course = services.nptel.add_course([{"transcripts": {"english-Verified": services.drive.share(content)}}])
    outcome = crawls.lecture(course)
    assert outcome.status == status
    assert cause in outcome.cause
    assert not list(crawls.folder.rglob("*.pdf"))
    services.take_requests()
    crawls(course)
    assert bool(services.drive.requests) == asked_again


@pytest.mark.parametrize("fault", [CUT, CUT_UNANNOUNCED])
def test_a_cut_download_is_fetched_again(services, crawls, fault):
    services.drive.fail("/download", fault, times=2)
    services.nptel.fail("__data.json", fault, times=2)
    crawls(services.nptel.add_course([{"files": {"English": services.drive.add_file(TRANSCRIPT)}}]))
    assert crawls.read("*.pdf") == TRANSCRIPT


def page(data):
    return {"type": "data", "nodes": [{"type": "data", "data": data}]}


@pytest.mark.parametrize(
    "reply",
    [
        "<html>A new design</html>",
        {"type": "redirect", "location": "/"},
        page(devalue({"outline": {}})),
        page(devalue({"courseOutline": {"title": "Graphs", "weeks": []}})),
        page(devalue({"courseOutline": {"title": "Graphs", "units": [{"id": 1, "videos": []}]}})),
        page([{"courseOutline": 1}, {"title": 1}]),
        page([{"courseOutline": 7}]),
        {"type": "data", "nodes": [{"type": "error", "error": {"message": "Internal Error"}}]},
    ],
)
def test_an_unknown_outline_is_an_error_that_names_the_address(services, crawls, reply):
    course = services.nptel.add_course([{}])
    services.nptel.pages[OUTLINE] = reply
    report = crawls(course)
    assert not report.lectures
    assert services.nptel.url + OUTLINE in report.problem.cause


@pytest.mark.parametrize(
    "reply", [Reply(status=404), {"data": None}, {"data": {"files": []}}, {"data": {"transcripts": [1]}}]
)
def test_unlisted_transcripts_are_reported_and_the_rest_is_fetched(services, crawls, reply):
    course = services.nptel.add_course([{"files": {"English": services.drive.add_file(CAPTIONS)}}])
    services.nptel.pages["/api/downloads/106101001"] = reply
    report = crawls(course)
    assert "/api/downloads/106101001" in report.problem.cause
    assert report.lectures["lec001"].status == "fetched"


def test_lesson_ids_that_start_again_lose_no_lesson_and_mix_none(services, crawls):
    lessons = [{"id": number % 5 + 1, "files": {"Hindi": services.drive.add_file(CAPTIONS)}} for number in range(6)]
    lessons[0]["transcripts"] = {"english-Verified": services.drive.share(TRANSCRIPT)}
    lectures = crawls(services.nptel.add_course(lessons)).lectures
    assert len(lectures) == 7
    assert [list(lectures[name].files) for name in ("unit01-lec001", "unit02-lec001", "lec001")] == [
        ["hi.vtt"],
        ["hi.vtt"],
        ["en.pdf"],
    ]


@pytest.mark.parametrize("lesson_id", ["/../../../escape", "1.hi", "a\\..\\b", "x" * 400])
def test_names_from_a_reply_stay_in_the_folder(services, crawls, tmp_path, lesson_id):
    crawls(services.nptel.add_course([{"id": lesson_id, "files": {"English": services.drive.add_file(CAPTIONS)}}]))
    (track,) = crawls.tracks()
    assert track.startswith("nptel-106101001/lec")
    assert track.count(".") == 2
    assert list(tmp_path.iterdir()) == [crawls.folder]
