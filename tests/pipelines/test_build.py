"""The `build` command, its output as real consumers read it, and promises 1 and 3."""

import hashlib
import json
import os
import pty
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import partial

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sentencepiece import SentencePieceProcessor

from pipelines.cli import COMMANDS
from pipelines.steps import export, read_bitexts
from schemas.errors import UserError
from schemas.row import row_schema
from tests.building import COMMAND, EXAMPLES, ROOT, Built, build, make_job, run_build, run_plan, write_files
from tests.synthetic import bitext_files, lecture_files, parallel
from transforms.text.tokenise import train_subwords

CORPORA = ["en-hi", "en-bn", "hi-bn", "en-hi-bn"]
pytestmark = pytest.mark.xdist_group("example")


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    output = tmp_path_factory.mktemp("example") / "out [1]"
    result = run_build("--input", EXAMPLES, "--output", output, "--set", "source.licence=CC BY 4.0")
    assert result.returncode == 0, result.stderr
    built = Built(output)
    built.result = result
    return built


def test_the_command_prints_a_short_table_and_no_engine_noise(example):
    lines = example.result.stdout.splitlines()
    assert [line.split()[0] for line in lines[1:5]] == CORPORA
    assert "without Bengali: 1" in example.result.stdout
    assert (example.result.stderr, len(lines) < 15) == ("", True)


def test_every_row_is_accounted_for_and_every_file_listed(example):
    for name, corpus in example.manifest["corpora"].items():
        kept, rejected = example.kept(name), example.rejected(name)
        assert (len(kept), len(rejected)) == (corpus["kept"], sum(corpus["rejected"].values()))
        assert len(kept) + len(rejected) == corpus["read"] == len({row["id"] for row in kept + rejected})
        assert len(kept) > 0.9 * corpus["read"]
    files = [file for corpus in example.manifest["corpora"].values() for file in corpus["files"]] + example.manifest[
        "files"
    ]
    on_disk = {path for path in example.folder.rglob("*") if path.is_file() and ".work" not in path.parts}
    assert on_disk == {example.folder / name for name in ("manifest.json", *(file["path"] for file in files))}
    assert all(
        hashlib.sha256((example.folder / file["path"]).read_bytes()).hexdigest() == file["sha256"] for file in files
    )
    assert example.manifest["pdf_reader"] in ("pdftotext", "pypdfium2")


def test_the_examples_noise_is_found(example):
    reasons = {(row["document"], row["reason"]) for row in example.rejected("en-hi-bn")}
    assert {("physics/02-heat", "numbers"), ("computing/01-binary-search", "untranslated")} <= reasons
    assert {("physics/01-motion", "unaligned"), ("computing/02-neural-networks", "unaligned")} <= reasons


def test_too_few_pairs_to_learn_from_lose_no_good_row(example):
    assert "adequacy" not in example.manifest["corpora"]["en-hi-bn"]["rejected"]


def test_pyarrow_reads_the_columns_and_the_ids_decode(example):
    assert (
        pq.read_table(example.folder / "hi-bn/train-00000-of-00001.parquet").column_names
        == row_schema(("hi", "bn")).names()
    )
    rows = pa.ipc.open_stream(example.folder / "en-hi-bn/train-00000-of-00001.arrow").read_all().to_pydict()
    for code in ("en", "hi", "bn"):
        model = SentencePieceProcessor(model_proto=(example.folder / f"subwords/{code}.model").read_bytes())
        assert model.decode(rows[f"{code}_ids"]) == rows[code]


def test_datasets_loads_a_corpus_by_name(example, tmp_path):
    import datasets

    # It takes the brackets in the folder's name for a glob.
    shutil.copytree(example.folder, tmp_path / "corpus")
    loaded = datasets.load_dataset(str(tmp_path / "corpus"), "hi-bn", cache_dir=str(tmp_path / "cache"))
    splits = example.manifest["corpora"]["hi-bn"]["splits"]
    assert loaded.num_rows == {"train": splits["train"], "validation": splits["dev"], "test": splits["test"]}
    assert loaded["test"][0]["translation"] == {code: loaded["test"][0][code] for code in ("hi", "bn")}
    assert "license: cc-by-4.0" in (example.folder / "README.md").read_text()


def test_tensorflow_reads_the_records(example):
    import tensorflow as tf

    records = tf.data.TFRecordDataset([str(example.folder / "en-bn/test-00000-of-00001.tfrecord")])
    features = {"bn": tf.io.FixedLenFeature([], tf.string), "bn_ids": tf.io.RaggedFeature(tf.int64)}
    texts = [tf.io.parse_single_example(record, features)["bn"].numpy().decode() for record in records]
    assert texts == [row["bn"] for row in example.kept("en-bn") if row["split"] == "test"]


