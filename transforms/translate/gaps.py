"""Which cells of a part a translator should fill, and from what."""

from collections.abc import Sequence

import polars as pl

from schemas import columns
from schemas.corpora import Corpora
from schemas.part import serves
from transforms.filters.base import Filter
from transforms.filters.cells import Cells
from transforms.filters.checks import Check, checks
from transforms.filters.scores import measure
from transforms.splits.sentences import SentenceIndex
from transforms.text.terms import Glossary, find_terms
from transforms.translate.attempts import store_key

# A cell to fill. One with no target is a cell of the user's own dev or test set, which nothing else may repeat.
GAP = pl.Schema(
    {
        "row": pl.UInt32(),
        "id": pl.UInt64(),
        "source": pl.String(),
        "target": pl.String(),
        "text": pl.String(),
        "store_key": pl.UInt64(),
        # The source cell's origin and the row's split, by which copies are ranked.
        "origin": pl.String(),
        "split": pl.String(),
        # For a translator that reads context.
        "title": pl.String(),
        "before": pl.List(pl.String),
        # Whether it is a back-translation: the row has one cell, which is not English.
        "back": pl.Boolean(),
        "reason": pl.String(),
        "detail": pl.String(),
    }
)
FILLING = pl.Schema(
    {"row": pl.UInt32} | dict.fromkeys(("target", "translation", "translator", "reason", "detail"), pl.String)
)


def is_missing(code: str, corpora: Corpora) -> pl.Expr:
    """A lecture's sentence that found no match in people's track is not missing, and the user's own sets stay whole."""
    blank = (pl.col(code) == "") & pl.col(columns.cell_reason(code)).is_null()
    wanted = pl.any_horizontal(False, *(serves(members) for members in corpora.values() if code in members))
    return (pl.col(code).is_null() | blank) & ~pl.col("given") & wanted


def find_gaps(
    rows: pl.DataFrame,
    languages: tuple[str, ...],
    corpora: Corpora,
    directions: Sequence[tuple[str, str]],
    test_sets: SentenceIndex | None,
    glossary: Glossary,
    filters: Sequence[Filter],
    context: int | None,
) -> pl.DataFrame:
    """A cell is made from the row's first cell with text that the translator reads, if that passes the filters.

    `context` is how many sentences before it the translator is shown; None if it reads no title either.
    """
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
        cells = _judge(rows[gaps["row"].unique()], code, test_sets, filters)
        keys = [store_key(text, find_terms(text, code, code, glossary)) for text in cells["text"]]
        cells = cells.with_columns(store_key=pl.Series(keys, dtype=pl.UInt64))
        cells = cells.join(_surroundings(rows, code, corpora, context), on="row", how="left")
        found.append(gaps.join(cells, on="row", maintain_order="left").select(*GAP).cast(GAP))
    return pl.concat(found)


def _surroundings(rows: pl.DataFrame, code: str, corpora: Corpora, context: int | None) -> pl.DataFrame:
    """The lines of a bitext have nothing to do with each other, so only a lecture's have sentences before them."""
    if context is None:
        return GAP.to_frame().select("row", "title", "before")
    earlier = (pl.when("lecture").then(pl.col(code).shift(back).over("document")) for back in range(context, 0, -1))
    before = pl.concat_list(pl.lit(None, pl.String), *earlier).list.drop_nulls()
    # Corpora may cut a lecture differently, and only the rows of one follow each other.
    in_order = (rows.filter(pl.col(code) != "", serves(members)) for members in corpora.values())
    found = pl.concat(some.with_columns(before=before).select("row", "title", "before") for some in in_order)
    return found.unique("row", keep="first")


def _judge(rows: pl.DataFrame, code: str, test_sets: SentenceIndex | None, filters: Sequence[Filter]) -> pl.DataFrame:
    cells = Cells(code, rows[code])
    rows = rows.hstack(measure([cells], {}, filters))
    tests = list(checks((code,), filters))
    if test_sets:
        in_test_set = pl.int_range(pl.len()).is_in(test_sets.find(cells.words).cells.implode())
        tests.append(Check(pl.lit("excluded"), in_test_set, pl.lit(f"{code}: in a test set")))
    return rows.select(
        "row",
        "id",
        "split",
        back=pl.col("back") & (code != "en"),
        text=code,
        origin=columns.origin(code),
        reason=pl.coalesce(pl.when(test.fails).then(test.reason) for test in tests),
        detail=pl.coalesce(pl.when(test.fails).then(test.detail) for test in tests),
    )


def fill(rows: pl.DataFrame, fillings: pl.DataFrame) -> pl.DataFrame:
    """A cell with no translation becomes empty, so that its row is counted, with its reason, in every corpus."""
    for (code,), cells in fillings.group_by("target"):
        cells = cells.sort("row").with_columns(pl.col("translation").fill_null(""))
        made = pl.col("translation") != ""
        filled = {
            code: pl.col("translation"),
            columns.origin(code): pl.when(made).then(pl.lit("machine")),
            columns.translator(code): pl.when(made).then("translator"),
            columns.cell_reason(code): pl.col("reason"),
            columns.cell_detail(code): pl.col("detail"),
        }
        rows = rows.with_columns(rows[new.name].clone().scatter(cells["row"], new) for new in cells.select(**filled))
    return rows
