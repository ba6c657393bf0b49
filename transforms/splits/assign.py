"""Choose what is new in dev and test: lectures by a hash of their name, and bitext rows by one of their first cell."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from transforms.arrays.hashing import fractions, hash_texts
from transforms.splits.census import CANDIDATES

FEWEST_LECTURES = 5
# People's text can fill dev and test when there are this many lectures or bitext rows of it.
FEWEST_HUMAN_LECTURES, FEWEST_HUMAN_ROWS = 2, 100
# A lecture that was post-edited in part counts as people's from this many rows on.
HUMAN_LECTURE_ROWS = 20
# A talk over this many times the usual size would swell a split, unless its share has room for it.
USUAL_TALKS = 4
# So would a first cell that has more translations than this.
MOST_ROWS_OF_A_CELL = 20

# Rows, by corpus and split.
Sizes = Counter[tuple[str, str]]


@dataclass(frozen=True)
class Quota:
    """What one of dev and test may take."""

    share: float
    most_rows: int
    # The user has asked for more than the earlier dataset held out, which only its train split can give.
    takes_from_train: bool


class Talks:
    """The groups of lectures that must stay together, with their rows in each corpus."""

    def __init__(self, counts: pl.DataFrame, groups: list[list[str]], corpora: Collection[str]) -> None:
        lectures = counts.filter("lecture", ~pl.col("settled"))
        names = set(lectures["document"])
        grouped = [known for group in groups if (known := [name for name in group if name in names])]
        self.names = grouped + [[name] for name in sorted(names.difference(*grouped))]
        self.corpora = list(corpora)
        numbers = {name: number for number, talk in enumerate(self.names) for name in talk}
        self.rows, human = np.zeros((2, len(self.names), len(corpora)), np.int64)
        for name, corpus, rows, people in lectures.select("document", "corpus", "rows", "people").iter_rows():
            place = numbers[name], self.corpora.index(corpus)
            self.rows[place] += rows
            human[place] |= people >= min(max(rows / 2, 1), HUMAN_LECTURE_ROWS)

        bitexts = counts.filter(~pl.col("lecture"), ~pl.col("settled"))
        people = np.array([bitexts.filter(corpus=corpus)["people"].sum() >= FEWEST_HUMAN_ROWS for corpus in corpora])
        people |= (human.sum(axis=0) >= FEWEST_HUMAN_LECTURES) & (len(self.names) >= FEWEST_LECTURES)
        # The corpora whose dev and test sets take no machine-made row.
        self.people_only = tuple(corpus for corpus, only in zip(corpora, people, strict=True) if only)
        self.usable = np.where(people, human > 0, self.rows > 0)
        self.beside_bitexts = np.array([bitexts.filter(corpus=corpus)["rows"].sum() > 0 for corpus in corpora])


def choose_lectures(
    talks: Talks, remembered: Mapping[str, str], quotas: Mapping[str, Quota], sizes: Sizes
) -> dict[str, str]:
    """Return the split of each lecture that is not in train. `sizes` has what is remembered, and grows by the rest."""
    held_out = {name: split for name, split in remembered.items() if split != "train"}
    if len(talks.names) < FEWEST_LECTURES:
        return held_out
    places = fractions(hash_texts(talk[0].encode() for talk in talks.names))
    is_new = np.array([not any(name in remembered for name in talk) for talk in talks.names])
    for split, nearness in (("test", places), ("dev", 1 - places)):
        if not (quota := quotas[split]).share:
            continue
        splits = [{held_out.get(name, "train") for name in talk} for talk in talks.names]
        free = np.array([own == {"train"} for own in splits]) & (is_new | quota.takes_from_train)
        taken = np.array([split in own for own in splits])
        held = np.array([sizes[corpus, split] for corpus in talks.corpora])
        for number in _take(talks, nearness, free, taken, held, quota):
            held_out |= dict.fromkeys(talks.names[number], split)
            sizes.update({(corpus, split): int(n) for corpus, n in zip(talks.corpora, talks.rows[number], strict=True)})
    return held_out


def _take(
    talks: Talks, nearness: np.ndarray, free: np.ndarray, taken: np.ndarray, held: np.ndarray, quota: Quota
) -> list[int]:
    """The talks to add to one split, which has those that are `taken`, and `held` rows in each corpus."""
    size = talks.rows.max(axis=1)
    usual = np.median(size[size > 0]) if size.any() else 0
    swells = size > max(quota.share * size.sum(), min(USUAL_TALKS * usual, size.sum() / 3))
    # Bitext rows get the other half.
    most = np.where(talks.beside_bitexts, quota.most_rows // 2, quota.most_rows)
    chosen: list[int] = []

    def take(number: int) -> None:
        chosen.append(number)
        free[number], taken[number] = False, True
        held[:] += talks.rows[number]

    def overfills(numbers: np.ndarray) -> np.ndarray:
        rows = talks.rows[numbers]
        return np.asarray(np.any((held + rows > most) & (rows > 0), axis=-1))

    order = np.argsort(nearness)
    for number in order[(free & ~swells & talks.usable.any(axis=1) & (nearness < quota.share))[order]]:
        if not overfills(number):
            take(number)
    # Every corpus gets a lecture. The widest chooses first, because its lecture serves all the others.
    for corpus in reversed(range(len(talks.corpora))):
        usable, enough = talks.usable[:, corpus], np.count_nonzero(talks.rows[:, corpus]) >= FEWEST_LECTURES
        choice = order[(free & usable & ~swells)[order]]
        if enough and len(choice) and not (usable & taken).any():
            take(choice[np.argmin(overfills(choice))])
    return chosen


def nearest_candidates(batches: Iterable[pl.DataFrame], remembered: pl.Series, most_rows: int) -> pl.DataFrame:
    """Keep only as many as could be chosen, so that memory does not grow with the corpus."""
    nearest = CANDIDATES.to_frame()
    for batch in batches:
        fresh = batch.filter(~pl.col("first_key").is_in(remembered.implode()))
        nearest = pl.concat([nearest, fresh]).unique().sort("nearness", "row_key", "corpus", "people")
        nearest = nearest.filter(pl.int_range(pl.len()).over("corpus", "split", "people") < 2 * most_rows)
    return nearest


def choose_keys(
    candidates: pl.DataFrame, people_only: Collection[str], quotas: Mapping[str, Quota], sizes: Sizes
) -> pl.DataFrame:
    """The `first_key` and `split` of the bitext rows to hold out. The candidates come with the nearest first."""
    chosen = [candidates.clear().select("first_key", "split")]
    usable = candidates.filter(pl.col("people") | ~pl.col("corpus").is_in(list(people_only)))
    for (corpus, split), own in usable.group_by("corpus", "split"):
        cells = own.group_by("first_key", "split", maintain_order=True).agg(rows=pl.col("row_key").n_unique())
        cells = cells.filter(pl.col("rows") <= MOST_ROWS_OF_A_CELL)
        room = quotas[split].most_rows - sizes[corpus, split]
        chosen.append(cells.filter(pl.col("rows").cum_sum().cast(pl.Int64) <= room).drop("rows"))
    return pl.concat(chosen).unique().sort("first_key")