def test_an_earlier_build_reads_back_with_its_ids_and_splits(example, tmp_path):
    again = build(example.folder, tmp_path / "out", languages="en,hi,bn", skip="adequacy")
    assert again.kept("en-hi-bn") == example.kept("en-hi-bn")
    assert [row["id"] for row in again.kept("en-hi")] == [row["id"] for row in example.kept("en-hi")]


def test_a_terminal_shows_progress(tmp_path):
    ours, theirs = pty.openpty()
    source = write_files(tmp_path / "in", bitext_files(parallel(5)))
    command = [*COMMAND, "--input", source, "--output", tmp_path / "out", "--estimate"]
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(command, stderr=theirs, stdout=subprocess.PIPE, cwd=ROOT, env=environment) as run:
        os.close(theirs)
        shown = b""
        # A terminal that nobody reads would block the run. Reading fails once the run has closed it.
        with suppress(OSError):
            while chunk := os.read(ours, 1 << 16):
                shown += chunk
        assert b"Starting" in shown
        assert b"Rows: 5 before filtering" in run.stdout.read()
    assert [path.name for path in (tmp_path / "out").iterdir()] == [".work"]


def test_help_imports_no_heavy_library():
    script = "import sys, atexit; from pipelines.cli import main; atexit.register(lambda: print(*sys.modules)); main()"
    for command in COMMANDS:
        result = subprocess.run(
            [sys.executable, "-c", script, command, "--help"], capture_output=True, text=True, cwd=ROOT
        )
        assert result.returncode == 0, result.stderr
        assert not {"apache_beam", "numba", "torch", "pyspark", "transformers"} & set(result.stdout.split()), command


def test_unequal_files_stop_the_run_with_one_line(tmp_path):
    files = bitext_files(parallel(7))
    files["corpus.hi"] += "एक और पंक्ति।\n"
    result = run_build("--input", write_files(tmp_path / "in", files), "--output", tmp_path / "out")
    assert result.returncode == 1
    assert result.stderr.splitlines() == [
        "edu-corpus build: line-aligned files differ in length: corpus.en has 7 lines, corpus.hi has 8 lines"
    ]
    assert not (tmp_path / "out/manifest.json").exists()


def test_unreadable_files_are_named_and_the_run_goes_on(tmp_path):
    files = lecture_files(parallel(6), "good") | {
        "good.en.srt": "<html>Sign in</html>",
        "broken.pdf": b"%PDF-1.4 cut short",
        "cut.tsv.gz": b"\x1f\x8b\x08\x00",
        "odd.csv": "name,age\nx,3\n",
        "bad.zip": "not a zip",
        "alone.en.txt": "This lecture has no translation.",
        "video.mp4": "x",
    }
    built = build(write_files(tmp_path / "in", files), tmp_path / "out")
    documents = built.manifest["documents"]
    assert [problem["path"] for problem in documents["failed"]] == [
        "bad.zip",
        "broken.pdf",
        "cut.tsv.gz",
        "good.en.srt",
        "odd.csv",
    ]
    assert all(problem["reason"] for problem in documents["failed"])
    assert (documents["read"], len(built.kept("en-hi"))) == (2, 6)
    assert documents["unused"] == [{"document": "alone", "lacks": ["hi"]}]
    assert documents["skipped"]["not an input format"] == 1


@pytest.mark.parametrize(
    ("name", "cause"), [("a.srt", r"a\.srt: no subtitle cues"), ("a.doc", "1 skipped"), (".a", "1 skipped as hidden")]
)
def test_a_run_that_reads_nothing_fails(tmp_path, name, cause):
    with pytest.raises(UserError, match=f"nothing could be read .*{cause}"):
        build(write_files(tmp_path / "in", {name: "junk"}), tmp_path / "out")


def test_a_lost_row_stops_the_run_before_it_publishes(tmp_path, monkeypatch):
    decided = export._decided
    monkeypatch.setattr(export, "_decided", lambda *arguments: decided(*arguments)[1:])
    with pytest.raises(RuntimeError, match="5 rows read, 4 written"):
        build(write_files(tmp_path / "in", bitext_files(parallel(5))), tmp_path / "out")
    assert not (tmp_path / "out/manifest.json").exists()


def test_each_source_has_its_own_description(tmp_path):
    sidecar = json.dumps({"title": "Heat", "url": "https://example.org/1", "licence": "CC BY 4.0"})
    write_files(tmp_path / "in/talks", lecture_files(parallel(4), "lec") | {"lec.lecture.json": sidecar})
    parallel(3, 1).rename({"en": "src", "hi": "tgt"}).write_parquet(
        write_files(tmp_path / "in", {"web/.keep": ""}) / "web/x.parquet"
    )
    web = f'{{input="{tmp_path}/in/web", licence="<b>|mine", columns={{src="en", tgt="hi"}}, translator={{hi="nllb"}}}}'
    built = build(tmp_path / "in", tmp_path / "out", "source.domain=physics", f"sources=[{web}]")
    columns = "document", "source", "domain", "licence", "title", "hi_origin", "hi_translator"
    assert {tuple(row[name] for name in columns) for row in built.kept("en-hi")} == {
        ("talks/lec", "in", "physics", "CC BY 4.0", "Heat", "original", None),
        ("web/x", "web", "physics", "<b>|mine", None, "machine", "nllb"),
    }
    assert r"\<b\>\|mine" in (built.folder / "README.md").read_text()


