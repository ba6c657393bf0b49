"""What became of the rows of each source and each document, the worst first."""

import base64
import zlib
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from pipelines.report.excerpts import Example, Excerpts
from pipelines.report.summary import KEPT
from pipelines.report.totals import Totals, merge_counts

MAIN_REASONS = 3
# Rows added to those read, so that losing one row of one ranks below losing 315 of 395.
RANKING_ALLOWANCE = 20
# The page can search this many names, in this many lines over all corpora. Past that, the best ones are left out.
MOST_NAMES, MOST_LINES = 50_000, 750_000

Subject = Literal["source", "document"]


@dataclass(frozen=True)
class BreakdownLine:
    name: str | None
    about: str
    read: int
    kept: int
    # The main ones, with their rows.
    reasons: list[tuple[str, int]]
    examples: list[list[Example]]


@dataclass(frozen=True)
class Breakdown:
    # The worst, which are written out with examples.
    lines: list[BreakdownLine]
    count: int
    # For the page's script: `searchable` lines of 32-bit numbers, column by column and deflated.
    # The columns are the name's number, then the rows of each of `fates`.
    searchable: int
    fates: list[str]
    packed: str
    # The worst lectures, each with its number of rows.
    lectures: list[tuple[str, int]]


class Breakdowns:
    """By one subject, for every corpus. They share one list of names."""

    def __init__(self, totals: Totals, subject: Subject) -> None:
        self._totals = totals
        about = pl.concat_str(pl.col("title").min(), pl.col("source").min(), separator=" · ", ignore_nulls=True)
        named = totals.provenances.with_columns(name=subject)
        self._names = (
            named.group_by("name")
            .agg("provenance", about=about if subject == "document" else pl.lit(""))
            .sort("name")
            .with_row_index("number")
        )
        self._numbers = self._names.select("number", "provenance").explode("provenance")
        self._searchable = self._choose_searchable()

    def names(self) -> list[tuple[str | None, str]]:
        """Those that the page can search, each with what else is known of it."""
        return [(name, about) for name, about in self._names["name", "about"][self._searchable["number"]].iter_rows()]

    def of(self, corpus: str, most_lines: int, excerpts: Excerpts) -> Breakdown:
        counts = merge_counts(self._counts(corpus), "number", "fate").with_columns(pl.col("fate").cast(pl.String))
        ranked = _ranked(counts)
        listed = ranked.join(self._searchable, on="number", maintain_order="left")
        lost = counts.filter(pl.col("fate") != KEPT).sort("rows", "fate", descending=[True, False])
        lines = []
        for number, read, kept in listed["number", "read", "kept"].head(most_lines).iter_rows():
            main = lost.filter(number=number).head(MAIN_REASONS)
            examples = [excerpts.row(corpus, shard, row) for shard, row in main["shard", "row"].iter_rows()]
            name, about = self._names["name"][number], self._names["about"][number]
            lines.append(BreakdownLine(name, about, read, kept, list(main["fate", "rows"].iter_rows()), examples))
        fates = [KEPT, *lost["fate"].unique().sort()]
        named = ranked.select(self._names["name"].gather(ranked["number"]), "read")
        lectures = named.filter(pl.col("name").is_in(list(self._totals.lectures))).head(most_lines)
        return Breakdown(lines, len(ranked), len(listed), fates, _packed(listed, counts, fates), lectures.rows())

    def _counts(self, corpus: str) -> pl.DataFrame:
        return self._totals.corpora[corpus].counts().join(self._numbers, on="provenance", maintain_order="left")

    def _choose_searchable(self) -> pl.DataFrame:
        """Each name's `number`, and its `place` in the page's list."""
        chosen = self._names.select("number")
        if len(chosen) > MOST_NAMES or len(chosen) * len(self._totals.corpora) > MOST_LINES:
            lines = pl.concat(_ranked(self._counts(corpus)) for corpus in self._totals.corpora)
            worst = lines.group_by("number").agg(pl.col("loss").max(), pl.len())
            worst = worst.sort("loss", "number", descending=[True, False]).head(MOST_NAMES)
            chosen = worst.filter(pl.col("len").cum_sum() <= MOST_LINES).select("number").sort("number")
        return chosen.with_row_index("place")


def _ranked(counts: pl.DataFrame) -> pl.DataFrame:
    rows, read = pl.col("rows"), pl.col("read")
    lines = counts.group_by("number").agg(read=rows.sum(), kept=(rows * (pl.col("fate") == KEPT)).sum())
    lines = lines.with_columns(loss=(read - pl.col("kept")) / (read + RANKING_ALLOWANCE))
    return lines.sort("loss", "number", descending=[True, False])


def _packed(listed: pl.DataFrame, counts: pl.DataFrame, fates: list[str]) -> str:
    cells = counts.join(listed.select("number").with_row_index("line"), on="number")
    table = np.zeros((1 + len(fates), len(listed)), "<u4")
    table[0] = listed["place"].to_numpy()
    table[1 + cells["fate"].cast(pl.Enum(fates)).to_physical().to_numpy(), cells["line"].to_numpy()] = cells["rows"]
    return base64.b64encode(zlib.compress(table.tobytes(), 4)).decode()
