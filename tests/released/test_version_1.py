"""Files of every stored format, as release 0.1.0 wrote them, open whole. `make_version_1.py` made them."""

import json
import tarfile
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

import edu_corpus
from pipelines.cli import main
from tests.building import EXAMPLES, build
from tests.fakes.google_translate import FakeGoogle
from tests.postediting import triples
from tests.running import whole
from transforms.edits.store import read_edits
from transforms.export.tfrecord_reader import read_tfrecord
from transforms.postedit.editor import Editor


@pytest.fixture
def released(tmp_path):
    with tarfile.open(Path(__file__).with_name("version_1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def expected(released, name):
    return json.loads((released / "expected.json").read_text())[name]


def test_the_dataset_opens_in_every_format_and_can_be_explained(released, capsys):
    dataset = edu_corpus.load(released / "dataset")
    assert dataset.manifest.format_version == 1
    assert whole(dataset.folder)
    for name, corpus in dataset.manifest.corpora.items():
        assert len(dataset.rows(name).collect()) + len(dataset.rejected(name).collect()) == corpus.read
    texts = dataset.rows("en-hi", "test").collect()["hi"].to_list()
    [arrow], [tfrecord] = (dataset.shards("en-hi", "test", suffix) for suffix in ("arrow", "tfrecord"))
    assert pl.read_ipc_stream(arrow.url)["hi"].to_list() == texts
    assert pl.concat(read_tfrecord(tfrecord.url, pl.Schema({"hi": pl.String})))["hi"].to_list() == texts
    main(["explain", dataset.folder, "water boils"])
    assert "en-hi" in capsys.readouterr().out


def test_the_dataset_reads_back_with_its_ids_and_splits(released):
    before = edu_corpus.load(released / "dataset").rows("en-hi").select("id", "split").collect()
    after = build(released / "dataset", released / "again", skip="adequacy").kept("en-hi")
    assert set(before.rows()) <= {(row["id"], row["split"]) for row in after}


def test_a_rebuild_keeps_the_splits_applies_the_edits_and_pays_for_no_translation_again(released):
    before = edu_corpus.load(released / "dataset").rows("en-hi").collect()
    edits = released / "dataset/edits.sqlite"
    assert read_edits(str(edits))["id"].to_list() == [expected(released, "edited")]
    with closing(FakeGoogle()) as google:
        settings = f"cache={released / 'cache'}", f"translate.endpoint={google.url}"
        built = build(
            EXAMPLES, released / "dataset", *settings, languages="en,hi,bn", translator="google:test", edits=edits
        )
    assert google.charged == []
    rows = {row["id"]: row for row in built.kept("en-hi")}
    assert {(row["document"], row["split"]) for row in rows.values()} == set(before.select("document", "split").rows())
    # The aligner may cut a sentence or two otherwise.
    assert len(set(before["id"]) - rows.keys()) <= 2
    assert rows[expected(released, "edited")]["hi"].startswith("तो ")


def test_the_lexicon_scores_a_run_too_small_to_learn_its_own(released):
    built = build(EXAMPLES / "physics", released / "small", f"adequacy.lexicon={released / 'dataset/lexicon'}")
    assert built.manifest["adequacy"]["en-hi"]["threshold"] is not None
    assert len(built.kept("en-hi")) > 35


def test_a_crawl_fetches_nothing_again(released, services):
    playlist = services.youtube.add_playlist([services.youtube.add_video({"en": ["Changed since."]})])
    assert playlist == expected(released, "playlist")
    main(["crawl", "--input", playlist, f"--output={released / 'crawled'}", "--languages=en,hi", *services.arguments()])
    assert not [request for request in services.take_requests() if "timedtext" in request.path]
    assert [row["en"] for row in build(released / "crawled", released / "out").kept("en-hi")] == [
        "Heat flows from hot to cold."
    ]


def test_the_post_editor_edits(released):
    unseen = triples(20, seed=1)
    assert (
        Editor(str(released / "editor")).edit(unseen["source"], unseen["machine"]).to_list()
        == unseen["edited"].to_list()
    )


def test_the_store_lists_its_dataset_and_its_promoted_model_translates(released, capsys):
    main(["release", "status", f"--store={released / 'store'}"])
    status = capsys.readouterr().out
    [dataset], [model] = (
        [path for path in (released / "store" / name).iterdir() if path.is_dir()] for name in ("datasets", "models")
    )
    assert dataset.name in status and model.name in status
    (released / "new.en").write_text("The farmer sells a red fruit in room 12 every day.\n")
    main(
        [
            "translate",
            f"--model={model}",
            "--from=en",
            "--to=hi",
            f"--input={released / 'new.en'}",
            f"--output={released / 'new.hi'}",
        ]
    )
    assert {"किसान", "लाल", "फल", "बेचता"} <= set((released / "new.hi").read_text().split())
