"""Run the rule filters: measure a part once, then turn its scores into a reason for each row of each corpus."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import polars as pl

from schemas.part import vouched_for
from schemas.reasons import REASONS
from schemas.settings import Settings
from transforms.filters import language, length, loop, numbers, script, untranslated
from transforms.filters.base import Cells, Rule, Scores

CELL_MEASURES = (length.measure, script.measure, loop.measure)
PAIR_MEASURES = (length.measure_pair, untranslated.measure_pair, numbers.measure_pair)
RULES = (*length.RULES, *script.RULES, *untranslated.RULES, *loop.RULES, *language.RULES, *numbers.RULES)
# These rules only suspect a fault, so a person who has read the row knows better.
OVERRULED_BY_PEOPLE = ("language", "ratio", "numbers")


class Check(NamedTuple):
    """One way in which a row can fail, over a part's columns and its scores."""

    reason: pl.Expr
    fails: pl.Expr
    detail: pl.Expr


def measure(cells: list[Cells], skip: tuple[str, ...] = ()) -> pl.DataFrame:
    """Score each cell and pair, in columns such as `hi.words` and `en-hi.ratio`. `hi.key` is the duplicate key."""
    cell_measures = CELL_MEASURES if "language" in skip else (*CELL_MEASURES, language.measure)
    scores: dict[str, Scores] = {f"{column.code}.key": column.words.keys for column in cells}
    for column in cells:
        for cell_measure in cell_measures:
            scores |= {f"{column.code}.{name}": values for name, values in cell_measure(column).items()}
    for first, second in combinations(cells, 2):
        for pair_measure in PAIR_MEASURES:
            scores |= {f"{first.code}-{second.code}.{name}": v for name, v in pair_measure(first, second).items()}
    return pl.DataFrame(scores)


def checks(languages: tuple[str, ...], settings: Settings) -> Iterator[Check]:
    """What a row must pass to stay in the corpus of these languages, in order. One language checks a lone cell."""
    given = [(pl.col(f"{code}_reason"), pl.col(f"{code}_detail")) for code in languages]
    # One cell's more telling reason comes before another's mere lack of a match.
    yield from (Check(reason, reason != "unaligned", detail) for reason, detail in given)
    yield from (Check(reason, reason.is_not_null(), detail) for reason, detail in given)
    for rule in sorted(RULES, key=lambda rule: list(REASONS).index(rule.reason)):
        if rule.reason not in settings.skip:
            for group in combinations(languages, 2 if rule.on_pair else 1):
                yield _check(rule, group, settings)


def passes(languages: tuple[str, ...], settings: Settings) -> pl.Expr:
    """Whether a row passes every rule, over a part joined with its scores."""
    return ~pl.any_horizontal(check.fails.fill_null(False) for check in checks(languages, settings))


def _check(rule: Rule, group: tuple[str, ...], settings: Settings) -> Check:
    label = "-".join(group)

    def score(name: str, side: int | None = None) -> pl.Expr:
        return pl.col(f"{label if side is None else group[side]}.{name}")

    fails = rule.fails(score, settings)
    if rule.reason in OVERRULED_BY_PEOPLE:
        fails &= ~vouched_for(group, settings.languages)
    if rule.reason == "empty":
        # The user's own sets are used whole, and that includes a line that is only a number.
        fails = pl.when("given").then(pl.col(label) == "").otherwise(fails)
    else:
        fails &= ~pl.col("given")
    return Check(pl.lit(rule.reason), fails, pl.format(f"{label}: {{}}", rule.detail(score)))
