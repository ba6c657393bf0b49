import shutil

import pytest

from pipelines.cli import main
from pipelines.steps.crawl import wanted
from schemas.errors import UserError
from tests import building
from tests.fakes import youtube
from tests.fakes.nptel import docx
from tests.fakes.ocw import SLUG, present_download, write_download
from tests.fakes.server import Reply
from tests.fakes.texts import pdf, vtt

ENGLISH = [
    "A graph has vertices and edges.",
    "Every edge joins two of the vertices.",
    "A tree is a graph with no cycle.",
]
HINDI = ["एक ग्राफ़ में शीर्ष और किनारे होते हैं।", "हर किनारा दो शीर्षों को जोड़ता है।", "पेड़ ऐसा ग्राफ़ है जिसमें कोई चक्र नहीं है।"]
MATHS = "The loop runs while x<y and y>z holds."
QUEUE = "A queue serves the oldest item first."
STACK = "A stack serves the newest item first."


@pytest.fixture
def build(services, tmp_path):
    def build(*inputs, output="corpus", crawl=None, **options):
        settings = services.arguments(**crawl or {})[1::2]
        return building.build(list(inputs), tmp_path / output, *settings, languages="en", **options)

    return build


def column(built, name="en"):
    return [row[name] for row in built.kept("en")]


