"""Time whole `build` commands, start-up included, beside OpusFilter and an earlier release.

    python -m benchmarks.speed DATASET [PART...] [--opusfilter PROGRAM] [--baseline CHECKOUT]

DATASET is an earlier build of real lectures in English, Hindi and Bengali. It supplies the sentences.
"""

import argparse
import json
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import psutil

from benchmarks import commands, layouts, scale
from benchmarks.inputs import LECTURE_SENTENCES, real_rows, sentences, write_bitext, write_lectures
from benchmarks.timing import build, timed

PAIRS, LECTURES = 600_000, 1000
# For each reader.
DOCUMENTS, TABLE_ROWS = 200, 100_000
PARQUET = "--formats", "parquet"
PARTS = ("bitext", "peer", "lectures", "readers", "commands", "growth", "requests")

LIBRARY_CALL = """
import sys, edu_corpus
class Questions(edu_corpus.Filter):
    reason = "question"
    def rejects(self, cells):
        return cells["en"].str.contains("?", literal=True)
edu_corpus.build(sys.argv[1], sys.argv[2], languages="en,hi", formats=[], filters=[Questions()])
"""


def opusfilter(program: str, source: Path, *, repetition: bool) -> float:
    """The nearest job that OpusFilter has to our rule filters, on as many processes."""
    filters: dict[str, dict[str, object]] = {
        "LengthFilter": {"unit": "word", "max_length": 150},
        "LongWordFilter": {"threshold": 50},
        "LengthRatioFilter": {"unit": "char", "threshold": 2.2},
        "CharacterScoreFilter": {"scripts": ["Latin", "Devanagari"], "thresholds": [0.9, 0.2]},
        "NonZeroNumeralsFilter": {},
        "Cld2Filter": {"languages": ["en", "hi"], "thresholds": [0, 0]},
    }
    if repetition:
        filters["RepetitionFilter"] = {"threshold": 3}
    stages: dict[str, dict[str, object]] = {
        "preprocess": {"preprocessors": [{"WhitespaceNormalizer": {}}]},
        "filter": {"filters": [{name: options} for name, options in filters.items()]},
        "remove_duplicates": {},
    }
    steps, inputs = [], [str(source / f"corpus.{code}") for code in ("en", "hi")]
    for stage, options in stages.items():
        outputs = [f"{stage}.{code}" for code in ("en", "hi")]
        steps.append({"type": stage, "parameters": {"inputs": inputs, "outputs": outputs, **options}})
        inputs = outputs
    common = {"output_directory": str(source.with_name("peer")), "default_n_jobs": psutil.cpu_count()}
    job = source.with_name("job.yaml")
    job.write_text(json.dumps({"common": common, "steps": steps}))
    return timed("OpusFilter" + ("" if repetition else ", no repetition filter"), program, "--overwrite", job)


def beside(baseline: Path | None, label: str, source: Path, *options: str, languages: str = "en,hi") -> float:
    if baseline:
        build(f"{label}: baseline", source, *options, languages=languages, checkout=baseline)
    return build(label, source, *options, languages=languages)


def bitext(source: Path, baseline: Path | None) -> None:
    default = beside(baseline, f"{PAIRS:,} pairs", source, *PARQUET)
    build("  again, with nothing changed", source, *PARQUET, fresh=False)
    print(f"  {beside(baseline, '  with Arrow and TFRecord', source) / default:.2f}x the time of Parquet alone")
    timed("  from Python, with a filter of one's own", sys.executable, "-c", LIBRARY_CALL, source, f"{source}-out")


def peer(source: Path, program: str) -> None:
    default = build(f"{PAIRS:,} pairs", source, *PARQUET)
    rules = build("  --skip adequacy", source, *PARQUET, "--skip", "adequacy")
    for repetition in (True, False):
        seconds = opusfilter(program, source, repetition=repetition)
        print(f"  {seconds / rules:.1f}x the time of --skip adequacy, {seconds / default:.1f}x that of the default")


def lectures(rows: pl.DataFrame, source: Path, baseline: Path | None) -> None:
    write_lectures(rows, LECTURES, source)
    for label, options in ((f"{LECTURES:,} lectures of three tracks", PARQUET), ("  with Arrow and TFRecord", ())):
        print(f"  {LECTURES / beside(baseline, label, source, *options, languages='en,hi,bn'):.0f} lectures a second")


def readers(rows: pl.DataFrame, source: Path) -> None:
    pairs = sentences(rows.select("en", "hi"), TABLE_ROWS, np.random.default_rng(0))
    for suffix in layouts.DOCUMENTS:
        layouts.write_documents(pairs[: DOCUMENTS * LECTURE_SENTENCES], suffix, source)
        build(f"{DOCUMENTS} documents as .{suffix}", source, *PARQUET)
        shutil.rmtree(source)
    for suffix, write in layouts.BITEXTS.items():
        write(file := source.with_name(f"pairs.{suffix}"), pairs)
        build(f"{TABLE_ROWS:,} pairs as .{suffix}", file, *PARQUET)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    parser.add_argument("--opusfilter", default="opusfilter", help="in an environment of its own, with pycld2")
    parser.add_argument("--baseline", type=Path, help="a checkout of another release, to time beside this one")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts).difference(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    rows, baseline = real_rows(arguments.dataset), arguments.baseline
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        write_bitext(rows, 1000, scratch / "small")
        # The first run after an install compiles, and is not counted.
        beside(baseline, "1,000 pairs, warming up", scratch / "small")
        beside(baseline, "1,000 pairs", scratch / "small")
        write_bitext(rows, PAIRS, scratch / "pairs")
        parts = {
            "bitext": partial(bitext, scratch / "pairs", baseline),
            "peer": partial(peer, scratch / "pairs", arguments.opusfilter),
            "lectures": partial(lectures, rows, scratch / "lectures", baseline),
            "readers": partial(readers, rows, scratch / "documents"),
            "commands": partial(commands.commands, rows, scratch),
            "growth": partial(scale.growth, rows, scratch),
            "requests": partial(scale.requests, rows, scratch),
        }
        for part in arguments.parts:
            parts[part]()


if __name__ == "__main__":
    main()
