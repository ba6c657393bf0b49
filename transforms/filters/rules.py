"""The filters as a function of the whole settings, for the steps that still call them so."""

from collections.abc import Iterator

import polars as pl

from schemas.languages import corpora
from schemas.settings import Settings
from transforms.filters import checks as new
from transforms.filters import scores
from transforms.filters.base import Filter
from transforms.filters.cells import Cells
from transforms.filters.checks import Check
from transforms.filters.choose import BUILT_IN, choose_filters

__all__ = ["Check", "checks", "from_settings", "measure", "passes"]


def from_settings(settings: Settings) -> tuple[Filter, ...]:
    return choose_filters((), settings.model_dump(include={kind.reason for kind in BUILT_IN}), settings.skip)


def measure(cells: list[Cells], skip: tuple[str, ...] = ()) -> pl.DataFrame:
    filters = choose_filters(skip={"language"} & set(skip))
    return scores.measure(cells, corpora(tuple(column.code for column in cells)), filters)


def checks(languages: tuple[str, ...], settings: Settings) -> Iterator[Check]:
    return new.checks(languages, from_settings(settings))


def passes(languages: tuple[str, ...], settings: Settings) -> pl.Expr:
    return new.passes(languages, from_settings(settings))
