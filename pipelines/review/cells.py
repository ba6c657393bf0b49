"""The cells of a dataset that can be reviewed, and the order in which they are offered."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import polars as pl

from pipelines.output.advice import BEYOND_REPAIR
from pipelines.output.published import Published, clock, link
from schemas.edits import Queue
from schemas.errors import UserError

NEIGHBOURS = 2
# Far above a sentence, and low enough that HTER stays quick.
MOST_LETTERS = 4000


@dataclass(frozen=True)
class Cell:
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
    place: str
    link: str | None
    previous: list[str]
    following: list[str]


class Cells:
    """A cell is judged against its row's first language, and shares that pair's score and fate."""

    def __init__(self, dataset: Published, languages: tuple[str, ...] = ()) -> None:
        if len(dataset.languages) < 2:
            raise UserError(f"{dataset.folder} has one language, so there is no translation to review")
        if unknown := set(languages) - set(dataset.languages[1:]):
            raise UserError(f"cannot review {min(unknown)}: choose from {', '.join(dataset.languages[1:])}")
        self.languages = languages or dataset.languages[1:]
        cells = pl.concat(_pairs(dataset)).filter(pl.col("source") != "")
        self._cells = cells.sort("document", "position", "id", maintain_order=True).with_columns(
            row=pl.col("id").rle_id()
        )
        starts = self._cells["row"].is_first_distinct()
        self._rows = self._cells.select("id", "document", "source").with_row_index("start").filter(starts)
        self.queue = cache(self._queue)

    def _queue(self, name: Queue) -> pl.DataFrame:
        """The cells in the order of review. A row's cells come together, at the turn of the first."""
        cells = self._cells.filter(
            pl.col("language").is_in(self.languages),
            pl.max_horizontal(pl.col("source", "text").str.len_chars()) <= MOST_LETTERS,
        )
        kept = cells.filter(pl.col("reason").is_null())
        if name == "sample":
            # Ids are hashes, so any start of this order is a random sample, and the same one after a rebuild.
            ordered = kept.sort("id", maintain_order=True)
        elif name == "need":
            # Where a corpus is too small for scores, odd lengths are the best sign of trouble.
            oddness = (pl.col("text").str.len_chars() / pl.col("source").str.len_chars()).log().abs()
            unreviewed = kept.filter(pl.col("origin").ne_missing("post-edited"))
            ordered = unreviewed.sort("score", -oddness, nulls_last=True, maintain_order=True)
        else:
            # The likeliest to be good come first, and cells that must be written from nothing last.
            mendable = cells.filter(~pl.col("reason").is_in(BEYOND_REPAIR), pl.col("source").str.contains(r"\w"))
            ordered = mendable.sort(pl.col("text") == "", -pl.col("score"), nulls_last=True, maintain_order=True)
        ordered = ordered.with_row_index("turn").sort(pl.col("turn").min().over("row"), maintain_order=True)
        return ordered.select("row", "id", "language", "before", "origin")

    def find(self, row_id: str) -> int:
        if (row := self._rows["id"].index_of(row_id)) is None:
            raise UserError(f"no row has the id {row_id}")
        return row

    def of_row(self, row: int) -> list[Cell]:
        start = self._rows["start"][row]
        end = self._rows["start"][row + 1] if row + 1 < len(self._rows) else None
        lines = self._cells[start:end].to_dicts()
        first = max(row - NEIGHBOURS, 0)
        near = self._rows[first : row + NEIGHBOURS + 1].rows()
        texts = [source if document == lines[0]["document"] else None for *_, document, source in near]
        return [
            Cell(
                **{name: line[name] for name in Cell.__annotations__ if name in line},
                place=", ".join([line["title"] or line["document"], _moment(line["start"], line["position"])]),
                link=link(line),
                previous=list(filter(None, texts[: row - first])),
                following=list(filter(None, texts[row - first + 1 :])),
            )
            for line in lines
            if line["language"] in self.languages and max(len(line["source"]), len(line["text"])) <= MOST_LETTERS
        ]


def _moment(start: float | None, position: int) -> str:
    return f"position {position}" if start is None else clock(start)


def _pairs(dataset: Published) -> Iterator[pl.DataFrame]:
    lines = dataset.fates()
    for source, target in combinations(dataset.languages, 2):
        pair = lines.filter(corpus=f"{source}-{target}")
        if earlier := [f"{code}-{target}" for code in dataset.languages[: dataset.languages.index(source)]]:
            pair = pair.join(lines.filter(pl.col("corpus").is_in(earlier)), on="id", how="anti")
        yield pair.select(
            *("id", "document", "position", "title", "url", "start", "score", "reason", "detail"),
            source_language=pl.lit(source),
            language=pl.lit(target),
            source=source,
            text=target,
            before=pl.coalesce(f"{target}_before_edit", target),
            origin=f"{target}_origin",
        )
