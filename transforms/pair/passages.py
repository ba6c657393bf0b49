"""The language of each sentence or line, in a file that may hold several."""

from collections.abc import Sequence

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


def label_passages(passages: pl.Series, languages: Sequence[str]) -> pl.Series:
    """One of the languages, `OTHER` for a script that none of them has, or null where nothing tells."""
    words = find_words(passages)
    candidates = [get_language(code) for code in languages]
    latin = words.per_cell((words.scripts == LATIN_ID) & (words.lengths > 1))
    not_latin = words.per_cell((words.scripts >= OTHER_SCRIPT) & (words.scripts != LATIN_ID))
    # A Hindi sentence may be mostly English terms, but it has none of English's own small words.
    small_words = common_word_counts(words, get_language("en"))
    in_latin = (latin > MOST_BORROWED * not_latin) | ((small_words >= not_latin) & (latin > 2 * not_latin))

    labels = pl.Series([None] * len(passages), dtype=pl.String)
    labels.scatter(np.flatnonzero(latin + not_latin), OTHER)
    for script in dict.fromkeys(language.script for language in candidates):
        own = in_latin if script == LATIN else ~in_latin & (2 * words.per_cell(words.in_script(script)) > not_latin)
        if len(rows := np.flatnonzero(own)):
            sharing = [language.code for language in candidates if language.script == script]
            labels.scatter(rows, sharing[0] if len(sharing) == 1 else _told_apart(passages.gather(rows), sharing))
    return labels


def _told_apart(passages: pl.Series, languages: list[str]) -> pl.Series:
    """An answer that depends on the order of the candidates was only a default."""
    forwards, backwards = identify_each(passages, languages), identify_each(passages, languages[::-1])
    return pl.select(pl.when(forwards == backwards).then(forwards)).to_series()


def weights_of(passages: pl.Series) -> pl.Series:
    """How much each passage says about its file's language: its letters, but next to nothing if it is not prose."""
    words = find_words(passages)
    names = passages.str.count_matches(r"\p{Lu}\p{Ll}+|\d+|\S+[@/]\S+").to_numpy()
    return pl.Series(words.letters * np.where((words.counts >= FEWEST_WORDS) & (2 * names < words.counts), 20, 1))
