import json
from pathlib import Path

import pytest

from pipelines.cli import main
from schemas.options import load_settings
from schemas.settings import Settings
from tests.fakes import youtube
from tests.fakes.server import Reply
from tests.fakes.texts import vtt
from transforms.crawl import check
from transforms.crawl.addresses import parse_address

ROOT = Path(__file__).parents[3]


@pytest.fixture
def crawl(services, tmp_path):
    return lambda *words: main(["crawl", *map(str, words), "--output", str(tmp_path / "out"), *services.arguments()])


def test_every_lecture_is_accounted_for(services, crawl, tmp_path, capsys):
    add = services.youtube.add_video
    videos = [
        add({"en": ["Hello."], "hi": ["नमस्ते।"]}),
        add(),
        add(),
        add(playability=youtube.PRIVATE),
        add({"en": ["Late."]}),
    ]
    playlist = services.youtube.add_playlist(videos)
    crawl("--input", playlist, "--languages", "en", "--limit", 4)
    assert capsys.readouterr().out.splitlines() == [
        f"{playlist}: 2 no uploaded track, 1 fetched, 1 private",
        "  video-vid00000001 and 1 more: nothing in en",
        "  video-vid00000003: This video is private",
    ]
    assert [path.name for path in tmp_path.glob("out/youtube-*/*.json3")] == ["video-vid00000000.en.json3"]


def test_sources_in_the_settings(services, crawl, tmp_path, capsys):
    course = services.ocw.add_course([{"captions": {"en": vtt("Hello.")}}])
    config = tmp_path / "corpus.toml"
    config.write_text(
        f'test = "youtu.be/vid00000000"\nsource.licence = "Ours"\n'
        f'sources = [{{input = "{course}", domain = "queues"}}, {{input = "general.tsv"}}]'
    )
    crawl("--config", config)
    sidecar = json.loads(next(tmp_path.glob("out/*/*.lecture.json")).read_text())
    assert (sidecar["domain"], sidecar["licence"]) == ("queues", "Ours")
    assert "general.tsv: skipped" in capsys.readouterr().err
    assert not services.youtube.requests


def test_a_block_fails_the_command_but_not_the_other_services(services, crawl, tmp_path, capsys):
    services.youtube.fail("/player", Reply({"playabilityStatus": youtube.BOT_CHECK}))
    with pytest.raises(SystemExit, match=r"could not finish youtu\.be/vid00000000\. "):
        crawl("--input", "youtu.be/vid00000000", services.ocw.add_course([{"captions": {"en": vtt("Hello.")}}]))
    assert "YouTube is blocking this address" in capsys.readouterr().out
    assert len(list(tmp_path.glob("out/6-*/*.vtt"))) == 1


@pytest.mark.parametrize(
    ("input", "message"),
    [
        ("nptel.ac.in/courses/106101001", "could not finish"),
        ("youtu.be/vid00000000", "no lecture was fetched"),
        ("https://example.org/course", "only YouTube, NPTEL and MIT"),
        ("lectures/", "nothing to crawl"),
    ],
)
def test_an_empty_result_is_a_failure(crawl, input, message):
    with pytest.raises(SystemExit, match=message):
        crawl("--input", input)


def test_check_asks_each_service_once(services, capsys):
    services.nptel.add_course([{"transcripts": {"english-Verified": "x"}}], check.NPTEL_COURSE)
    services.ocw.add_course([], check.OCW_COURSE)
    services.drive.fail(check.DRIVE_FILE, Reply(vtt("Hello.")))
    main(["crawl", "--check", *services.arguments(youtube_api_key=youtube.API_KEY)])
    assert capsys.readouterr().out.count(": works") == len(services.take_requests()) == 6

    services.youtube.fail("/watch", Reply(youtube.CAPTCHA_PAGE))
    services.nptel.fail("", Reply(status=503))
    with pytest.raises(SystemExit, match=r"cannot use YouTube, NPTEL, NPTEL's transcripts$"):
        main(["crawl", "--check", *services.arguments()])
    assert "YouTube: YouTube is blocking this address" in capsys.readouterr().out
    assert len(services.take_requests()) == 6


def test_the_example_names_courses_in_two_domains():
    sources = load_settings(Settings, str(ROOT / "examples/edumt.toml"), []).sources
    assert len({parse_address(source.input) for source in sources}) == len(sources)
    assert {source.domain for source in sources} == {"programming", "machine learning"}
