"""Duplicates and leaks, decided on keys alone.

Every kept row makes claims: on the key of its cells together in each corpus, and on the key of each cell. Of the
claims on one key, the best wins, and ties go to the earliest row, so the order of the work cannot matter.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.corpora import Corpora
from schemas.languages import get_language
from schemas.row import ORIGINS, SPLITS
from transforms.arrays.hashing import combine
from transforms.arrays.row_ids import format_ids

# `slot` numbers the corpora and then the languages. A greater `rank` is a better copy.
CLAIM = np.dtype([("key", "<u8"), ("id", "<u8"), ("rank", "<u4"), ("row", "<u4"), ("slot", "<u2")])
LOSS = np.dtype([("winner", "<u8"), ("row", "<u4"), ("slot", "u1"), ("split", "u1")])

# The bits of a rank, from the most telling: the split, the user's own set, origins, tidiness, and the score.
_SPLIT, _GIVEN, _ORIGIN, _TIDY, _SCORE_STEPS = 30, 29, 22, 16, 100

Records = NDArray[np.void]


def claims(rows: pl.DataFrame, languages: tuple[str, ...], groups: Corpora, *, duplicates: bool) -> pl.DataFrame:
    """The rows are a part with its keys and verdicts."""
    split = pl.col("split").replace_strict(SPLITS, range(len(SPLITS)), return_dtype=pl.UInt32)
    standing = (
        rows.select(split * (1 << _SPLIT) + pl.col("given").cast(pl.UInt32) * (1 << _GIVEN)).to_series().to_numpy()
    )
    merits = {code: rows.select(merit(code)).to_series().to_numpy() for code in languages}
    keys = {code: rows[f"{code}.key"].to_numpy() for code in languages}
    used = {code: np.zeros(len(rows), np.bool_) for code in languages}
    made = []

    def claim(slot: int, chosen: NDArray[np.bool_], key: NDArray[np.uint64], rank: NDArray[np.integer]) -> None:
        records = np.empty(np.count_nonzero(chosen), CLAIM)
        records["key"], records["id"], records["rank"] = key[chosen], rows["id"].to_numpy()[chosen], rank[chosen]
        records["row"], records["slot"] = np.flatnonzero(chosen), slot
        made.append(records)

    for slot, (corpus, members) in enumerate(groups.items()):
        kept = rows[f"{corpus}.kept"].to_numpy()
        for code in members:
            used[code] |= kept
        if duplicates:
            # Copies whose scores are all but equal go by their order.
            score = (rows[f"{corpus}.score"].fill_null(0) * _SCORE_STEPS).cast(pl.UInt32).to_numpy()
            key = combine(np.full(len(rows), slot, np.uint64), *(keys[code] for code in members))
            claim(slot, kept, key, standing + sum(merits[code] for code in members) + score)
    for slot, code in enumerate(languages, len(groups)):
        claim(slot, used[code], keys[code], standing)
    return pl.DataFrame(np.concatenate(made))


def merit(code: str) -> pl.Expr:
    """Prefer people's text, and then the copy that is written as a sentence."""
    origin = pl.col(f"{code}_origin").replace_strict(ORIGINS, range(len(ORIGINS)), default=0, return_dtype=pl.UInt32)
    tidy = (
        pl.col(code).str.contains(r"^\P{Ll}").cast(pl.UInt32)
        + pl.col(code).str.contains(rf"\S[{get_language(code).sentence_marks}]$").cast(pl.UInt32)
    ).fill_null(0)
    return origin * (1 << _ORIGIN) + tidy * (1 << _TIDY)


def settle(records: pl.DataFrame, groups: Corpora) -> pl.DataFrame:
    rivals = records.filter(pl.col("key").is_duplicated()).sort(
        "key", "rank", descending=[False, True], maintain_order=True
    )
    rivals = rivals.with_columns(
        winner=pl.col("id").first().over("key"),
        split=pl.col("rank").first().over("key") // (1 << _SPLIT),
        leads=pl.col("key").is_first_distinct(),
    )
    outranked = pl.col("rank") // (1 << _SPLIT) < pl.col("split")
    repeated = (pl.col("slot") < len(groups)) & ~pl.col("leads") & (pl.col("rank") // (1 << _GIVEN) % 2 == 0)
    return rivals.filter(outranked | repeated).select("sender", "winner", "row", "slot", "split")


def apply_losses(
    verdicts: pl.DataFrame, lost: pl.DataFrame, languages: tuple[str, ...], groups: Corpora
) -> pl.DataFrame:
    """Reject the rows that lost a claim."""
    lost = lost.with_columns(format_ids(lost["winner"]), split=pl.Series(SPLITS).gather(lost["split"]))
    for slot, (corpus, members) in enumerate(groups.items()):
        cells = {len(groups) + languages.index(code): code for code in members}
        copied = pl.col("slot") == slot
        language = pl.col("slot").replace_strict(cells, default="", return_dtype=pl.String)
        here = lost.filter(pl.col("slot").is_in([slot, *cells]), verdicts[f"{corpus}.kept"].gather(lost["row"]))
        here = (
            here.sort("slot")
            .unique("row", keep="first")
            .select(
                "row",
                kept=False,
                reason=pl.when(copied).then(pl.lit("duplicate")).otherwise(pl.lit("leak")),
                detail=pl.when(copied)
                .then(pl.format("a copy of row {}", "winner"))
                .otherwise(pl.format("{}: also in {}, in row {}", language, "split", "winner")),
            )
        )
        if len(here):
            verdicts = verdicts.with_columns(
                verdicts[f"{corpus}.{name}"].clone().scatter(here["row"], here[name])
                for name in ("kept", "reason", "detail")
            )
    return verdicts
