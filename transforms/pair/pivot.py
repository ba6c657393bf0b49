"""Join bitexts of different language pairs on the language that they share, deciding on keys alone.

The n-th English-Hindi row with some English sentence takes in the n-th English-Bengali row with it. So no row is
multiplied, every corpus but the new ones keeps its count, and rows without a partner stay as they were.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.row import CELL_SUFFIXES, SPLITS
from transforms.arrays.hashing import combine, hash_texts
from transforms.text.words import duplicate_keys

# `has` is a bit for each of the row's other languages.
OFFER = np.dtype([("key", "<u8"), ("row", "<u4"), ("has", "<u4")])
JOIN = np.dtype([("row", "<u4"), ("host_part", "<u4"), ("host_row", "<u4")])
# A joined row is under the terms of both its sources.
SHARED = ("source", "licence")

Records = NDArray[np.void]


def offers(rows: pl.DataFrame, languages: tuple[str, ...]) -> Records:
    """The rows of bitexts that have the first language and some, but not all, of the others."""
    first, *others = languages
    has = pl.sum_horizontal(0, *(pl.col(code).is_not_null() * (1 << bit) for bit, code in enumerate(others)))
    filled = pl.all_horizontal((pl.col(code) != "").fill_null(code != first) for code in languages)
    chosen = rows.select("lecture", "given", *languages).with_row_index("row").with_columns(has=has)
    chosen = chosen.filter(
        ~pl.col("lecture"), ~pl.col("given"), filled, pl.col("has").is_between(1, (1 << len(others)) - 2)
    )
    # The duplicate key ignores punctuation, but a question is not its answer and `x < y` is not `x > y`.
    marks = chosen[first].str.replace_all(r"[^?\p{Sm}\p{Sc}*/^%]+", "").cast(pl.Binary)
    records = np.empty(len(chosen), OFFER)
    records["key"] = combine(duplicate_keys(chosen[first]), hash_texts(marks))
    records["row"], records["has"] = chosen["row"], chosen["has"]
    return records


def joins(records: Records, parts: NDArray[np.int32]) -> tuple[Records, NDArray[np.int32]]:
    """Take offers in the order of their parts and rows. Return a join for each row that moves, and that row's part."""
    offered = pl.DataFrame({name: records[name].copy() for name in ("key", "row", "has")}).with_columns(part=parts)
    offered = offered.filter(pl.col("key").is_duplicated()).with_columns(turn=pl.int_range(pl.len()).over("key", "has"))
    hosts, moved = offered.clear(), []
    for has in offered["has"].unique().sort():
        guests = offered.filter(has=has)
        free = hosts.filter(pl.col("has") & has == 0)
        moved.append(guests.join(free, on=["key", "turn"], suffix="_host", maintain_order="left"))
        taken = moved[-1].select("key", "turn", has=pl.col("has") | pl.col("has_host"))
        hosts = pl.concat([hosts.update(taken, on=["key", "turn"]), guests.join(hosts, on=["key", "turn"], how="anti")])
    if not moved:
        return np.empty(0, JOIN), np.empty(0, np.int32)
    pairs = pl.concat(moved)
    made = np.empty(len(pairs), JOIN)
    made["row"], made["host_part"], made["host_row"] = pairs["row"], pairs["part_host"], pairs["row_host"]
    return made, pairs["part"].to_numpy()


def guest_schema(languages: tuple[str, ...]) -> pl.Schema:
    """What a row that moves takes with it."""
    cells = [code + suffix for code in languages[1:] for suffix in (*CELL_SUFFIXES, "_reason", "_detail")]
    return pl.Schema({"host_row": pl.UInt32} | dict.fromkeys((*cells, *SHARED, "split"), pl.String))


def take_in(rows: pl.DataFrame, guests: pl.DataFrame, languages: tuple[str, ...]) -> pl.DataFrame:
    """Give each host its guests' cells. It keeps its own id, document and position."""
    _, *cells = (name for name in guest_schema(languages) if name not in (*SHARED, "split"))
    # With four languages a host can have two guests; each round gives it one.
    guests = guests.with_columns(turn=pl.int_range(pl.len()).over("host_row"))
    for _, turn in guests.group_by("turn", maintain_order=True):
        both = rows.with_row_index("host_row").join(
            turn, on="host_row", how="left", suffix=".guest", maintain_order="left"
        )
        rows = both.with_columns(
            *(pl.coalesce(name, f"{name}.guest") for name in cells),
            *(_both(name) for name in SHARED),
            # What an earlier build held out stays held out.
            split=pl.coalesce(
                pl.when((pl.col("split") == split) | (pl.col("split.guest") == split)).then(pl.lit(split))
                for split in reversed(SPLITS)
            ),
            # It was the score of another pair.
            score=pl.when(pl.col("turn").is_null()).then("score"),
        ).select(rows.columns)
    return rows


def _both(name: str) -> pl.Expr:
    own, other = pl.col(name), pl.col(f"{name}.guest")
    return (
        pl.when(own != other)
        .then(pl.concat_str(own, other, separator=" + "))
        .otherwise(pl.coalesce(own, other))
        .alias(name)
    )
