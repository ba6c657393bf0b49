"""Join the alignments of a lecture's tracks with its leading track into wide rows."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from transforms.align.band import Indexes


def place_sentences(leading: int, others: list[tuple[int, Indexes | None]]) -> list[Indexes]:
    """Number each track's sentences by their row. Rows are in the order of these numbers.

    It takes the number of sentences in the leading track, and each other track's number and beads.
    """
    # A row can end only where no bead of any language is cut.
    joined = np.zeros(leading, np.int64)
    for _, beads in others:
        if beads is not None:
            joined += _coverage(beads[:, 0] + 1, beads[:, 1], leading)
    groups = np.cumsum(joined == 0)
    # Between two groups lies room for the sentences that have no match, each in a row of its own.
    room = 1 + sum(count for count, _ in others)
    placed, taken = [groups * room], 1
    for count, beads in others:
        rows, matched = np.zeros(count, np.int64), np.zeros(count, np.bool_)
        if beads is not None:
            # A cell must translate its whole row, or stay out of it.
            partial = groups[_coverage(beads[:, 0], beads[:, 1], leading) == 0]
            whole = beads[~np.isin(groups[beads[:, 0]], partial)]
            matched = _coverage(whole[:, 2], whole[:, 3], count) > 0
            rows[matched] = np.repeat(groups[whole[:, 0]], whole[:, 3] - whole[:, 2]) * room
        placed.append(np.where(matched, rows, np.maximum.accumulate(rows) + taken + np.arange(count)))
        taken += count
    return placed


def _coverage(starts: Indexes, stops: Indexes, size: int) -> NDArray[np.int64]:
    return np.cumsum(np.bincount(starts, minlength=size + 1) - np.bincount(stops, minlength=size + 1))[:size]


def wide_rows(sentences: pl.DataFrame, lectures: pl.DataFrame, languages: tuple[str, ...]) -> pl.DataFrame:
    """Join sentences into rows.

    `sentences` has `document`, `row`, `language`, `position`, `text`, `start` and `end`, with each lecture's leading
    track first. `lectures` has `document`, and for each language the reason for a missing cell, or null where the
    lecture lacks that language.
    """
    cells = sentences.group_by("document", "row", "language", maintain_order=True).agg(
        pl.col("text"), pl.col("position", "start").first(), pl.col("end").last()
    )
    rows = cells.group_by("document", "row", maintain_order=True).agg(pl.col("position", "start", "end").first())
    for language in languages:
        column = cells.filter(pl.col("language") == language).select(
            "document", "row", pl.col("text").list.join(" ").alias(language)
        )
        rows = rows.join(column, on=["document", "row"], how="left")
    rows = rows.join(lectures, on="document", suffix="_missing").sort("document", "row")
    for language in languages:
        missing = pl.col(f"{language}_missing")
        foreign, absent = missing == "other-lecture", pl.col(language).is_null() & missing.is_not_null()
        detail = pl.when(foreign).then(pl.lit(f"{language}: another lecture's track"))
        rows = rows.with_columns(
            pl.when(missing.is_not_null()).then(pl.col(language).fill_null("")).alias(language),
            pl.when(foreign | absent).then(missing).alias(f"{language}_reason"),
            detail.when(absent).then(pl.lit(f"{language}: no matching sentence")).alias(f"{language}_detail"),
        )
    return rows.drop("row", *(f"{language}_missing" for language in languages))
