"""Which corpora a run makes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from schemas.errors import UserError
from schemas.languages import required_language

# Each corpus's languages, by its name.
Corpora = Mapping[str, tuple[str, ...]]

ANY_OTHER = "*"


def choose_corpora(languages: tuple[str, ...], pairs: Sequence[str] = ()) -> dict[str, tuple[str, ...]]:
    """By default each pair of the languages, and all of them together. A name has them in the run's order."""
    if not pairs:
        return {"-".join(group): group for group in (*combinations(languages, 2), languages)}
    groups = {group for pattern in pairs for group in _matching(pattern, languages)}
    in_order = sorted(groups, key=lambda group: (len(group), [languages.index(code) for code in group]))
    return {"-".join(group): group for group in in_order}


def languages_named(pairs: Sequence[str]) -> tuple[str, ...]:
    """The languages that these patterns name, in order."""
    labels = (label for pattern in pairs for label in pattern.split("-") if label != ANY_OTHER)
    return tuple(dict.fromkeys(map(required_language, labels)))


def _matching(pattern: str, languages: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    labels, named = pattern.split("-"), languages_named([pattern])
    if absent := [code for code in named if code not in languages]:
        raise UserError(f"--pairs {pattern}: {absent[0]} is not among --languages ({','.join(languages)})")
    if len(named) + labels.count(ANY_OTHER) < len(labels):
        raise UserError(f"--pairs {pattern} names a language twice")
    if len(labels) > len(languages):
        raise UserError(f"--pairs {pattern} needs more than the languages {','.join(languages)}")
    for others in combinations([code for code in languages if code not in named], labels.count(ANY_OTHER)):
        yield tuple(code for code in languages if code in (*named, *others))
