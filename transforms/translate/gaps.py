"""Which cells of a part a translator should fill, from what, and which are not worth paying for."""

from collections.abc import Sequence

import polars as pl

from schemas.corpora import Corpora
from schemas.part import serves
from transforms.arrays.hashing import Hashes
from transforms.arrays.row_ids import format_ids
from transforms.filters.base import Filter
from transforms.filters.cells import Cells
from transforms.filters.checks import Check, checks
from transforms.filters.scores import measure
from transforms.splits.deduplicate import merit
from transforms.splits.exclusion import excluded
from transforms.text.terms import Glossary, find_terms
from transforms.text.words import duplicate_keys
from transforms.translate.desk import store_key

# A cell to fill. One with no target is a cell of the user's own dev or test set, which nothing else may repeat.
GAP = pl.Schema(
    {
        "row": pl.UInt32,
        "id": pl.UInt64,
        "source": pl.String,
        "target": pl.String,
        "text": pl.String,
        "store_key": pl.UInt64,
        "merit": pl.UInt32,
        # Whether it is a back-translation: the row has one cell, which is not English.
        "back": pl.Boolean,
        "reason": pl.String,
        "detail": pl.String,
    }
)
FILLING = pl.Schema(
    {"row": pl.UInt32} | dict.fromkeys(("target", "translation", "translator", "reason", "detail"), pl.String)
)


def is_missing(code: str, corpora: Corpora) -> pl.Expr:
    """A lecture's sentence that found no match in people's track is not missing, and the user's own sets stay whole."""
    blank = (pl.col(code) == "") & pl.col(f"{code}_reason").is_null()
    wanted = pl.any_horizontal(False, *(serves(members) for members in corpora.values() if code in members))
    return (pl.col(code).is_null() | blank) & ~pl.col("given") & wanted


def find_gaps(
    rows: pl.DataFrame,
    languages: tuple[str, ...],
    corpora: Corpora,
    directions: Sequence[tuple[str, str]],
    test_keys: Hashes,
    glossary: Glossary,
    filters: Sequence[Filter],
) -> pl.DataFrame:
    """A cell is made from the row's first cell with text that the translator reads, if that passes the filters."""
    rows = rows.with_row_index("row").with_columns(back=pl.sum_horizontal(pl.col(languages) != "") == 1)
    wanted = [pl.DataFrame(schema={"row": pl.UInt32, "source": pl.String, "target": pl.String})]
    for target in languages:
        if sources := [code for code in languages if (code, target) in directions]:
            source = pl.coalesce(
                *(pl.when(pl.col(code) != "").then(pl.lit(code)) for code in sources),
                *(pl.when(pl.col(code).is_not_null()).then(pl.lit(code)) for code in sources),
            )
            wanted.append(rows.filter(is_missing(target, corpora)).select("row", source=source, target=pl.lit(target)))
        own = rows.filter("given", pl.col(target) != "")
        wanted.append(own.select("row", source=pl.lit(target), target=pl.lit(None, pl.String)))
    found = [GAP.to_frame()]
    for (code,), gaps in pl.concat(wanted).drop_nulls("source").group_by("source", maintain_order=True):
        cells = _judge(rows[gaps["row"].unique()], code, test_keys, filters)
        keys = [store_key(text, find_terms(text, code, code, glossary)) for text in cells["text"]]
        cells = cells.with_columns(store_key=pl.Series(keys, dtype=pl.UInt64))
        found.append(gaps.join(cells, on="row", maintain_order="left").select(*GAP).cast(GAP))
    return pl.concat(found)


def _judge(rows: pl.DataFrame, code: str, test_keys: Hashes, filters: Sequence[Filter]) -> pl.DataFrame:
    rows = rows.hstack(measure([Cells(code, rows[code])], {}, filters))
    tests = list(checks((code,), filters))
    if len(test_keys):
        in_test_set = pl.Series(excluded(rows[code], rows[f"{code}.key"].to_numpy(), code, test_keys))
        tests.append(Check(pl.lit("excluded"), pl.lit(in_test_set), pl.lit(f"{code}: in a test set")))
    return rows.select(
        "row",
        "id",
        back=pl.col("back") & (code != "en"),
        text=code,
        merit=merit(code),
        reason=pl.coalesce(pl.when(test.fails).then(test.reason) for test in tests),
        detail=pl.coalesce(pl.when(test.fails).then(test.detail) for test in tests),
    )


def reject_copies(gaps: pl.DataFrame, *, duplicates: bool) -> pl.DataFrame:
    """Take gaps in the order of the input, and reject those that the later steps would.

    An exact repeat stays: it costs nothing, and its split decides later which copy is kept.
    """
    gaps = gaps.with_columns(format_ids(gaps["id"]), key=duplicate_keys(gaps["text"]))
    own, usable = pl.col("target").is_null(), pl.col("reason").is_null()
    held = gaps.filter(own).group_by("source", "key").agg(held=pl.col("id").first())
    ranked = gaps.filter(~own, usable).sort("merit", descending=True, maintain_order=True)
    best = ranked.group_by("source", "target", "key").agg(best=pl.col("text").first(), winner=pl.col("id").first())
    gaps = gaps.filter(~own).join(held, on=["source", "key"], how="left", maintain_order="left")
    gaps = gaps.join(best, on=["source", "target", "key"], how="left", maintain_order="left")
    leaks, repeats = usable & pl.col("held").is_not_null(), usable & (pl.col("text") != pl.col("best")) & duplicates
    return gaps.with_columns(
        reason=pl.when(leaks).then(pl.lit("leak")).when(repeats).then(pl.lit("duplicate")).otherwise("reason"),
        detail=pl.when(leaks)
        .then(pl.format("{}: also in dev or test, in row {}", "source", "held"))
        .when(repeats)
        .then(pl.format("a copy of row {}", "winner"))
        .otherwise("detail"),
    ).drop("id", "merit", "key", "held", "best", "winner")


def fill(rows: pl.DataFrame, fillings: pl.DataFrame) -> pl.DataFrame:
    """A cell with no translation becomes empty, so that its row is counted, with its reason, in every corpus."""
    for (code,), cells in fillings.group_by("target"):
        cells = cells.sort("row").with_columns(pl.col("translation").fill_null(""))
        made = pl.col("translation") != ""
        columns = {
            code: pl.col("translation"),
            f"{code}_origin": pl.when(made).then(pl.lit("machine")),
            f"{code}_translator": pl.when(made).then("translator"),
            f"{code}_reason": pl.col("reason"),
            f"{code}_detail": pl.col("detail"),
        }
        rows = rows.with_columns(rows[new.name].clone().scatter(cells["row"], new) for new in cells.select(**columns))
    return rows