def test_crawl_to_corpus_in_one_command(services, tmp_path):
    files = {"English": services.drive.add_file(vtt(*ENGLISH)), "Hindi": services.drive.add_file(vtt(*HINDI))}
    private = services.youtube.add_video(playability=youtube.PRIVATE)
    course = services.nptel.add_course([{"name": "Trees", "files": files}, {"video": private}])
    ran = building.run_build(
        *("--set", f'sources=[{{input = "{course}", domain = "algorithms"}}]', "--output", tmp_path),
        *("--languages", "en,hi", "--formats", "parquet", *services.arguments(youtube_api_key=youtube.API_KEY)),
    )
    assert ran.returncode == 0, ran.stderr
    assert "This video is private" in ran.stdout + ran.stderr
    built = building.Built(tmp_path)
    rows = built.kept("en-hi")
    assert [(row["en"], row["hi"]) for row in rows] == list(zip(ENGLISH, HINDI, strict=True))
    described = [rows[0][name] for name in ("document", "source", "url", "course", "title", "domain", "licence")]
    assert described == [
        "nptel-106101001/lec001",
        "NPTEL",
        course,
        "Graph Algorithms",
        "Trees",
        "algorithms",
        "CC BY-NC-SA",
    ]
    assert [problem["path"] for problem in built.manifest["documents"]["not_fetched"]] == ["nptel-106101001/lec002"]
    assert "CC BY-NC-SA" in (tmp_path / "README.md").read_text()
    assert not any(youtube.API_KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_build_agrees_with_crawl_then_build_and_fetches_nothing_twice(services, build, tmp_path):
    inputs = [
        services.youtube.add_playlist([services.youtube.add_video({"en-US": [MATHS]})]),
        services.nptel.add_course([{"transcripts": {"english-Verified": services.drive.share(pdf(*ENGLISH))}}]),
        services.ocw.add_course([{"captions": {"en": vtt(QUEUE)}}]),
    ]
    built = build(*inputs)
    assert column(built) == [QUEUE, *ENGLISH, MATHS]
    services.take_requests()
    assert build(*inputs, output="again").kept("en") == built.kept("en")
    assert not services.drive.requests + services.youtube.asked("vid0") + services.ocw.asked("lecture-1")
    main(["crawl", "--input", *inputs, "--output", str(tmp_path / "lectures"), *services.arguments()])
    assert build(tmp_path / "lectures", output="from the folder").kept("en") == built.kept("en")


def test_a_build_reads_only_what_it_asked_for(services, build):
    videos = [services.youtube.add_video({"en": [line]}) for line in (QUEUE, STACK)]
    videos.append(services.youtube.add_video(generated={"en": [MATHS]}))
    playlist = services.youtube.add_playlist(videos)
    assert column(build(playlist, limit=1)) == [QUEUE]
    assert not services.youtube.asked(videos[1])
    assert column(build(playlist, crawl={"auto_captions": True}), "en_origin") == ["original", "original", "machine"]
    assert column(build(playlist)) == [QUEUE, STACK]
    del videos[0]
    assert column(build(playlist)) == [STACK]


def test_a_block_is_reported_and_earlier_downloads_are_used(services, build):
    playlist = services.youtube.add_playlist([services.youtube.add_video({"en": [QUEUE]})])
    services.youtube.fail("", Reply(status=429))
    with pytest.raises(UserError, match="is blocking this address"):
        build(playlist)
    services.youtube.recover()
    build(playlist)
    services.youtube.fail("", Reply(status=429))
    built = build(playlist)
    assert column(built) == [QUEUE]
    assert [failed["path"] for failed in built.manifest["documents"]["failed"]] == [playlist]


def test_a_build_of_a_partial_crawl_names_what_is_missing(services, build, tmp_path, capsys):
    videos = [services.youtube.add_video({"en": [line]}) for line in (QUEUE, STACK)]
    transcripts = {"english-Verified": services.drive.share(docx(*ENGLISH))}
    course = services.nptel.add_course([{"video": videos[0], "transcripts": transcripts}, {"video": videos[1]}])
    playlist, folder = services.youtube.add_playlist(videos), tmp_path / "lectures"

    def crawl_and_build():
        main(["crawl", "--partial", "--input", course, playlist, "--output", str(folder), *services.arguments()])
        built = build(folder)
        missing = built.manifest["documents"]["not_fetched"]
        return column(built), {problem["path"]: problem["reason"].partition(":")[0] for problem in missing}

    services.youtube.fail("", Reply(status=403))
    missing = {"nptel-106101001/lec001": "in part", "nptel-106101001/lec002": "blocked"}
    assert crawl_and_build() == (ENGLISH, missing | {f"youtube-{playlist.partition('=')[2]}": "blocked"})
    assert f"could not finish {course}, {playlist}" in capsys.readouterr().err
    services.youtube.recover()
    assert crawl_and_build()[1] == {}


def test_an_ocw_download_beside_an_ordinary_file(build, tmp_path):
    folder = write_download(present_download([{"captions": {"en": vtt(QUEUE)}}]), tmp_path / "course")
    (tmp_path / "own.en.vtt").write_text(vtt(STACK))
    built = build(shutil.make_archive(tmp_path / "6.999", "zip", folder), tmp_path / "own.en.vtt")
    rows = [(row["document"], row["en"], row["licence"]) for row in built.kept("en")]
    assert rows == [(f"{SLUG}/lecture-1", QUEUE, "CC BY-NC-SA 4.0"), ("own", STACK, None)]


def test_a_test_set_that_cannot_be_fetched_stops_the_build(services, build):
    course = services.ocw.add_course([{"captions": {"en": vtt(QUEUE, STACK)}}])
    held_out = f"youtu.be/{services.youtube.add_video({'en': [STACK]})}"
    services.youtube.fail("/player", Reply(status=500))
    with pytest.raises(UserError, match=r"given to --exclude.*HTTP 500"):
        build(course, exclude=held_out)
    services.youtube.recover()
    assert column(build(course, exclude=held_out)) == [QUEUE]


def test_only_some_inputs_want_the_steps(tmp_path):
    def wants(input):
        return wanted(building.make_job(input, tmp_path / "corpus"))

    download = write_download(present_download([]), tmp_path / "course")
    assert [wants(input) for input in (download, "youtu.be/vid00000000", download / "resources")] == [True, True, False]
    with pytest.raises(UserError, match="only YouTube"):
        wants("https://example.org/corpus.tsv")
