"""What shows without a lexicon that a pair is only nearly right: its numbers, names and punctuation."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.languages import ALL_SENTENCE_MARKS, LATIN
from transforms.arrays.columns import utf8
from transforms.filters.adequacy.features import Floats, length_mismatch
from transforms.filters.cells import Cells
from transforms.filters.untranslated import also_in
from transforms.text.characters import LATIN_ID, NUMBER

SURFACE = (
    "lone numbers", "shared numbers", "shared words", "lone Latin words", "extra sentences", "longer by a sentence",
    "one stop", "no stop", "lone marks",
)  # fmt: skip

_STOP = f"[{ALL_SENTENCE_MARKS}|]"
_BOUNDARY = rf"""{_STOP}[)"”’']* [^\p{{Ll}}0-9]|[。？！][^」”]"""
# The stop after an initial ends no sentence.
_INITIAL = r"(?:^| )[A-Z]\. [^a-z0-9]"
# A translation mostly keeps these, whatever its language.
_MARKS = ("([（", ":：", "!！", "/|&+*%#@>»=•€$", (" - ", " – ", " — "))
_KIND_OF_MARK = {mark: kind for kind, marks in enumerate(_MARKS) for mark in marks}
# A text in which fewer cells end with a stop has no punctuation to compare, as with recognised speech.
PUNCTUATED = 0.15


def surface_features(first: Cells, second: Cells, stretch: Floats) -> Floats:
    """A column for each name in `SURFACE`."""
    mismatch = length_mismatch(first.words.letters, second.words.letters, stretch)
    first, second = _without_format_numbers(first), _without_format_numbers(second)
    sides = (first, second), (second, first)
    found = [also_in(ours.words, theirs.words) for ours, theirs in sides]
    lone_numbers, shared_numbers, shared, lone_latin = [], [], [], []
    for (ours, _), matched in zip(sides, found, strict=True):
        words = ours.words
        lone_numbers.append(words.per_cell((words.scripts == NUMBER) & ~matched))
        shared_numbers.append(words.per_cell((words.scripts == NUMBER) & matched))
        shared.append(words.per_cell(matched) / np.maximum(words.counts, 1))
        # In another script, a Latin word is a name or a term that was copied from the other cell.
        lone_latin.append(words.per_cell((words.scripts == LATIN_ID) & ~matched & (ours.language.script != LATIN)))
    of_words = [
        np.log1p(np.maximum(*lone_numbers)),
        np.log1p(np.minimum(*shared_numbers)),
        np.maximum(*shared),
        np.log1p(np.maximum(*lone_latin)) * (LATIN in (first.language.script, second.language.script)),
    ]
    return np.stack([*of_words, *_of_punctuation(first.texts, second.texts, mismatch)], axis=1)


def ends_with_stop(texts: pl.Series) -> NDArray[np.bool_]:
    return texts.str.contains(rf"""{_STOP}[)"”’'」 ]{{0,3}}$""").to_numpy()


def _without_format_numbers(cells: Cells) -> Cells:
    """In software, `%1$s` translates `%s`."""
    if not cells.texts.str.contains("%[0-9][$]").any():
        return cells
    return Cells(cells.code, cells.texts.str.replace_all("%[0-9][$]", "%"))


def _of_punctuation(first: pl.Series, second: pl.Series, mismatch: Floats) -> list[NDArray[np.floating]]:
    def surplus(pattern: str) -> NDArray[np.int64]:
        ours, theirs = (texts.str.count_matches(pattern).cast(pl.Int64).to_numpy() for texts in (first, second))
        return np.asarray(theirs - ours)

    stopped = [ends_with_stop(texts) for texts in (first, second)]
    fewer, more = sorted(np.count_nonzero(side) for side in stopped)
    comparable = float(fewer >= PUNCTUATED * more)
    sentences = surplus(_BOUNDARY) - surplus(_INITIAL)
    return [
        comparable * np.minimum(np.abs(sentences), 2),
        comparable * np.clip(np.sign(sentences) * mismatch, -3, 3),
        comparable * (stopped[0] != stopped[1]),
        1.0 * ~(stopped[0] | stopped[1]),
        comparable * np.log1p(np.abs(_marks(second) - _marks(first))).sum(axis=1),
    ]


def _marks(texts: pl.Series) -> NDArray[np.int64]:
    """How many marks of each kind each text has."""
    # Each mark becomes a control character, whose code is its kind plus one. Normalised text has none of its own.
    codes = [chr(kind + 1) for kind in _KIND_OF_MARK.values()]
    starts, content = utf8(texts.str.replace_many(list(_KIND_OF_MARK), codes))
    marks = np.flatnonzero((content >= 1) & (content <= len(_MARKS)))
    places = (np.searchsorted(starts, marks, side="right") - 1) * len(_MARKS) + content[marks] - 1
    return np.bincount(places, minlength=len(texts) * len(_MARKS)).reshape(len(texts), -1)
