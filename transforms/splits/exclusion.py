"""Test sets that must not leak: their duplicate keys, and the cells that match one."""

import json
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.errors import UnreadableError, UserError
from schemas.languages import LANGUAGES
from schemas.settings import Settings
from transforms.arrays.hashing import Hashes
from transforms.read.files import InputFile
from transforms.read.lines import read_lines
from transforms.read.tables import TABLE_FORMATS, read_table
from transforms.read.track import TRACK_FORMATS, read_track
from transforms.text.normalise import normalise
from transforms.text.sentences import split_sentences
from transforms.text.words import find_words

# "Yes." in a test set is no reason to drop every longer cell that starts with it.
FEWEST_INNER_WORDS = 4
_MARKS = "".join(sorted({mark for row in LANGUAGES.values() for mark in row.script.sentence_marks}))
_MAY_HOLD_SEVERAL = rf"[{_MARKS}].*\w"
_BINARY_FORMATS = ("pdf", "xlsx", "parquet")


def exclusion_keys(files: list[InputFile], settings: Settings) -> Hashes:
    """The sorted keys of every line and cell, and of every sentence inside one, in whatever language."""
    keys = [np.empty(0, np.uint64)]
    for file in files:
        try:
            for texts in _texts(file, settings):
                texts = normalise(texts.drop_nulls())
                inner = (_sentences(texts, language)["text"] for language in settings.languages)
                words = find_words(pl.concat([texts, *inner]))
                keys.append(words.keys[words.counts > 0])
        except UnreadableError as error:
            raise UserError(f"cannot read {file.name}, which was given to --exclude: {error}") from None
    return np.unique(np.concatenate(keys))


def excluded(texts: pl.Series, keys: Hashes, language: str, test_keys: Hashes) -> NDArray[np.bool_]:
    """Whether each cell, or a sentence inside it, is in a test set."""
    found = _contains(test_keys, keys)
    inner = _sentences(texts, language)
    words = find_words(inner["text"])
    found[inner["cell"].to_numpy()[_contains(test_keys, words.keys) & (words.counts >= FEWEST_INNER_WORDS)]] = True
    return found


def _contains(sorted_keys: Hashes, keys: Hashes) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = sorted_keys.take(np.searchsorted(sorted_keys, keys), mode="clip") == keys
    return found


def _sentences(texts: pl.Series, language: str) -> pl.DataFrame:
    cells = texts.str.contains(_MAY_HOLD_SEVERAL).arg_true()
    sentences = pl.Series([split_sentences(text, language) for text in texts.gather(cells)], dtype=pl.List(pl.String))
    return pl.DataFrame({"cell": cells, "text": sentences}).explode("text")


def _texts(file: InputFile, settings: Settings) -> Iterator[pl.Series]:
    """A file is read as what its name says and, because names mislead, line by line as well."""
    is_text = file.suffix not in _BINARY_FORMATS
    with suppress(*[UnreadableError] * is_text):
        if file.suffix in TABLE_FORMATS:
            for rows in read_table(file, tuple(LANGUAGES), settings.source.columns):
                yield from (rows[language] for language in LANGUAGES if language in rows.columns)
        elif file.suffix in TRACK_FORMATS:
            for language in settings.languages:
                yield read_track(file, language, remove_fillers=settings.reading.remove_fillers)["text"]
    if is_text:
        for lines in read_lines(file):
            yield lines
            yield lines.filter(lines.str.contains("\t")).str.split("\t").explode()
            yield from _fields(lines, file.suffix)


def _fields(lines: pl.Series, suffix: str) -> Iterator[pl.Series]:
    """The cells of a table whose columns are not named for languages."""
    if suffix == "csv":
        for separator in ",;":
            yield lines.str.extract_all(rf'"(?:[^"]|"")*"|[^{separator}]+').explode()
    elif suffix in ("json", "jsonl"):
        strings = (
            lines.str.extract_all(r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"').explode().drop_nulls()
        )
        yield pl.Series([json.loads(text).encode(errors="replace").decode() for text in strings], dtype=pl.String)
