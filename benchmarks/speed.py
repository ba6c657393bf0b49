"""Time whole `build` commands, start-up included, and OpusFilter beside them.

    python -m benchmarks.speed DATASET [peer] [formats] [growth] [lectures] [--opusfilter PROGRAM]

DATASET is an earlier build of real lectures in English, Hindi and Bengali. It supplies the sentences.
"""

import argparse
import json
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.inputs import real_rows, write_bitext, write_lectures

PAIRS, LECTURES = 600_000, 1000
PARTS = ("peer", "formats", "growth", "lectures")


def timed(label: str, *command: object) -> float:
    """Print and return a command's seconds. Memory is the peak sum over all its processes, sampled."""
    with tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            time.sleep(0.1)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            sys.exit(f"{label} failed:\n{log.read()[-2000:]}")
    print(f"{label:<46}{seconds:7.1f} s {peak / 1e9:6.2f} GB", flush=True)
    return seconds


def build(label: str, source: Path, *options: str, languages: str = "en,hi", fresh: bool = True) -> float:
    output = source.with_name("out")
    if fresh:
        shutil.rmtree(output, ignore_errors=True)
    command = sys.executable, "-m", "pipelines.edu_corpus", "--input", source, "--output", output
    return timed(label, *command, "--languages", languages, *options)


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    parser.add_argument("--opusfilter", default="opusfilter", help="in an environment of its own, with pycld2")
    arguments = parser.parse_args()
    rows, parquet = real_rows(arguments.dataset), ("--formats", "parquet")
    with tempfile.TemporaryDirectory() as scratch:
        small, pairs, large, lectures = (Path(scratch, name) for name in ("small", "pairs", "large", "lectures"))
        write_bitext(rows, 1000, small)
        # The first run after an install compiles, and is not counted.
        build("1,000 pairs, warming up", small)
        build("1,000 pairs", small)
        write_bitext(rows, PAIRS, pairs)
        default = build(f"{PAIRS:,} pairs", pairs, *parquet)
        build("  again, with nothing changed", pairs, *parquet, fresh=False)
        if "peer" in arguments.parts:
            rules = build("  --skip adequacy", pairs, *parquet, "--skip", "adequacy")
            for repetition in (True, False):
                peer = opusfilter(arguments.opusfilter, pairs, repetition=repetition)
                print(f"  {peer / rules:.1f}x the time of --skip adequacy, {peer / default:.1f}x that of the default")
        if "formats" in arguments.parts:
            print(f"  {build('  with Arrow, TFRecord, tokens and ids', pairs) / default:.1f}x the time")
        if "growth" in arguments.parts:
            write_bitext(rows, 10 * PAIRS, large)
            print(f"  {build(f'{10 * PAIRS:,} pairs', large, *parquet) / default:.1f}x the time")
        if "lectures" in arguments.parts:
            write_lectures(rows, LECTURES, lectures)
            for label, options in (
                (f"{LECTURES:,} lectures of three tracks", parquet),
                ("  with Arrow and TFRecord", ()),
            ):
                print(f"  {LECTURES / build(label, lectures, *options, languages='en,hi,bn'):.0f} lectures a second")


if __name__ == "__main__":
    main()
