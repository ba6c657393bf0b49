"""The language of each sentence or line, in a file that may hold several."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from schemas.languages import LATIN, get_language
from transforms.read.names import OTHER
from transforms.text.characters import LATIN_ID, OTHER_SCRIPT
from transforms.text.identify import common_word_counts, identify_each
from transforms.text.words import find_words

# Fewer words are a name, a term or a label, which any language borrows.
FEWEST_WORDS = 4
# With more Latin words than this for each in another script, a passage only quotes that script.
MOST_BORROWED = 8
PROSE_WEIGHT = 20

# A passage, its language if that is clear, and its weight.
Labelled = tuple[str, str | None, int]

MARKUP = re.compile(r"</?[A-Za-z\d][^<>]{0,200}>|\{\\[^{}]{0,200}\}|&#?\w{2,8};|\\h")
PASSAGE_END = re.compile(r"\n|\t|\\N|<br ?/?>|(?<=[.?!।॥৷۔؟])\s+|(?<=[.?!।॥৷۔؟][\"'”’)])\s+|(?<=[。？！])| / ")
_NAME = re.compile(r"[A-Z][a-z]+|\d+|[@/]")


class PassageLabels(NamedTuple):
    # One of those asked for, `OTHER` for a script that none of them has, or None where nothing tells.
    languages: list[str | None]
    # How much each says about its file's language: its letters, which count for far more in prose.
    weights: list[int]


def label_passages(texts: list[str], languages: Sequence[str]) -> PassageLabels:
    passages = pl.Series(texts, dtype=pl.String)
    words = find_words(passages)
    candidates = [get_language(code) for code in languages]
    latin = words.per_cell((words.scripts == LATIN_ID) & (words.lengths > 1))
    not_latin = words.per_cell((words.scripts >= OTHER_SCRIPT) & (words.scripts != LATIN_ID))
    # A Hindi sentence may be mostly English terms, but it has none of English's own small words.
    small_words = common_word_counts(words, get_language("en"))
    in_latin = (latin > MOST_BORROWED * not_latin) | ((small_words >= not_latin) & (latin > 2 * not_latin))

    labels = np.full(len(texts), None)
    labels[latin + not_latin > 0] = OTHER
    for script in dict.fromkeys(language.script for language in candidates):
        own = in_latin if script == LATIN else ~in_latin & (2 * words.per_cell(words.in_script(script)) > not_latin)
        if len(rows := np.flatnonzero(own)):
            sharing = [language.code for language in candidates if language.script == script]
            labels[rows] = sharing[0] if len(sharing) == 1 else _told_apart(passages.gather(rows), sharing)
    names = np.array([len(_NAME.findall(text)) for text in texts])
    prose = (words.counts >= FEWEST_WORDS) & (2 * names < words.counts)
    return PassageLabels(labels.tolist(), (words.letters * np.where(prose, PROSE_WEIGHT, 1)).tolist())


def _told_apart(passages: pl.Series, languages: list[str]) -> list[str | None]:
    """An answer that depends on the order of the candidates was only a default."""
    forwards, backwards = identify_each(passages, languages), identify_each(passages, languages[::-1])
    return [code if code == again else None for code, again in zip(forwards, backwards, strict=True)]


def without_markup(passage: str) -> str:
    """A cue's tags are in Latin letters, whatever its language."""
    return unicodedata.normalize("NFC", MARKUP.sub("", passage))


def sizes_by_language(passages: list[Labelled]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for _, label, size in passages:
        if label:
            sizes[label] += size
    return sizes
