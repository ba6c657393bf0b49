"""One pass over a column of text that finds its words and its duplicate keys.

The filters, the lexicon and the aligner all work on these arrays, and never on strings.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.languages import Script
from transforms.arrays.columns import utf8
from transforms.arrays.compiled import compiled, unsigned
from transforms.arrays.hashing import GOLDEN_RATIO, Hashes
from transforms.text import characters as c
from transforms.text.segment import with_word_spaces

# Inflection is at the end of a word in most languages, so its start serves as a stem. An alphabet needs more letters.
STEM_LENGTH, _STEM_LENGTHS = 4, {"Latn": 5, "Cyrl": 5, "Grek": 5, "Olck": 5, "Hang": 5, "Hani": 2}
# A character of these scripts says as much as so many letters of English, in quarters.
_QUARTERS = {"Hani": 11, "Hira": 5, "Kana": 5}
# Shorter Greek words are maths, in any language.
SHORTEST_GREEK_WORD = 4
# Fewer consonants than this match by chance; more are mostly suffix.
FEWEST_SOUNDS, MOST_SOUNDS = 3, 4

_SPACE, _COMMA, _STOP, _MINUS = map(ord, " ,.-")
# Malayalam's final consonants have two accepted encodings: with a virama and a joiner, or as letters of their own.
_CHILLUS = {f"{consonant}\u0d4d\u200d": chillu for consonant, chillu in zip("ണനരലളക", "ൺൻർൽൾൿ", strict=True)}
_HANGUL = re.compile("[가-힣]+")


@dataclass(frozen=True)
class Words:
    # For each cell. Its words are `offsets[cell]:offsets[cell + 1]`.
    offsets: NDArray[np.int64]
    keys: Hashes
    # Comparable across scripts: a Chinese character counts as several.
    letters: NDArray[np.int32]
    faults: NDArray[np.int32]
    # For each word; a run of digits is a word.
    hashes: NDArray[np.uint32]
    stems: NDArray[np.uint32]
    # Equal for a name or a loan word in two scripts.
    sounds: NDArray[np.uint16]
    scripts: NDArray[np.uint8]
    lengths: NDArray[np.uint8]

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def per_cell(self, values: NDArray[Any], reduce: np.ufunc = np.add, dtype: type = np.int32) -> NDArray[Any]:
        """Sum, or otherwise reduce, a value of each word over each cell. A cell with no words gets zero."""
        totals: NDArray[Any] = np.zeros(len(self.keys), dtype)
        if values.dtype == np.bool_ and reduce is np.add:
            # The usual case, for which NumPy would first widen every value.
            _count_per_cell(self.offsets, values, totals)
            return totals
        filled = self.counts > 0
        totals[filled] = reduce.reduceat(values, self.offsets[:-1][filled], dtype=dtype)
        return totals

    def in_script(self, script: Script) -> NDArray[np.bool_]:
        """Whether each word is in this script."""
        numbers = c.script_numbers(script)
        return np.asarray(self.scripts == numbers[0] if len(numbers) == 1 else np.isin(self.scripts, numbers))


def find_words(texts: pl.Series) -> Words:
    """The texts must be in NFC. A null counts as an empty text."""
    words = _scanned(texts)
    last_script = words.scripts.max(initial=0)
    if last_script >= c.SCRIPT_NUMBERS["Mlym"] and texts.str.contains_any(list(_CHILLUS)).any():
        texts = texts.str.replace_many(_CHILLUS)
        words = _scanned(texts)
    if last_script < c.HANGUL_ID:
        return words
    # East Asian text is scanned again, with spaces between its words, and Korean syllables taken apart into letters.
    cells = np.flatnonzero(words.per_cell(words.scripts, np.maximum, np.uint8) >= c.HANGUL_ID)
    words = _scanned(texts.clone().scatter(cells, [_spelt_out(text) for text in texts.gather(cells)]))
    extra_quarters = (_by_script(_QUARTERS, 4) - 4)[words.scripts] * words.lengths
    words.letters[:] += words.per_cell(extra_quarters) // 4
    return words


def _spelt_out(text: str) -> str:
    return _HANGUL.sub(lambda syllables: unicodedata.normalize("NFD", syllables[0]), with_word_spaces(text))


def _by_script(values: dict[str, int], default: int) -> NDArray[np.int32]:
    table = np.full(256, default, np.int32)
    table[[c.SCRIPT_NUMBERS[code] for code in values]] = list(values.values())
    return table


def _scanned(texts: pl.Series) -> Words:
    bounds, content = utf8(texts)
    cells, most = len(texts), len(content) + 1
    per_cell: list[Any] = [np.zeros(cells + 1, np.int64), np.empty(cells, np.uint64), *np.empty((2, cells), np.int32)]
    # Only the pages that are written take memory.
    per_word: list[Any] = [np.empty(most, dtype) for dtype in (np.uint32, np.uint32, np.uint16, np.uint8, np.uint8)]
    tables = c.character_table(), _by_script(_STEM_LENGTHS, STEM_LENGTH)
    done = 0
    while (done := _scan(content, bounds, done, *tables, *per_cell, *per_word)) < cells:
        c.describe_characters(content[bounds[done] : bounds[done + 1]].tobytes().decode() + " ")
    return Words(*per_cell, *(values[: per_cell[0][-1]] for values in per_word))


def duplicate_keys(texts: pl.Series) -> Hashes:
    """Equal for texts that differ only in case, punctuation, spacing, joiners or the script of their digits."""
    return find_words(texts).keys


@compiled
def _count_per_cell(offsets: Any, marked: Any, totals: Any) -> None:
    for cell in range(len(totals)):
        total = 0
        for word in unsigned(offsets[cell], offsets[cell + 1]):
            total += marked[word]
        totals[cell] = total


@compiled
def _add(state: Any, value: Any) -> Any:
    state = (state ^ np.uint64(value)) * GOLDEN_RATIO
    return state ^ (state >> np.uint64(32))


@compiled
def _scan(
    data: Any, bounds: Any, first: int, table: Any, stem_lengths: Any,
    offsets: Any, keys: Any, letters: Any, faults: Any,
    hashes: Any, stems: Any, sounds: Any, scripts: Any, lengths: Any,
) -> int:  # fmt: skip
    """Scan from the cell `first`. Return the first cell that has a character which the table lacks, or the end."""
    words = offsets[first]
    for cell in range(first, len(keys)):
        key = word = stem = np.uint64(1)
        cell_letters = cell_faults = length = word_script = sound = sound_count = stem_length = 0
        previous = before_previous = c.SPACE
        previous_point = 0
        # What stands between two numbers is part of them: 3.14 is not 314, nor 3-14, nor 3 14.
        after_number, link = False, 0
        at, end = bounds[cell], bounds[cell + 1]
        while at <= end:
            point = int(data[np.uint64(at)]) if at < end else _SPACE
            at += 1
            if point >= 0xF0:
                point = (point & 7) << 18 | (data[at] & 63) << 12 | (data[at + 1] & 63) << 6 | data[at + 2] & 63
                at += 3
            elif point >= 0xE0:
                point, at = (point & 15) << 12 | (data[np.uint64(at)] & 63) << 6 | data[np.uint64(at + 1)] & 63, at + 2
            elif point >= 0x80:
                point, at = (point & 31) << 6 | data[at] & 63, at + 1
            row = np.uint64(point)
            kind, point = int(table[row, c.KIND]), int(table[row, c.FOLDED])
            script, heard = int(table[row, c.SCRIPT]), int(table[row, c.SOUND])
            if kind <= c.JOINER:
                if kind == c.UNKNOWN:
                    return cell
                continue

            if length and (kind < c.DIGIT or (script != word_script and (kind <= c.LETTER or after_number))):
                if word_script == c.NUMBER and link and not (link == _COMMA and length == 3):
                    key = _add(key, (_SPACE if link == _COMMA else link) << 16 | length << 40)
                hashes[words], stems[words] = word, word if word_script == c.NUMBER else stem
                sounds[words] = np.uint64(sound) if sound_count >= FEWEST_SOUNDS else word | np.uint64(15)
                maths = word_script == c.GREEK_ID and length < SHORTEST_GREEK_WORD
                scripts[words], lengths[words] = c.NO_SCRIPT if maths else word_script, min(length, 255)
                words += 1
                length = link = 0

            if kind >= c.DIGIT:
                if not length:
                    word, word_script, sound, sound_count = np.uint64(1), script, 0, 0
                    stem_length = stem_lengths[np.uint64(script)]
                    cell_faults += kind >= c.VOWEL_SIGN and previous == c.SPACE
                    if kind == c.DIGIT and after_number:
                        tight = before_previous == c.DIGIT and previous_point in (_STOP, _COMMA)
                        link = previous_point if tight else link or _SPACE
                    elif kind == c.DIGIT:
                        link = previous_point if before_previous < c.DIGIT and previous_point in (_STOP, _MINUS) else 0
                    after_number = kind == c.DIGIT
                cell_faults += kind == c.LEFT_VOWEL_SIGN and previous >= c.VOWEL_SIGN
                key, word = _add(key, point), _add(word, point)
                length += 1
                cell_letters += 1
                if length <= stem_length:
                    stem = word
                if heard and heard != sound & 15 and sound_count < MOST_SOUNDS:
                    sound, sound_count = sound << 4 | heard, sound_count + 1
            elif kind == c.OPERATOR:
                link = point
            elif kind >= c.SYMBOL:
                key, after_number = _add(key, point), False
                cell_faults += kind == c.BROKEN
            before_previous, previous, previous_point = previous, kind, point
        offsets[cell + 1], keys[cell], letters[cell], faults[cell] = words, key, cell_letters, cell_faults
    return len(keys)