def test_limit_formats_and_the_users_subword_model(tmp_path):
    source = write_files(tmp_path / "in", bitext_files(parallel(4), "a") | bitext_files(parallel(4, 1), "b"))
    model = write_files(tmp_path, {"mine.model": train_subwords(parallel(50)["en"].to_list(), 400)}) / "mine.model"
    built = build(source, tmp_path / "out", f"subwords.model={model}", limit=1, formats="arrow,text,tsv,jsonl,tmx")
    assert {row["document"] for row in built.kept("en-hi")} == {"a"}
    suffixes = {path.suffix for path in (built.folder / "en-hi").iterdir()}
    assert suffixes == {".parquet", ".arrow", ".en", ".hi", ".tsv", ".jsonl", ".tmx"}
    assert (built.folder / "subwords/hi.model").read_bytes() == model.read_bytes()


def test_a_run_that_pairs_nothing_fails_and_says_what_it_found(tmp_path):
    source = write_files(tmp_path / "in", {"lec.txt": "Only English is spoken here.", "notes.xyz": "?"})
    with pytest.raises(UserError, match=r"no row could be made.*\(documents: 1 in en; 1 skipped as"):
        build(source, tmp_path / "out", languages="en,hi,bn")
    assert not (tmp_path / "out/manifest.json").exists()


def test_a_run_that_rejects_every_row_fails_and_spares_the_dataset(tmp_path):
    source = write_files(tmp_path / "in", bitext_files(parallel(5)))
    options = "--languages", "en,hi", "--formats", "parquet", "--set", "length.max_words=2"
    run = run_build("--input", source, "--output", tmp_path / "first", *options)
    assert run.returncode == 1
    assert "every row was rejected: 5 as length" in run.stderr
    assert (tmp_path / "first/report.html").exists()
    before = build(source, tmp_path / "out").manifest
    with pytest.raises(UserError, match="was left as it is"):
        build(source, tmp_path / "out", "length.max_words=2")
    assert Built(tmp_path / "out").manifest == before


def test_linked_files_are_known_by_the_links_names(tmp_path):
    links = []
    for number, (name, text) in enumerate(bitext_files(parallel(3)).items()):
        links.append(tmp_path / name)
        links[-1].symlink_to(write_files(tmp_path / "store", {str(number): text}) / str(number))
    assert len(build(links, tmp_path / "out").kept("en-hi")) == 3


def test_the_output_cannot_replace_its_own_input(tmp_path):
    with pytest.raises(UserError, match="would be overwritten"):
        build(tmp_path / "out/en-hi", tmp_path / "out")


@pytest.mark.parametrize("name", ["corpus.tsv", "corpus.jsonl", "corpus"])
def test_a_file_that_is_read_in_ranges_gives_the_rows_and_ids_of_one_pass(tmp_path, monkeypatch, name):
    rows = pl.concat([parallel(1500)] * 6)
    written = {"corpus.tsv": rows.write_csv(separator="\t"), "corpus.jsonl": rows.write_ndjson()}
    source = write_files(tmp_path / "in", {name: written[name]} if name in written else bitext_files(rows))
    whole = build(source, tmp_path / "whole", skip="adequacy")
    monkeypatch.setattr(read_bitexts, "cut_ranges", partial(read_bitexts.cut_ranges, range_rows=2000))
    records = run_plan(make_job(source, tmp_path / "cut", skip="adequacy"))
    assert sum(isinstance(record, read_bitexts.BitextPiece) for record in records) > 1
    cut = Built(tmp_path / "cut")
    assert (cut.kept("en-hi"), cut.rejected("en-hi")) == (whole.kept("en-hi"), whole.rejected("en-hi"))


def test_a_file_name_in_latin_1_and_one_that_starts_with_a_stop_are_read(tmp_path):
    files = lecture_files(parallel(5, 1, ("en",)), os.fsdecode(b"caf\xe9")) | bitext_files(
        parallel(3, 2, ("en",)), os.fsdecode(b"th\xe9")
    )
    source = write_files(tmp_path / "in", files | lecture_files(parallel(5, 3, ("en",)), ".NET basics"))
    for _ in range(2):
        built = build(source, tmp_path / "out", languages="en")
        assert len({row["document"] for row in built.kept("en")}) == 3
