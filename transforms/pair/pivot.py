"""Join bitexts of different language pairs on the language that they share, deciding on keys alone.

The n-th English-Hindi row with some English sentence takes in the n-th English-Bengali row with it. So no row is
multiplied, every corpus but the new ones keeps its count, and rows without a partner stay as they were.
"""

import polars as pl

from schemas.part import cell_columns
from schemas.row import SPLITS
from transforms.arrays.hashing import combine, hash_texts
from transforms.text.words import duplicate_keys

# A joined row is under the terms of both its sources.
SHARED = ("source", "licence")
_MOVED = ".moved"


def pivot_keys(rows: pl.DataFrame, languages: tuple[str, ...]) -> pl.DataFrame:
    """The rows of bitexts that have the first language and some, but not all, of the others, one bit of `has` each."""
    first, *others = languages
    has = pl.sum_horizontal(pl.col(code).is_not_null().cast(pl.UInt64) * (1 << bit) for bit, code in enumerate(others))
    filled = pl.all_horizontal((pl.col(code) != "").fill_null(code != first) for code in languages)
    chosen = rows.select("lecture", "given", *languages).with_row_index("row").with_columns(has=has)
    chosen = chosen.filter(
        ~pl.col("lecture"), ~pl.col("given"), filled, pl.col("has").is_between(1, (1 << len(others)) - 2)
    )
    # The duplicate key ignores punctuation, but a question is not its answer and `x < y` is not `x > y`.
    marks = chosen[first].str.replace_all(r"[^?\p{Sm}\p{Sc}*/^%]+", "").cast(pl.Binary)
    return chosen.select("row", "has", key=combine(duplicate_keys(chosen[first]), hash_texts(marks)))


def match_rows(keys: pl.DataFrame) -> pl.DataFrame:
    """Take keys in the order of the input, each with its `part`. Return the rows that move, and where to."""
    keys = keys.filter(pl.col("key").is_duplicated()).with_columns(turn=pl.int_range(pl.len()).over("key", "has"))
    staying, moves = keys.clear(), [keys.clear().select("part", "row", to_part="part", to_row="row")]
    for has in keys["has"].unique().sort():
        coming = keys.filter(has=has)
        lacking = staying.filter(pl.col("has") & has == 0)
        met = coming.join(lacking, on=["key", "turn"], suffix="_to", maintain_order="left")
        moves.append(met.select("part", "row", to_part="part_to", to_row="row_to"))
        grown = met.select("key", "turn", has=pl.col("has") | pl.col("has_to"))
        alone = coming.join(staying, on=["key", "turn"], how="anti", maintain_order="left")
        staying = pl.concat([staying.update(grown, on=["key", "turn"]), alone])
    return pl.concat(moves)


def moving_columns(languages: tuple[str, ...]) -> list[str]:
    """What a row that moves takes with it."""
    return [*_cells(languages), *SHARED, "split"]


def join_cells(rows: pl.DataFrame, moved: pl.DataFrame, languages: tuple[str, ...]) -> pl.DataFrame:
    """Give each row the cells that name it as `to_row`. It keeps its own id, document and position."""
    # With four languages two rows can join one; each round gives it one.
    moved = moved.with_columns(turn=pl.int_range(pl.len()).over("to_row"))
    for _, turn in moved.group_by("turn", maintain_order=True):
        both = rows.with_row_index("to_row").join(turn, on="to_row", how="left", suffix=_MOVED, maintain_order="left")
        rows = both.with_columns(
            *(pl.coalesce(name, name + _MOVED) for name in _cells(languages)),
            *(_both(name) for name in SHARED),
            # What an earlier build held out stays held out.
            split=pl.coalesce(
                pl.when((pl.col("split") == split) | (pl.col("split" + _MOVED) == split)).then(pl.lit(split))
                for split in reversed(SPLITS)
            ),
            # It was the score of another pair.
            score=pl.when(pl.col("turn").is_null()).then("score"),
        ).select(rows.columns)
    return rows


def _cells(languages: tuple[str, ...]) -> list[str]:
    return [name for code in languages[1:] for name in cell_columns(code)]


def _both(name: str) -> pl.Expr:
    own, other = pl.col(name), pl.col(name + _MOVED)
    return (
        pl.when(own != other)
        .then(pl.concat_str(own, other, separator=" + "))
        .otherwise(pl.coalesce(own, other))
        .alias(name)
    )
