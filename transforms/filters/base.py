"""What a filter is. Ours and a user's are written the same way."""

import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, ClassVar, NamedTuple

import polars as pl
from numpy.typing import NDArray

from schemas import columns
from schemas.options import Section
from transforms.filters.cells import Cells
from transforms.filters.fingerprint import digest
from transforms.filters.user_code import ByValue

Values = NDArray[Any] | pl.Series


class Fault(NamedTuple):
    """Which rows fail, and the words that tell the user why. A plain pair does as well."""

    fails: pl.Expr
    detail: pl.Expr


@dataclass(frozen=True)
class Scores:
    """A filter's scores for one language's cells or one pair's, as Polars expressions."""

    reason: str
    languages: tuple[str, ...]

    def __getitem__(self, name: str) -> pl.Expr:
        return pl.col(self.column(name))

    def column(self, name: str) -> str:
        return columns.measure(self.languages, f"{self.reason}.{name}")

    @property
    def sides(self) -> list["Scores"]:
        """The scores of each cell of a pair."""
        return [Scores(self.reason, (code,)) for code in self.languages]


class Filter(Section):
    """Give `reason` a value, declare settings as typed fields, and write `rejects`.

    In place of `rejects` a filter may score first and decide second, with `score_cell` and `decide_cell`, `score_pair`
    and `decide_pair`, or both. The first paragraph of its docstring tells users what its reason means.
    """

    # Names the filter's rejections, its table of settings, and itself in --skip.
    reason: ClassVar[str]
    # Whether a row stays once a person has corrected or accepted it.
    yields_to_people: ClassVar[bool] = False

    def rejects(self, cells: Mapping[str, pl.Series]) -> Values | Sequence[bool]:
        """True for each row to drop. `cells` has a column of text for each language of one corpus."""
        found = {code: Cells(code, texts) for code, texts in cells.items()}
        scores = pl.DataFrame({**cells, **self.score_all(found, combinations(cells, 2))})
        failures = [fails for _, (fails, _) in self.faults(tuple(cells))]
        return scores.with_columns(rejected=pl.any_horizontal(False, *failures).fill_null(False))["rejected"]

    def score_cell(self, cells: Cells) -> dict[str, Values]:
        """Named scores, each with a value for every cell."""
        return {}

    def score_pair(self, first: Cells, second: Cells) -> dict[str, Values]:
        return {}

    def decide_cell(self, scores: Scores) -> Iterable[Fault]:
        return ()

    def decide_pair(self, scores: Scores) -> Iterable[Fault]:
        return ()

    def score_all(self, cells: Mapping[str, Cells], pairs: Iterable[tuple[str, str]]) -> dict[str, Values]:
        """The scores of every language and of these pairs, by their columns' names."""
        found: dict[tuple[str, ...], dict[str, Values]] = {(code,): self.score_cell(cells[code]) for code in cells}
        found |= {(first, second): self.score_pair(cells[first], cells[second]) for first, second in pairs}
        return {
            Scores(self.reason, languages).column(name): values
            for languages, scores in found.items()
            for name, values in scores.items()
        }

    def faults(self, languages: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Fault]]:
        """Each way in which a row of these languages can fail, with the cell or pair that it concerns."""
        for code in languages:
            yield from (((code,), fault) for fault in self.decide_cell(Scores(self.reason, (code,))))
        for pair in combinations(languages, 2):
            yield from ((pair, fault) for fault in self.decide_pair(Scores(self.reason, pair)))

    @classmethod
    def scores_first(cls) -> bool:
        return cls.rejects is Filter.rejects

    @classmethod
    def is_built_in(cls) -> bool:
        return cls.__module__.startswith(f"{__package__}.")

    @classmethod
    def meaning(cls) -> str:
        """The docstring's first paragraph, as a clause."""
        text = " ".join(inspect.cleandoc(cls.__doc__ or "").partition("\n\n")[0].split()).removesuffix(".")
        if not text:
            return f"the filter {cls.__name__} rejected it"
        return text if text[1:2].isupper() else text[0].lower() + text[1:]

    def fingerprint(self) -> str:
        """Changes with the settings and, for a user's filter, with its code. Ours change with the product."""
        if self.is_built_in():
            return digest([self.reason, self.model_dump()])
        return digest(self)

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker has neither the user's file nor their notebook, so the class travels with the instance.
        kind = type(self) if self.is_built_in() else ByValue(type(self))
        return _new, (kind,), self.__getstate__()


def _new(kind: type[Filter]) -> Filter:
    return kind.__new__(kind)
