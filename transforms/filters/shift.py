"""Mend a bitext in which one language has slipped by some rows, as a lost or an extra line makes it."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas import columns
from schemas.cleaning import ShiftedStretch
from schemas.part import cell_columns
from transforms.filters.cells import Cells
from transforms.filters.scores import Pair
from transforms.filters.shift_path import Offsets
from transforms.filters.shift_search import Slips, find_offsets

# A shorter document cannot show that it is shifted.
FEWEST_ROWS = 16


def mend_shifts(rows: pl.DataFrame, pairs: list[Pair]) -> tuple[pl.DataFrame, list[ShiftedStretch]]:
    """Return the columns that changed, and the stretches that were moved.

    The cells of a document's first language stay where they are, and with them each row's position and id.
    """
    mended, stretches = rows, []
    changed: dict[str, None] = {}
    runs = rows["document"].rle().struct.field("len").to_numpy()
    for start, count in zip((np.cumsum(runs) - runs).tolist(), runs.tolist(), strict=True):
        if count < FEWEST_ROWS or rows["given"][start] or rows["lecture"][start]:
            continue
        placed: set[str] = set()
        for fixed, moving in pairs:
            first, second = (mended[code].slice(start, count) for code in (fixed, moving))
            if moving in placed or first.has_nulls() or second.has_nulls():
                continue
            placed |= {fixed, moving}
            if (slips := find_offsets(Cells(fixed, first), Cells(moving, second))).offsets.any():
                document = mended.slice(start, count)
                moved = _moved(document, moving, slips)
                places = np.arange(start, start + count)
                mended = mended.with_columns(mended[column.name].clone().scatter(places, column) for column in moved)
                changed |= dict.fromkeys(moved.columns)
                stretches += _stretches(document, moving, slips.offsets)
    return mended.select(list(changed)), stretches


def _moved(rows: pl.DataFrame, code: str, slips: Slips) -> pl.DataFrame:
    """A row that is left without a translation is rejected, and holds a cell that is left without a row."""
    wanted = np.arange(len(rows)) + slips.offsets
    found = (wanted >= 0) & (wanted < len(rows)) & _fits_best(wanted, slips)
    wanted[~found] = np.setdiff1d(np.arange(len(rows)), wanted[found])
    reason, detail = columns.cell_reason(code), columns.cell_detail(code)
    lost = ~pl.lit(pl.Series(found)) & pl.col(reason).is_null()
    return rows.select(cell_columns(code))[wanted].with_columns(
        pl.when(lost).then(pl.lit("shifted")).otherwise(reason).alias(reason),
        pl.when(lost).then(pl.lit(f"{code}: no line matches this row")).otherwise(detail).alias(detail),
    )


def _fits_best(wanted: Offsets, slips: Slips) -> NDArray[np.bool_]:
    """Of the rows that want one cell, the best fit has it. If that is the wrong one, the filters reject it."""
    order, best = np.argsort(-slips.fits, kind="stable"), np.empty(len(wanted), np.bool_)
    best[order] = pl.Series(wanted[order]).is_first_distinct().to_numpy()
    return best


def _stretches(rows: pl.DataFrame, code: str, offsets: Offsets) -> list[ShiftedStretch]:
    starts = np.flatnonzero(np.diff(offsets, prepend=offsets[0] + 1)).tolist()
    positions, document = rows["position"], rows["document"][0]
    return [
        ShiftedStretch(document=document, language=code, first=positions[start], last=positions[end - 1], offset=offset)
        for start, end in zip(starts, [*starts[1:], len(rows)], strict=True)
        if (offset := int(offsets[start]))
    ]
