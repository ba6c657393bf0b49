"""A cell with its source, its neighbours and its place in the lecture, read from a dataset's shards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from pipelines.review.directions import ReviewDirection
from pipelines.review.queues import Entry
from pipelines.web.places import clock, link
from schemas import columns
from schemas.edits import CellKey
from transforms.storage.dataset import ShardFile
from transforms.storage.lookup import rows_around, select

NEIGHBOURS = 2
# A lecture's row may hold several sentences, and positions count sentences.
NEIGHBOUR_POSITIONS = 8
_ROW = ("id", "corpus", "document", "position", "title", "url", "start", "score", "reason", "detail")


@dataclass(frozen=True)
class ReviewCell:
    id: str
    language: str
    source_language: str
    source: str
    text: str
    # The text before any edit.
    before: str
    origin: str | None
    score: float | None
    # Why the pair was rejected, if it was.
    reason: str | None
    detail: str | None
    document: str
    position: int
    # The lecture and the moment, in words.
    place: str
    link: str | None
    previous: list[str]
    following: list[str]

    @property
    def key(self) -> CellKey:
        return self.id, self.language


def read_unedited(shard: ShardFile, direction: ReviewDirection, ids: list[str]) -> dict[CellKey, str]:
    texts = [columns.before_edit(direction.language), direction.language]
    chosen = pl.col("id").is_in(ids) & (pl.col("corpus") == direction.corpus)
    lines = select(shard, ["id", "corpus", *texts], lambda rows: rows.filter(chosen))
    lines = lines.select("id", pl.coalesce(*texts, pl.lit("")))
    return {(row_id, direction.language): text for row_id, text in lines.iter_rows()}


def read_cells(direction: ReviewDirection, wanted: Sequence[Entry]) -> dict[str, ReviewCell]:
    source, code = direction.source, direction.language
    names = [*_ROW, source, code, columns.origin(code), columns.before_edit(code)]
    places = [entry.place for entry in wanted]
    rows = rows_around(direction.shards, places, NEIGHBOUR_POSITIONS, names, direction.corpus)
    rows = rows.filter(pl.col(source) != "").sort("document", "position", "id")

    def neighbours(steps: range) -> pl.Expr:
        def at(step: int) -> pl.Expr:
            near = (pl.col("position").shift(step) - pl.col("position")).abs() <= NEIGHBOUR_POSITIONS
            return pl.when(near, pl.col("document").shift(step) == pl.col("document")).then(pl.col(source).shift(step))

        return pl.concat_list(map(at, steps)).list.drop_nulls()

    text = pl.col(code).fill_null("")
    rows = rows.select(
        *_ROW,
        source=source,
        text=text,
        before=pl.coalesce(columns.before_edit(code), text),
        origin=columns.origin(code),
        previous=neighbours(range(NEIGHBOURS, 0, -1)),
        following=neighbours(range(-1, -NEIGHBOURS - 1, -1)),
    )
    rows = rows.filter(pl.col("id").is_in([entry.id for entry in wanted]))
    return {line["id"]: _cell(line, direction) for line in rows.iter_rows(named=True)}


def _cell(line: dict[str, Any], direction: ReviewDirection) -> ReviewCell:
    moment = f"position {line['position']}" if line["start"] is None else clock(line["start"])
    return ReviewCell(
        **{name: line[name] for name in ReviewCell.__annotations__ if name in line},
        language=direction.language,
        source_language=direction.source,
        place=f"{line['title'] or line['document']}, {moment}",
        link=link(line),
    )
