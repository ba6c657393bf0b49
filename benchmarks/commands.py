"""Time each command but `build`, and the Python functions, on a small input and on a large one."""

import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.inputs import LECTURE_SENTENCES, sentences, write_bitext
from benchmarks.timing import COMMAND, timed
from transforms.storage.dataset import Dataset


class InputSize(NamedTuple):
    pairs: int
    reviewed: int
    lines: int
    documents: int


SIZES = InputSize(1000, 100, 200, 1), InputSize(600_000, 20_000, 3000, 200)
# Just enough for a model to end most sentences. So `translate` is timed on a toy, which runs long on the rest.
STEPS = 100
# The one thing that the made-up translator gets wrong, and that its reviewers mend.
WRONG, RIGHT = " हैं", " है"

LOAD = "import sys, edu_corpus; edu_corpus.load(sys.argv[1]).rows('en-hi').collect()"
ALIGN = """
import sys, edu_corpus, polars as pl
documents = pl.read_parquet(sys.argv[1]).iter_slices(int(sys.argv[2]))
edu_corpus.align([(rows["en"].to_list(), rows["hi"].to_list()) for rows in documents], ["en", "hi"])
"""


def commands(rows: pl.DataFrame, scratch: Path) -> None:
    _run("--help", "--help")
    _run("doctor", "doctor")
    for size in SIZES:
        folder = scratch / "commands"
        write_bitext(rows, size.pairs, folder / "pairs")
        dataset = folder / "staging" / "corpus"
        options = "--input", folder / "pairs", "--output", dataset, "--languages=en,hi", "--formats=parquet"
        _run(f"build, {size.pairs:,} pairs", "build", *options)
        _run("  doctor, for that build", "doctor", *options)
        _read_dataset(dataset, folder)
        _review(dataset, folder, size.reviewed)
        _train(dataset, folder)
        _use_lines(rows, folder, size.lines)
        _align(rows, folder, size.documents)
        shutil.rmtree(folder)


def _run(label: str, *arguments: object) -> None:
    timed(label, *COMMAND, *arguments)


def _read_dataset(dataset: Path, store: Path) -> None:
    last = Dataset(str(dataset)).rows("en-hi", "train").select("id").tail(1).collect().item()
    _run("  explain, for the last id", "explain", dataset, last)
    _run("  explain, for a sentence that no row has", "explain", dataset, "The heron waits by the weir.")
    _run("  release check", "release", "check", "--store", store)
    _run("  release publish", "release", "publish", "--store", store)
    timed("  edu_corpus.load, and read every row", sys.executable, "-c", LOAD, dataset)


def _review(dataset: Path, folder: Path, count: int) -> None:
    batch, review = folder / "batch.xlf", ("review", dataset)
    _run(f"  review --export, {count:,} rows", *review, "--export", batch, "--rows", count)
    batch.write_text(batch.read_text("utf-8").replace(WRONG, RIGHT), "utf-8")
    _run("  review --import", *review, "--import", batch, "--accept-unchanged")
    _run("  review --export, for the next row", *review, "--export", folder / "next.xlsx", "--rows=1")


def _train(dataset: Path, folder: Path) -> None:
    model = "--recipe=in-domain", "--size=tiny", f"--set=steps={STEPS}", "--output", folder / "model"
    _run(f"  train, {STEPS} steps of a tiny model", "train", "--data", dataset, "--pair=en-hi", *model)


def _use_lines(rows: pl.DataFrame, folder: Path, count: int) -> None:
    texts = rows.head(count).select(source="en", machine=pl.col("hi").str.replace_all(RIGHT, WRONG), edited="hi")
    source, machine, edited = (folder / name for name in texts.columns)
    for column in texts:
        column.to_frame().write_csv(folder / column.name, include_header=False, quote_style="never")
    # With a cache of its own, so that no earlier run's translations are reused.
    model = "--model", folder / "model", f"--set=cache={folder / 'cache'}"
    _run(f"  translate, {count:,} lines", "translate", *model, "--from=en", "--to=hi", source)
    _run("  evaluate a file", "evaluate", "--hypotheses", machine, "--references", edited, "--language=hi")
    lines, editor = ("--source", source, "--machine", machine), folder / "editor"
    _run("  postedit train", "postedit", "train", *lines, "--edited", edited, "--language=hi", "--output", editor)
    _run("  postedit apply", "postedit", "apply", *lines, "--model", editor)


def _align(rows: pl.DataFrame, folder: Path, documents: int) -> None:
    pairs = sentences(rows.select("en", "hi"), documents * LECTURE_SENTENCES, np.random.default_rng(0))
    pairs.write_parquet(file := folder / "documents.parquet")
    timed(f"  edu_corpus.align, {len(pairs):,} sentences", sys.executable, "-c", ALIGN, file, LECTURE_SENTENCES)
