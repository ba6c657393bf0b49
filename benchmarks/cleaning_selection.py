"""What `--like` chooses from a pool of lectures and news, and what a small model gains from that choice.

    python -m benchmarks.cleaning_selection DATA LECTURES

LECTURES is a dataset built from English and Hindi lectures. `benchmarks/cleaning_sets.py` names the files in DATA.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import polars as pl

import edu_corpus
from benchmarks.cleaning_sets import translations
from benchmarks.timing import COMMAND
from schemas.training import read_record

NEWS = "flores-hi", "wmt-hi"
TEST_ROWS, STEPS, SEEDS = 1000, 1000, (1, 2)


def built(rows: pl.DataFrame, folder: Path, **settings: Any) -> edu_corpus.Dataset:
    rows.write_parquet(file := folder.with_suffix(".parquet"))
    return edu_corpus.build(file, folder, languages="en,hi", formats="parquet", **settings)


def trained_score(dataset: edu_corpus.Dataset, seed: int) -> float:
    """The chrF++ of a tiny Transformer that is trained on the dataset."""
    model = f"{dataset.folder}-model-{seed}"
    options = "--pair=en-hi", "--recipe=in-domain", "--size=tiny", f"--set=steps={STEPS}", f"--set=seed={seed}"
    subprocess.run(
        [*COMMAND, "train", "--data", dataset.folder, "--output", model, *options], capture_output=True, check=True
    )
    return float(read_record(model).scores["chrF++"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("lectures")
    parser.add_argument("--rows", type=int, default=2000)
    arguments = parser.parse_args()
    lectures = edu_corpus.load(arguments.lectures).rows("en-hi").select("en", "hi", "document").collect()
    # Whole lectures go to the wanted text, the test set and the pool, in the ratio 1 : 1 : 3.
    share = pl.col("document").rank("dense") % 5
    wanted, test, pooled = (lectures.filter(chosen).drop("document") for chosen in (share == 0, share == 1, share > 1))
    news = [
        pl.DataFrame({"en": en, "hi": hi})
        for name, code, en, hi in translations(arguments.data)
        if f"{name}-{code}" in NEWS
    ]
    pool = pl.concat([pooled, *news]).sample(fraction=1, shuffle=True, seed=0)
    print(f"A pool of {len(pooled):,} rows of lectures and {len(pool) - len(pooled):,} of news")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        wanted.write_parquet(like := folder / "wanted.parquet")
        test.sample(TEST_ROWS, seed=0).write_parquet(held_out := folder / "test.parquet")
        common: dict[str, Any] = {"test": held_out, "split": {"dev": 0}}
        chosen = built(pool, folder / "chosen", like=like, select={"rows": arguments.rows}, **common)
        # The same filters come first, so that only the choice differs.
        cleaned = built(pool, folder / "whole", **common).rows("en-hi", "train").select("en", "hi").collect()
        random = built(cleaned.head(arguments.rows), folder / "random", skip="adequacy", **common)
        for name, dataset in (("chosen", chosen), ("random", random)):
            rows = dataset.rows("en-hi", "train").collect()
            from_lectures = len(rows.join(pooled, on="en", how="semi")) / len(rows)
            scores = " and ".join(f"{trained_score(dataset, seed):.1f}" for seed in SEEDS)
            print(f"{len(rows):,} {name} rows, {from_lectures:.1%} from lectures: chrF++ {scores} on other lectures")


if __name__ == "__main__":
    main()
