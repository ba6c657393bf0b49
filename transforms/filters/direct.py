"""Run the filters that decide straight from the text, by their `rejects`."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from schemas import columns
from schemas.errors import UserError
from schemas.part import counts_in
from transforms.filters.base import Filter
from transforms.filters.blame import blaming
from transforms.filters.checks import Check, approved, passes


class _NotInCorpusError(KeyError):
    """A filter asked for a language that this corpus lacks."""


class _CorpusCells(dict[str, pl.Series]):
    def __missing__(self, code: str) -> pl.Series:
        raise _NotInCorpusError(code)


def direct_checks(
    rows: pl.DataFrame, members: tuple[str, ...], languages: Collection[str], filters: Sequence[Filter]
) -> tuple[list[pl.Series], list[Check]]:
    """A column for each such filter, and the check that reads it. They see only rows that are still in the corpus."""
    direct = [filter_ for filter_ in filters if not filter_.scores_first()]
    if not direct:
        return [], []
    remaining = rows.select(counts_in(members) & ~pl.col("given") & passes(members, filters)).to_series().arg_true()
    texts = rows[list(members)][remaining]
    marks, found = [], []
    for filter_ in direct:
        rejected = np.zeros(len(rows), np.bool_)
        if len(remaining):
            rejected[remaining.to_numpy()] = _rejects(filter_, texts, languages)
        marks.append(pl.Series(columns.measure(members, f"{filter_.reason}.rejected"), rejected))
        fails = pl.col(marks[-1].name)
        if filter_.yields_to_people:
            fails &= ~approved(members, members)
        found.append(Check(pl.lit(filter_.reason), fails, pl.lit(f"{'-'.join(members)}: by {type(filter_).__name__}")))
    return marks, found


def _rejects(filter_: Filter, texts: pl.DataFrame, languages: Collection[str]) -> pl.Series | bool:
    name = f"the filter {type(filter_).__name__}"
    with blaming(filter_):
        try:
            answer = filter_.rejects(_CorpusCells(texts.to_dict()))
        except _NotInCorpusError as error:
            # A filter of English has nothing to say about hi-bn.
            if error.args[0] in languages:
                return False
            raise UserError(f"{name} asks for {error}, and the corpora have {', '.join(sorted(languages))}") from None
    if not isinstance(answer, pl.Series | np.ndarray | list | tuple):
        raise UserError(f"{name} must return true or false for each row, and returned {type(answer).__name__}")
    answer = pl.Series(answer, strict=False)
    if len(answer) != len(texts):
        raise UserError(f"{name} returned {len(answer):,} values for {len(texts):,} rows")
    if answer.dtype not in (pl.Boolean, pl.Null):
        raise UserError(f"{name} must return true or false for each row, and returned {answer.dtype}")
    return answer.cast(pl.Boolean).fill_null(False)
