"""A made-up language pair with a known dictionary, for tests that need many sentences with known answers."""

import random

import polars as pl

_LATIN = [consonant + vowel for consonant in "bdgklmnprstv" for vowel in "aeiou"]
_DEVANAGARI = [consonant + vowel for consonant in "कगचजतदनपबमरलस" for vowel in ("", "ा", "ी", "ु", "ो")]
_BENGALI = [consonant + vowel for consonant in "কগচজতদনপবমরলস" for vowel in ("", "া", "ী", "ু", "ূ")]
# Real common words come first, so that no identifier is asked.
_LANGUAGES = {
    "en": (["the", "and", "this", "with"], _LATIN, "."),
    "hi": (["है", "और", "यह", "में"], _DEVANAGARI, "।"),
    "bn": (["এবং", "একটি", "এটি", "সাথে"], _BENGALI, "।"),
}
WORDS = 600


def _dictionary(language):
    common, syllables, _ = _LANGUAGES[language]
    chance = random.Random(language)
    stems = chance.sample([first + second for first in syllables for second in syllables], WORDS)
    return common + [stem + chance.choice(syllables) for stem in stems]


DICTIONARY = {language: _dictionary(language) for language in _LANGUAGES}


def parallel(count, seed=0, languages=("en", "hi")):
    """Sentences that translate each other word for word, in another order and with a word lost now and then."""
    chance = random.Random(seed)
    weights = [1 / (rank + 8) for rank in range(WORDS)]
    columns = {language: [] for language in languages}
    for _ in range(count):
        content = {4 + word for word in chance.choices(range(WORDS), weights, k=chance.randint(4, 16))}
        meaning = [*chance.sample(range(4), 3), *sorted(content)]
        for language in languages:
            words = [DICTIONARY[language][word] for word in meaning if word < 4 or chance.random() > 0.05]
            chance.shuffle(words)
            columns[language].append(" ".join(words).capitalize() + _LANGUAGES[language][2])
    return pl.DataFrame(columns)


def bitext_files(rows, name="corpus"):
    return {f"{name}.{column.name}": "".join(f"{text}\n" for text in column) for column in rows}


def lecture_files(rows, name):
    return {f"{name}.{column.name}.txt": " ".join(column.drop_nulls()) for column in rows}
