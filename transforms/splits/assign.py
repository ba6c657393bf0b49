"""Give each row a split: a lecture by a hash of its name, and a bitext row by a hash of its first cell."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from schemas.corpora import Corpora
from schemas.part import by_people, counts_in
from schemas.settings import Settings
from transforms.arrays.hashing import fractions, hash_texts

FEWEST_LECTURES = 5
# People's text can fill dev and test when there are this many lectures or bitext rows of it.
FEWEST_HUMAN_LECTURES, FEWEST_HUMAN_ROWS = 2, 100
# A lecture that was post-edited in part counts as people's from this many rows on.
HUMAN_LECTURE_ROWS = 20


@dataclass(frozen=True)
class SplitPlan:
    # The lectures that are not in train.
    held_out: dict[str, str]
    # The corpora whose dev and test sets take no machine-made row.
    people_only: tuple[str, ...]


def census(rows: pl.DataFrame, corpora: Corpora) -> pl.DataFrame:
    """For each lecture, and under a null name for the bitexts, its rows and its people's rows in each corpus."""
    counts: dict[str, pl.Expr] = {}
    for corpus, members in corpora.items():
        filled = pl.all_horizontal(pl.col(language) != "" for language in members).fill_null(False)
        counts |= {corpus: filled.sum(), f"{corpus}.people": (filled & by_people(members)).sum()}
    undecided = rows.lazy().filter(pl.col("split").is_null())
    return undecided.group_by(name=pl.when("lecture").then("document"), maintain_order=True).agg(**counts).collect()


def plan_splits(counts: pl.DataFrame, talks: list[list[str]], settings: Settings) -> SplitPlan:
    """`counts` is the census of every part. A talk is the names of lectures that must stay together."""
    counts = counts.group_by("name").sum()
    lectures = {row["name"]: row for row in counts.drop_nulls("name").iter_rows(named=True)}
    talks = [known for talk in talks if (known := [name for name in talk if name in lectures])]
    names = list(settings.corpora)
    present, human = (np.zeros((len(talks), len(names)), np.bool_) for _ in range(2))
    for number, talk in enumerate(talks):
        for row in map(lectures.__getitem__, talk):
            present[number] |= [row[corpus] > 0 for corpus in names]
            human[number] |= [row[f"{c}.people"] >= min(max(row[c] / 2, 1), HUMAN_LECTURE_ROWS) for c in names]

    bitexts = counts.filter(pl.col("name").is_null())
    people = np.array([bitexts[f"{corpus}.people"].sum() >= FEWEST_HUMAN_ROWS for corpus in names])
    people |= (human.sum(axis=0) >= FEWEST_HUMAN_LECTURES) & (len(talks) >= FEWEST_LECTURES)
    usable = np.where(people, human, present)

    splits = np.full(len(talks), "train", object)
    if len(talks) >= FEWEST_LECTURES:
        places = [fractions(hash_texts(name.encode() for name in talk)) for talk in talks]
        # Test takes the low end of the hashes and dev the high end, so neither moves when the other's share does.
        nearness = {"test": np.array([min(p) for p in places]), "dev": np.array([1 - max(p) for p in places])}
        for split, share in _shares(settings).items():
            splits[(splits == "train") & usable.any(axis=1) & (nearness[split] < share)] = split
            # The widest corpus chooses first, because its lecture serves all the others.
            for corpus in reversed(range(len(names))) if share else ():
                enough = present[:, corpus].sum() >= FEWEST_LECTURES
                free = np.flatnonzero(usable[:, corpus] & (splits == "train"))
                if enough and len(free) and not (usable[:, corpus] & (splits == split)).any():
                    splits[free[np.argmin(nearness[split][free])]] = split
    held_out = {name: split for talk, split in zip(talks, splits, strict=True) if split != "train" for name in talk}
    return SplitPlan(held_out, tuple(corpus for corpus, only in zip(names, people, strict=True) if only))


def assign_splits(rows: pl.DataFrame, plan: SplitPlan, settings: Settings) -> pl.Series:
    """The rows must have their duplicate keys, as `LANGUAGE.key`."""
    keys = rows.select(
        pl.coalesce(*(pl.when(pl.col(code) != "").then(f"{code}.key") for code in settings.languages), 0)
    )
    place = pl.lit(pl.Series(fractions(keys.to_series().cast(pl.UInt64).to_numpy())))
    shares = _shares(settings)
    usable = pl.any_horizontal(
        counts_in(members) & (by_people(members) if corpus in plan.people_only else True)
        for corpus, members in settings.corpora.items()
    )
    chosen = (
        pl.when("lecture")
        .then(pl.col("document").replace_strict(plan.held_out, default="train", return_dtype=pl.String))
        .when(usable & (place < shares["test"]))
        .then(pl.lit("test"))
        .when(usable & (1 - place < shares["dev"]))
        .then(pl.lit("dev"))
        .otherwise(pl.lit("train"))
    )
    return rows.select(pl.coalesce("split", chosen)).to_series()


def _shares(settings: Settings) -> dict[str, float]:
    """The user's own set takes the place of the hashed one."""
    return {"test": 0 if settings.test else settings.split.test, "dev": 0 if settings.dev else settings.split.dev}
