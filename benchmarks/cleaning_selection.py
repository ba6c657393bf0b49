"""What `--like` chooses from a pool of lectures and news, and what two small models gain from that choice.

    python -m benchmarks.cleaning_selection DATA LECTURES

LECTURES is a dataset built from English and Hindi lectures. `benchmarks/cleaning_sets.py` names the files in DATA.
"""

import argparse
import tempfile
from collections import Counter
from itertools import pairwise
from math import exp, log
from pathlib import Path

import polars as pl

import edu_corpus
from benchmarks.cleaning_sets import translations
from transforms.filters.adequacy.features import sides
from transforms.filters.cells import Cells
from transforms.lexicon.evidence import evidence
from transforms.lexicon.learn import learn_lexicon

NEWS = "flores-hi", "wmt-hi"
DISCOUNT, VOCABULARY = 0.75, 50_000


def perplexity(training: pl.DataFrame, test: pl.DataFrame) -> float:
    """Of the Hindi, by a bigram model with absolute discounting and one vocabulary for all training sets."""
    taught, asked = (
        [pair for text in rows["hi"] for pair in pairwise(["", *text.split(), ""])] for rows in (training, test)
    )
    pairs, before, words = Counter(taught), Counter(a for a, _ in taught), Counter(b for _, b in taught)
    followers = Counter(a for a, _ in pairs)
    total = 0.0
    for a, b in asked:
        chance = (max(words[b] - DISCOUNT, 0) + DISCOUNT * len(words) / VOCABULARY) / len(taught)
        if before[a]:
            chance = (max(pairs[a, b] - DISCOUNT, 0) + DISCOUNT * followers[a] * chance) / before[a]
        total += log(chance)
    return exp(-total / len(asked))


def lexicon_gain(training: pl.DataFrame, test: pl.DataFrame) -> float:
    """The bits for each Hindi word that a word-translation model saves by seeing the English."""
    lexicon = learn_lexicon(Cells("en", training["en"]).words, Cells("hi", training["hi"]).words)
    ours, theirs = sides(lexicon, Cells("en", test["en"]), Cells("hi", test["hi"]))
    saved = evidence(lexicon.tables[0], ours.bags, theirs.bags, ours.spans, theirs.spans).sum()
    return float(saved / log(2) / len(theirs.bags.ids))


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
    with tempfile.TemporaryDirectory() as folder:
        pool.write_parquet(f"{folder}/pool.parquet")
        wanted.write_parquet(f"{folder}/wanted.parquet")
        dataset = edu_corpus.build(
            input=f"{folder}/pool.parquet",
            output=f"{folder}/out",
            languages=["en", "hi"],
            formats=["parquet"],
            like=f"{folder}/wanted.parquet",
            select={"rows": arguments.rows},
        )
        chosen = dataset.rows("en-hi", "train").collect()
    print(f"A pool of {len(pooled):,} rows of lectures and {len(pool) - len(pooled):,} of news")
    for name, rows in (("chosen", chosen), ("random", pool.head(len(chosen)))):
        print(
            f"{len(rows):,} {name}: {rows['en'].is_in(pooled['en'].implode()).sum() / len(rows):.1%} from lectures; on other "
            f"lectures, perplexity {perplexity(rows, test):.0f} and {lexicon_gain(rows, test):.2f} bits saved a word"
        )


if __name__ == "__main__":
    main()
