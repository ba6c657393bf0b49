"""What `--like` chooses from a pool of lectures and news, and what two small models gain from that choice.

    python -m benchmarks.cleaning_selection DATA LECTURES

LECTURES is a dataset built from English and Hindi lectures. `benchmarks/cleaning_sets.py` names the files in DATA.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import fmean, geometric_mean

import polars as pl

import edu_corpus
from benchmarks.cleaning_sets import translations

NEWS = "flores-hi", "wmt-hi"
DISCOUNT, VOCABULARY, ROUNDS = 0.75, 50_000, 4


def _word_chances(training: pl.DataFrame) -> Callable[[str], float]:
    """Smoothed over one vocabulary, so that models of different rows can be compared."""
    words = Counter(word for text in training["hi"] for word in (*text.split(), ""))
    total = words.total()
    return lambda word: (max(words[word] - DISCOUNT, 0) + DISCOUNT * len(words) / VOCABULARY) / total


def _bigrams(rows: pl.DataFrame) -> list[tuple[str, str]]:
    return [pair for text in rows["hi"] for pair in pairwise(["", *text.split(), ""])]


def bigram_perplexity(training: pl.DataFrame, test: pl.DataFrame) -> float:
    """Of the Hindi, with absolute discounting."""
    pairs, alone = Counter(_bigrams(training)), _word_chances(training)
    before, followers = Counter(a for a, _ in pairs.elements()), Counter(a for a, _ in pairs)
    return 1 / geometric_mean(
        (max(pairs[a, b] - DISCOUNT, 0) + DISCOUNT * followers[a] * alone(b)) / before[a] if before[a] else alone(b)
        for a, b in _bigrams(test)
    )


def _word_pairs(rows: pl.DataFrame) -> list[tuple[list[str], str]]:
    """Each Hindi word, with its sentence's English words."""
    return [
        (english.lower().split(), word) for english, hindi in rows.select("en", "hi").rows() for word in hindi.split()
    ]


def translation_perplexity(training: pl.DataFrame, test: pl.DataFrame) -> float:
    """Of the Hindi given the English, by IBM model 1 mixed evenly with the words' own chances."""
    table: dict[tuple[str, str], float] = defaultdict(lambda: 1.0)
    for _ in range(ROUNDS):
        counts: dict[tuple[str, str], float] = defaultdict(float)
        totals: dict[str, float] = defaultdict(float)
        for sources, word in _word_pairs(training):
            whole = sum(table[source, word] for source in sources)
            for source in sources:
                counts[source, word] += table[source, word] / whole
                totals[source] += table[source, word] / whole
        table = {pair: count / totals[pair[0]] for pair, count in counts.items()}
    alone = _word_chances(training)
    return 1 / geometric_mean(
        (fmean(table.get((source, word), 0) for source in sources) + alone(word)) / 2
        for sources, word in _word_pairs(test)
    )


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
        from_lectures = len(rows.join(pooled, on="en", how="semi")) / len(rows)
        print(f"{len(rows):,} {name} rows, {from_lectures:.1%} from lectures. Perplexity on other lectures:")
        print(f"  bigrams {bigram_perplexity(rows, test):.0f}, IBM model 1 {translation_perplexity(rows, test):.0f}")


if __name__ == "__main__":
    main()
