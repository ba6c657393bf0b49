"""Put trimmed cells into their part."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from schemas import columns
from schemas.corpora import Corpora
from schemas.part import corpora_label, counts_in
from transforms.filters.adequacy.decide import CHANCE, COSINE, TRIMMED, USABLE
from transforms.filters.base import Filter
from transforms.filters.cells import Cells
from transforms.filters.scores import measure

TRIMMED_CELLS = pl.Schema(
    {"row": pl.UInt32, "corpus": pl.String, "code": pl.String, "text": pl.String, "chance": pl.Float64}
)


def with_trims(
    rows: pl.DataFrame,
    scores: pl.DataFrame,
    trims: pl.DataFrame,
    languages: tuple[str, ...],
    corpora: Corpora,
    filters: Sequence[Filter],
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The whole text stays in `LANGUAGE_before_edit`, by which a reviewer's edit also finds the cell."""
    rows, scores, trims = _with_own_rows(rows, scores, trims.sort("row", "corpus"), corpora)
    for (code,), found in trims.group_by("code"):
        before = columns.before_edit(code)
        whole = rows[found["row"]].select(pl.coalesce(before, code)).to_series()
        rows = _scatter(rows, found["row"], {code: found["text"], before: whole})
    trimmed = rows[trims["row"]]
    fresh = measure([Cells(code, trimmed[code]) for code in languages], corpora, filters)
    # Polars cannot scatter into a column of lists.
    order = np.arange(len(rows))
    order[trims["row"]] = len(rows) + np.arange(len(trims))
    scores = scores.with_columns(pl.concat([scores.select(fresh.columns), fresh])[order])
    for (corpus,), found in trims.group_by("corpus"):
        values = {CHANCE: found["chance"].cast(pl.Float32), COSINE: None, USABLE: True, TRIMMED: True}
        scores = _scatter(scores, found["row"], {columns.measure(corpus, name): v for name, v in values.items()})
    return rows, scores


def _with_own_rows(
    rows: pl.DataFrame, scores: pl.DataFrame, trims: pl.DataFrame, corpora: Corpora
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """A cell is trimmed for one pair. If its row is in other corpora too, that pair gets a copy of the row."""
    counted = rows[trims["row"]].select(**{name: counts_in(members) for name, members in corpora.items()})
    shared = counted.sum_horizontal() > 1
    if not shared.any():
        return rows, scores, trims
    order = np.sort(np.concatenate([np.arange(len(rows)), trims["row"].filter(shared)]))
    originals = np.searchsorted(order, trims["row"].to_numpy())
    trims = trims.with_columns(original=originals, shared=shared, leaving=pl.col("corpus").implode().over("row"))
    trims = trims.with_columns(row=(pl.col("original") + pl.col("shared").cum_sum().over("row")).cast(pl.UInt32))
    staying = [
        corpora_label(tuple(name for name, counts in served.items() if counts and name not in leaving))
        for served, leaving in zip(counted.filter(shared).to_dicts(), trims["leaving"].filter(shared), strict=True)
    ]
    copies = trims.filter("shared")
    rows = _scatter(rows[order], copies["original"], {"corpora": pl.Series(staying)})
    rows = _scatter(rows, copies["row"], {"corpora": pl.Series([corpora_label((name,)) for name in copies["corpus"]])})
    # The row that stays behind no longer speaks for the pair's source.
    scores = scores[order]
    for (corpus,), found in copies.group_by("corpus"):
        scores = _scatter(scores, found["original"], {columns.measure(corpus, USABLE): False})
    for corpus in corpora:
        if (usable := columns.measure(corpus, USABLE)) in scores.columns:
            scores = _scatter(scores, copies["row"], {usable: False})
    return rows, scores, trims


def _scatter(frame: pl.DataFrame, places: pl.Series, values: "dict[str, pl.Series | bool | None]") -> pl.DataFrame:
    return frame.with_columns(frame[name].clone().scatter(places, new) for name, new in values.items())
