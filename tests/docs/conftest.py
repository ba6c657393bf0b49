"""Stand-ins for the services, buckets, models and files that the docs name."""

import os
import socket
import sys
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

from schemas.options import load_settings
from schemas.settings import Settings
from tests.building import EXAMPLES, ROOT, build, write_files
from tests.fakes import tiny_models
from tests.fakes.buckets import gcs_bucket, upload
from tests.fakes.dataflow import FakeDataflow
from tests.fakes.google_translate import FakeGoogle
from tests.fakes.server import Reply
from tests.fakes.texts import srt
from transforms.crawl import check
from transforms.crawl.addresses import parse_address


@pytest.fixture(scope="session")
def translator(tmp_path_factory):
    _, tokenizer = tiny_models.build("nllb", folder := tmp_path_factory.mktemp("translator"), [("hi", "en")])
    tokenizer.add_tokens(["deu_Latn"], special_tokens=True)
    tokenizer.save_pretrained(folder / "model")
    return folder / "model"


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """With rows by people, by a machine and by a post-editor, so that every recipe finds its own."""
    folder = tmp_path_factory.mktemp("dataset")
    rows = pl.DataFrame(build(EXAMPLES, folder / "examples", languages="en,hi,bn").kept("en-hi-bn"))
    origin = pl.Series(["original", "machine", "auto-edited"] * len(rows))[: len(rows)]
    before = pl.when(origin == "auto-edited").then(pl.col("bn").str.head(-1))
    rows.select("en", "hi", "bn", bn_origin=origin, bn_before_edit=before).write_parquet(folder / "rows.parquet")
    splits = ("split.dev=0.1", "split.test=0.1")
    return build(folder / "rows.parquet", folder / "out", *splits, languages="en,hi,bn").folder


@pytest.fixture
def user_folder(tmp_path, translator, dataset):
    """A folder comes before a hub's model of the same name."""
    links = {"examples": ROOT / "examples", "pipelines": ROOT / "pipelines", "DATA/3b1b-subtitles": EXAMPLES}
    links |= dict.fromkeys(("indictrans2", "nllb", "google-t5/t5-small"), translator)
    links |= dict.fromkeys(("samanantar", "general", "DIR1", "DIR2", "DIR3"), dataset)
    links |= dict.fromkeys(("old", "new"), tmp_path / "model")
    for name, target in links.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).symlink_to(target)
    en, hi, bn = ([row[code] for row in tiny_models.SENTENCES] for code in ("en", "hi", "bn"))
    files = {"lines.en": "\n".join(en), "lecture.srt": srt(*en)}
    files |= dict.fromkeys(("lecture.hi", "test.hi", "hindi/news.hi"), "\n".join(hi))
    return write_files(tmp_path, files | dict.fromkeys(("test.bn", "mine.bn", "theirs.bn"), "\n".join(bn)))


@pytest.fixture
def courses(services):
    """Every course of `examples/edumt.toml`, and what `crawl --check` asks for."""
    tracks = {code: (EXAMPLES / f"physics/02-heat.{code}.vtt").read_bytes() for code in ("en", "hi", "bn")}
    files = dict(zip(("English", "Hindi", "Bengali"), map(services.drive.share, tracks.values()), strict=True))
    for source in load_settings(Settings, str(ROOT / "examples/edumt.toml"), []).sources:
        if (address := parse_address(source.input)).kind == "nptel":
            services.nptel.add_course([{"files": files, "transcripts": {"hindi": files["Hindi"]}}], address.key)
        else:
            services.ocw.add_course([{"captions": tracks}], address.key, nested=True)
    services.drive.fail(check.DRIVE_FILE, Reply(tracks["en"]))
    return services


@pytest.fixture
def environment(courses, monkeypatch, tmp_path_factory):
    """What `programs.sh` reads. Python cannot pass the fence, and other programs get a proxy that is a dead end."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with (
        gcs_bucket() as bucket,
        closing(FakeGoogle()) as google,
        closing(FakeDataflow(tmp_path_factory.mktemp("dataflow"))) as dataflow,
    ):
        upload(EXAMPLES / "physics", f"{bucket}/lectures")
        variables = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "PYTHONPATH": f"{Path(__file__).with_name('fence')}:{ROOT}",
            "PYTHON": sys.executable,
            "ROOT": ROOT,
            "PORT": port,
            "HF_HUB_OFFLINE": 1,
            "SPARK_LOCAL_IP": "127.0.0.1",
            "FAKE_SERVICES": " ".join([*courses.arguments(), f"--set=translate.endpoint={google.url}"]),
            "FAKE_DATAFLOW": f"--dataflow_endpoint={dataflow.endpoint} --no_auth "
            "--experiments=disable_logging_submission_environment",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        yield variables
