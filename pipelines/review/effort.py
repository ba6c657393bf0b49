"""The summary of an edits file: decisions, effort and ratings."""

from math import sqrt

import polars as pl
from pydantic import BaseModel

from schemas.edits import CELL_KEY, DECISIONS
from transforms.edits.history import in_force, latest, still_out
from transforms.text.segment import with_word_spaces

# Below this many ratings a normal interval would mislead.
FEWEST_FOR_INTERVAL = 20
_RATINGS = ("adequacy", "fluency")
_RATED = pl.any_horizontal(pl.col(_RATINGS).is_not_null())


class SummaryTable(BaseModel):
    title: str
    header: list[str]
    rows: list[list[str]]


def summary(history: pl.DataFrame) -> list[SummaryTable]:
    """Tables with no rows are left out."""
    lines = in_force(history)
    return [table for table in (_effort(lines), _ratings(lines), _at_vendors(history)) if table.rows]


def _effort(lines: pl.DataFrame) -> SummaryTable:
    visit = (*CELL_KEY, "reviewer")
    worked = lines.filter(pl.col("decision").is_in(DECISIONS) | _RATED | pl.col("seconds").is_not_null())
    # A second visit to a cell is part of what it cost.
    spent = worked.drop_nulls("seconds").group_by(visit).agg(pl.col("seconds", "keystrokes").sum())
    decided = latest(lines)
    # In a sample, a text that was read and left alone needed no edit.
    left_alone = (pl.col("queue") == "sample") & (pl.col("after") == pl.col("before"))
    undecided = worked.filter(decision="undecided").join(decided, on=visit, how="anti")
    undecided = undecided.sort(left_alone, maintain_order=True).unique(visit, keep="last")
    cells = pl.concat([decided, undecided.with_columns(word_edits=pl.when(left_alone).then(pl.lit(0, pl.Int64)))])
    cells = cells.drop("seconds", "keystrokes").join(spent, on=visit, how="left")

    rows = []
    for (language,), of_language in cells.sort("language", "reviewer").group_by("language", maintain_order=True):
        people = [(part["reviewer"][0], part) for part in of_language.partition_by("reviewer")]
        for reviewer, part in people + ([("all", of_language)] if len(people) > 1 else []):
            *counts, rated = (f"{(part['decision'] == decision).sum():,}" for decision in (*DECISIONS, "undecided"))
            figures = _hter(part), _mean(part["seconds"]), _mean(part["keystrokes"])
            rows.append([language, reviewer, *counts, *figures, rated])
    header = ["language", "reviewer", *DECISIONS, "HTER", "seconds a cell", "keys a cell", "only rated"]
    return SummaryTable(title="Decisions and effort", header=header, rows=rows)


def _hter(cells: pl.DataFrame) -> str:
    """A cell that was written from nothing says nothing about the machine."""
    # Decisions come first, so a correction outweighs a colleague's leaving the cell alone.
    checked = cells.sort(pl.col("decision") == "undecided").unique(CELL_KEY, keep="first")
    checked = checked.filter(pl.col("word_edits").is_not_null(), pl.col("before") != "")
    words = sum(len(with_word_spaces(text).split()) for text in checked["after"])
    return f"{100 * checked['word_edits'].sum() / words:.1f}" if words else "-"


def _mean(values: pl.Series) -> str:
    known = values.drop_nulls().to_numpy()
    return f"{known.mean():.1f}" if len(known) else "-"


def _ratings(lines: pl.DataFrame) -> SummaryTable:
    rated = lines.filter(_RATED).with_columns(sample=pl.col("queue") == "sample")
    rated = rated.unique([*CELL_KEY, "sample", "reviewer"], keep="last")
    # Several people's ratings of one cell are one draw from the corpus.
    cells = rated.group_by(*CELL_KEY, "sample").agg(pl.col(_RATINGS).mean())
    rows = []
    for part in cells.sort("language", "sample", descending=[False, True]).partition_by("language", "sample"):
        fair = part["sample"][0]
        means = (_mean(part[name]) + (_interval(part[name]) if fair else "") for name in _RATINGS)
        rows.append([part["language"][0], "random sample" if fair else "other rows", f"{len(part):,}", *means])
    header = ["language", "rows", "rated", *_RATINGS]
    return SummaryTable(title="Ratings from 1 to 5, with 95% intervals", header=header, rows=rows)


def _interval(ratings: pl.Series) -> str:
    known = ratings.drop_nulls().to_numpy()
    return f" ± {1.96 * known.std(ddof=1) / sqrt(len(known)):.2f}" if len(known) >= FEWEST_FOR_INTERVAL else ""


def _at_vendors(history: pl.DataFrame) -> SummaryTable:
    out = still_out(history).group_by("language", "reviewer").len()
    rows = [[language, vendor, f"{count:,}"] for language, vendor, count in sorted(out.iter_rows())]
    return SummaryTable(title="Sent out and not yet back", header=["language", "reviewer", "cells"], rows=rows)
