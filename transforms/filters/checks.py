"""Turn a part's scores into the ways in which a row can fail."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import polars as pl

from schemas import columns
from transforms.filters.base import Filter
from transforms.filters.blame import blaming
from transforms.filters.empty import EmptyFilter
from transforms.filters.scores import is_source


class Check(NamedTuple):
    """One way in which a row can fail, over a part's columns and its scores."""

    reason: pl.Expr
    fails: pl.Expr
    detail: pl.Expr


def checks(members: tuple[str, ...], filters: Sequence[Filter]) -> Iterator[Check]:
    """What a row must pass to stay in the corpus of these languages, in order. One language checks a lone cell."""
    earlier = [(pl.col(columns.cell_reason(code)), pl.col(columns.cell_detail(code))) for code in members]
    # One cell's more telling reason comes before another's mere lack of a match.
    yield from (Check(reason, reason != "unaligned", detail) for reason, detail in earlier)
    yield from (Check(reason, reason.is_not_null(), detail) for reason, detail in earlier)
    for filter_ in filters:
        if filter_.scores_first():
            yield from _of_filter(filter_, members)


def passes(members: tuple[str, ...], filters: Sequence[Filter]) -> pl.Expr:
    """Whether a row passes the filters that score first, over a part joined with its scores."""
    return ~pl.any_horizontal(check.fails.fill_null(False) for check in checks(members, filters))


@cache
def approved(group: tuple[str, ...], members: tuple[str, ...]) -> pl.Expr:
    """Whether a person's verdict covers this group of a corpus's cells.

    They corrected or accepted each of them, or it is the source, which they read to judge its translation.
    """
    edited = {code: (pl.col(columns.origin(code)) == "post-edited").fill_null(False) for code in members}
    witnesses = members if len(group) == 1 else group
    return pl.any_horizontal(edited[code] for code in witnesses) & pl.all_horizontal(
        edited[code] | pl.col(is_source(code)) for code in group
    )


def _of_filter(filter_: Filter, members: tuple[str, ...]) -> Iterator[Check]:
    with blaming(filter_):
        faults = list(filter_.faults(members))
    for group, (fails, detail) in faults:
        if filter_.yields_to_people:
            fails &= ~approved(group, members)
        # The user's own sets are used whole, and that includes a line that is only a number.
        in_own_set = pl.col(group[0]) == "" if isinstance(filter_, EmptyFilter) else pl.lit(False)
        fails = pl.when("given").then(in_own_set).otherwise(fails)
        yield Check(pl.lit(filter_.reason), fails, pl.format("{}: {}", pl.lit("-".join(group)), detail))
