"""The order in which cells are offered. A queue reads a shard only once its turn may have come."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import polars as pl

from pipelines.output.advice import BEYOND_REPAIR
from pipelines.review.directions import ReviewDirection
from schemas import columns
from schemas.edits import CellKey, Queue
from transforms.storage.dataset import ShardFile
from transforms.storage.lookup import RowPlace, bounds, read_each, select

# Far above a sentence, and low enough that HTER stays quick.
MOST_LETTERS = 4000
# A rejection in review can be withdrawn, and then the cell waits again.
NEVER_OFFERED = tuple(reason for reason in BEYOND_REPAIR if reason != "reviewer")
# A shard gives this many cells at first, and four times as many each time that it is read again.
FIRST_CELLS = 64
# A new queue's first rows need only a few shards. One that is far advanced needs most, which are read side by side.
READ_SINGLY = 4
# Without scores the order depends on the text, so it is found for this many rows at a time.
UNSCORED_ROWS = 200_000


class Entry(NamedTuple):
    """A cell, without its text."""

    id: str
    direction: ReviewDirection
    place: RowPlace
    origin: str | None = None
    reason: str | None = None

    @property
    def key(self) -> CellKey:
        return self.id, self.direction.language


# A shard, and the directions that take cells from it.
Shards = dict[ShardFile, list[ReviewDirection]]
_ENTRY = ("id", "document", "position", "origin", "reason", "direction")


def entries(directions: Sequence[ReviewDirection], queue: Queue) -> Iterator[Entry]:
    shards: Shards = {}
    for direction in directions:
        for shard in direction.rejected if queue == "rejected" else direction.kept:
            shards.setdefault(shard, []).append(direction)
    if queue == "sample":
        # Ids are hashes, so any start of this order is a random sample, and the same one after a rebuild.
        yield from _merged(shards, pl.col("id"), partial(_least, "id"))
    elif queue == "need":
        yield from _merged(shards, pl.col("score"), partial(_least, "score"))
        # Where a corpus is too small for scores, odd lengths are the best sign of trouble.
        yield from _unscored(shards, pl.lit(True), -(pl.col("letters") / pl.col("source_letters")).log().abs())
    else:
        # The likeliest to be good come first, and cells that must be written from nothing last.
        yield from _merged(shards, -pl.col("score"), partial(_best_rejected, shards))
        for written in (pl.col("letters") > 0, pl.col("letters") == 0):
            yield from _unscored(shards, written, pl.lit(0))


def _least(column: str, shard: ShardFile) -> Any:
    return (bounds(shard, column) or [None])[0]


def _best_rejected(shards: Shards, shard: ShardFile) -> Any:
    """The footer's best score is usually a duplicate's."""
    if not bounds(shard, "score"):
        return None
    offered = pl.col("corpus").is_in([found.corpus for found in shards[shard]]) & ~pl.col("reason").is_in(NEVER_OFFERED)
    best = select(shard, ["corpus", "reason", "score"], lambda rows: rows.filter(offered).select(-pl.max("score")))
    return best.item()


def _merged(shards: Shards, rank: pl.Expr, least: Callable[[ShardFile], Any]) -> Iterator[Entry]:
    """By `rank`, of which `least` gives a lower bound for a shard, or None if no row there has one."""

    def read(shard: ShardFile, start: int = 0, count: int = FIRST_CELLS) -> pl.DataFrame:
        return _lowest(_read(shard, shards[shard]), rank, start, count)

    def ranked(shard: ShardFile) -> Iterator[tuple[Any, Entry | None]]:
        yield least_ranks[shard], None
        cells, start, count = next(first_cells), 0, FIRST_CELLS
        while True:
            ranks = cells["rank"].to_list()
            yield from ((ranks[place], entry) for place, entry in _entries(cells, shard, shards[shard]))
            if len(cells) < count:
                return
            start, count = start + count, 4 * count
            cells = read(shard, start, count)

    found = zip(shards, read_each(least, shards), strict=True)
    least_ranks = {shard: bound for shard, bound in found if bound is not None}
    # The merge reaches the shards in this order, so they can be read ahead of it.
    ordered = sorted(least_ranks, key=least_ranks.__getitem__)
    first_cells = chain(map(read, ordered[:READ_SINGLY]), read_each(read, ordered[READ_SINGLY:]))
    return (entry for _, entry in heapq.merge(*map(ranked, ordered), key=itemgetter(0)) if entry)


def _lowest(cells: pl.DataFrame, rank: pl.Expr, start: int, count: int) -> pl.DataFrame:
    ranks = cells.select(rank).to_series()
    # Finding the last rank first spares sorting the others.
    chosen = ranks <= ranks.bottom_k(start + count).max() if ranks.count() else ranks.is_not_null()
    contenders = cells.filter(chosen).select(*_ENTRY, rank=rank)
    # Passing through Arrow copies the strings out of the shard's pages, which can then be freed.
    return pl.DataFrame(contenders.sort("rank", "id", "direction").slice(start, count).to_arrow())


def _unscored(shards: Shards, chosen: pl.Expr, rank: pl.Expr) -> Iterator[Entry]:
    short = pl.max_horizontal("letters", "source_letters") <= MOST_LETTERS

    def read(shard: ShardFile) -> pl.DataFrame:
        cells = _read(shard, shards[shard], with_text=True)
        return cells.filter(pl.col("score").is_null(), pl.col("has_source"), short, chosen).select(*_ENTRY, rank=rank)

    for group in _groups(list(shards)):
        cells = pl.concat(read(shard).with_columns(shard=place) for place, shard in enumerate(group))
        cells = cells.sort("rank", "document", "position", maintain_order=True)
        for some in cells.iter_slices(4 * FIRST_CELLS):
            made: dict[int, Entry] = {}
            for (place,), of_shard in some.with_row_index("turn").group_by("shard"):
                shard = group[place]
                made |= {of_shard["turn"][at]: entry for at, entry in _entries(of_shard, shard, shards[shard])}
            yield from (made[turn] for turn in sorted(made))


def _groups(shards: list[ShardFile]) -> Iterator[list[ShardFile]]:
    group: list[ShardFile] = []
    for shard in shards:
        if group and sum(member.rows for member in group) + shard.rows > UNSCORED_ROWS:
            yield group
            group = []
        group.append(shard)
    yield from filter(None, [group])


def _read(shard: ShardFile, directions: list[ReviewDirection], *, with_text: bool = False) -> pl.DataFrame:
    """A shard's cells. `direction` is a place in `directions`."""

    def cells(rows: pl.LazyFrame, place: int, direction: ReviewDirection) -> pl.LazyFrame:
        if not shard.corpus:
            rows = rows.filter(~pl.col("reason").is_in(NEVER_OFFERED), corpus=direction.corpus)
        source, text = pl.col(direction.source), pl.col(direction.language).fill_null("")
        measures = {
            "letters": text.str.len_chars(),
            "source_letters": source.str.len_chars(),
            "has_source": source.str.contains(r"\w"),
        }
        about = {"origin": pl.col(columns.origin(direction.language)), "direction": pl.lit(place)}
        return rows.select("id", "document", "position", "score", "reason", **about, **(measures if with_text else {}))

    names = ["id", "document", "position", "score", "reason", "corpus"]
    for direction in directions:
        names += [columns.origin(direction.language), *([direction.source, direction.language] if with_text else [])]
    return select(
        shard,
        list(dict.fromkeys(names)),
        lambda rows: pl.concat(cells(rows, *found) for found in enumerate(directions)),
    )


def _entries(cells: pl.DataFrame, shard: ShardFile, directions: list[ReviewDirection]) -> Iterator[tuple[int, Entry]]:
    """Each with its place in `cells`. Those of documents that are reviewed in another direction are left out."""
    lines = cells.select(_ENTRY).rows()
    own = [
        direction.own_documents({line[1] for line in lines if line[-1] == place})
        for place, direction in enumerate(directions)
    ]
    for at, (row_id, document, position, origin, reason, place) in enumerate(lines):
        if document in own[place]:
            yield at, Entry(row_id, directions[place], RowPlace(document, position, shard), origin, reason)
