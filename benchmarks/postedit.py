"""What a post-editor does to rows that it has not seen, by sacreBLEU's TER.

    python -m benchmarks.postedit --source F --machine F --edited F --language hi --output MODEL
    python -m benchmarks.postedit --edited F --language hi --output MODEL --objective denoising --set train.size=tiny

A seventh of the rows are the test set, less those that are like a training row. With no --machine, the test rows are
given once with the paper's noise and once clean. Other options go to `edu-corpus postedit train`.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
import xxhash
from rapidfuzz import fuzz, process, utils
from sacrebleu import BLEU, CHRF, TER

from pipelines.cli import main as edu_corpus
from schemas.postedit import TRIPLE, PosteditSettings
from transforms.postedit.editor import Editor
from transforms.postedit.noise import add_noise
from transforms.postedit.tokens import tidy
from transforms.postedit.triples import aligned_lines

SLICES = 7
# Of 100. Headlines that differ only in a name or a year are above it.
NEAR_DUPLICATE = 80
# Not among the seeds that training uses.
NOISE_SEED = -1


def split(rows: pl.DataFrame, test_slice: int, block: int | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    texts = rows[rows.columns[0]]
    slices = np.arange(len(rows)) // block if block else [xxhash.xxh32_intdigest(t.casefold().encode()) for t in texts]
    tested = pl.Series(slices) % SLICES == test_slice
    likeness = process.cdist(
        texts.filter(tested).to_list(),
        texts.filter(~tested).to_list(),
        scorer=fuzz.ratio,
        processor=utils.default_process,
        score_cutoff=NEAR_DUPLICATE,
        dtype=np.uint8,
    )
    return rows.filter(~tested), rows.filter(tested).filter(pl.Series(np.asarray(likeness.max(axis=1) == 0)))


def report(name: str, before: pl.Series, after: pl.Series, references: pl.Series) -> None:
    ter = TER()
    was = [ter.sentence_score(text, [reference]) for text, reference in zip(before, references, strict=True)]
    now = [
        score if text == old else ter.sentence_score(text, [reference])
        for score, old, text, reference in zip(was, before, after, references, strict=True)
    ]
    errors, words = np.array([score.num_edits for score in was]), sum(score.ref_length for score in was)
    gains = errors - [score.num_edits for score in now]
    margin = 1.96 * gains.std() * np.sqrt(len(gains))
    start, gain, margin = (100 * value / words for value in (errors.sum(), gains.sum(), margin))
    line = f"{name}: TER {start:.2f} -> {start - gain:.2f} (gain {gain:.2f} ± {margin:.2f})"
    for label, metric in (("BLEU", BLEU()), ("chrF", CHRF())):
        scores = [metric.corpus_score(texts.to_list(), [references.to_list()]).score for texts in (before, after)]
        line += f", {label} {scores[0]:.1f} -> {scores[1]:.1f}"
    shares = np.mean((before != after).to_numpy()), np.mean(gains > 0), np.mean(gains < 0)
    print(line + "; rows edited {:.1%}, better {:.1%}, worse {:.1%}".format(*shares))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in TRIPLE:
        parser.add_argument(f"--{name}", required=name == "edited", metavar="FILE")
    parser.add_argument("--output", required=True, metavar="MODEL")
    parser.add_argument("--slice", type=int, default=0, choices=range(SLICES), help="which seventh to test on")
    parser.add_argument("--block", type=int, metavar="ROWS", help="keep runs of this many rows together")
    options, others = parser.parse_known_args()
    rows = pl.concat(aligned_lines({name: path for name in TRIPLE if (path := getattr(options, name))}))
    training, test = split(rows, options.slice, options.block)

    start = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        for column in training:
            Path(folder, column.name).write_text((column + "\n").str.join("").item(), encoding="utf-8")
        files = [f"--{name}={folder}/{name}" for name in training.columns]
        edu_corpus(["postedit", "train", *files, f"--output={options.output}", *others])
    print(f"{len(training):,} training rows in {time.process_time() - start:.0f} CPU-seconds; {len(test):,} test rows")

    editor, references, noise = Editor(options.output), test["edited"], PosteditSettings()
    inputs = {"machine": test["machine"]} if options.machine else {"clean": references}
    if not options.machine:
        inputs["noised"] = add_noise(references, noise.drop, noise.swap, NOISE_SEED)
    for name, before in inputs.items():
        start = time.process_time()
        after = editor.edit(test["source"] if options.source else before, before)
        print(f"{len(test) / (time.process_time() - start):,.0f} rows a CPU-second")
        report(name, before, after, references)
        report(f"{name}, in NFC", tidy(before), tidy(after), tidy(references))


if __name__ == "__main__":
    main()
