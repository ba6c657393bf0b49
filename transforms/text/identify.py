"""Which language a text is in: by its script, then by its commonest words, then by CLD2."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl
import pycld2
from numpy.typing import NDArray

from schemas.languages import BUILT_IN_LANGUAGES, LATIN, Language, Script, get_language
from schemas.languages.cldr import tag_code
from schemas.languages.lookup import user_languages
from transforms.text.characters import LATIN_ID, OTHER_SCRIPT
from transforms.text.words import Words, find_words

# A lecture in Hindi may be mostly English terms, so a word in another script counts for this many Latin ones.
OWN_SCRIPT_WEIGHT = 4
# A language's commonest words settle the matter when they are this many, this share of the words, and this many
# times those of any look-alike.
FEWEST_COMMON, LEAST_COMMON_SHARE, COMMON_LEAD = 2, 0.04, 2
# CLD2 is not believed on fewer words, when it names a language that was not asked about.
FEWEST_WORDS = 5
# More says no more.
LONGEST_SAMPLE = 4000
# Identifiers take each of these for the others of its group.
_TWINS = ({"id", "ms"}, {"bs", "hr", "sr"}, {"no", "nn"}, {"zh", "yue", "wuu"}, {"ar", "arz", "ary"}, {"rn", "rw"})
# CLD2's own codes. `bh` is Maithili, Bhojpuri or Magahi, and so no one language.
_CLD2_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "un": None, "bh": None, "zzp": None}
_REFUSED_BY_CLD2 = r"[\p{Cc}\p{Noncharacter_Code_Point}]"


def identify(text: str, candidates: Sequence[str]) -> str | None:
    """The candidate that the text is in, or None if it is in none of them or has no words."""
    found: str | None = identify_each(pl.Series([text]), candidates)[0]
    return found


def identify_each(texts: pl.Series, candidates: Sequence[str]) -> pl.Series:
    """`identify` for each text. Where nothing tells two candidates apart, the earlier is taken."""
    texts = texts.cast(pl.String).str.head(LONGEST_SAMPLE).str.replace_all(_REFUSED_BY_CLD2, " ").str.normalize("NFC")
    words = find_words(texts)
    languages = [get_language(code) for code in candidates]
    # The narrowest comes first and wins a tie: Chinese characters with no kana are not Japanese.
    scripts = sorted(
        {language.script.unicode_scripts: language.script for language in languages}.values(), key=_breadth
    )
    main_scripts = _main_scripts(words, scripts)
    found = pl.Series(values=[None] * len(texts), dtype=pl.String)
    for place, script in enumerate(scripts):
        if len(rows := np.flatnonzero(main_scripts == place)):
            sharing = [language for language in languages if language.script.unicode_scripts == script.unicode_scripts]
            found.scatter(rows, _within_script(texts.gather(rows), sharing))
    return found


def likely_language(text: str) -> str | None:
    """Any language that a few sentences or more seem to be in; None if unsure."""
    sample = pl.Series([text[:LONGEST_SAMPLE]]).str.replace_all(_REFUSED_BY_CLD2, " ")
    guess = tag_code(cld2_guess(sample[0]) or "und")
    return identify(text, list(dict.fromkeys(filter(None, (guess, *BUILT_IN_LANGUAGES)))))


def cld2_guess(text: str) -> str | None:
    """The `identifier_code` of the language that CLD2 takes the text for."""
    code: str = pycld2.detect(text, isPlainText=True)[2][0][1]
    return _CLD2_CODES.get(code, code)


def cld2_knows(language: Language) -> bool:
    return language.identifier_code is not None and language.identifier_code in _cld2_languages()


def may_be(guess: str | None, language: Language) -> bool:
    """Whether an identifier's guess is this language, or one that identifiers cannot tell from it."""
    code = language.identifier_code
    return guess is not None and (guess == code or any({guess, code} <= twins for twins in _TWINS))


def common_word_counts(words: Words, language: Language) -> NDArray[np.int32]:
    """How many words of each cell are among the language's commonest."""
    return words.per_cell(_common_words(language)[words.hashes.astype(np.uint16)] == words.hashes)


def listed_look_alikes(language: Language) -> list[Language]:
    """Those of its look-alikes that have a data file, and so a list of common words."""
    return [get_language(code) for code in language.look_alikes if code in (*BUILT_IN_LANGUAGES, *user_languages())]


def _breadth(script: Script) -> int:
    return len(script.unicode_scripts)


def _main_scripts(words: Words, scripts: list[Script]) -> NDArray[np.intp]:
    """For each cell, the place in the list of the script that most of it is in; past the end if that is not listed."""
    # Single Latin letters are maths.
    weights = np.where(
        words.scripts == LATIN_ID, words.lengths > 1, OWN_SCRIPT_WEIGHT * (words.scripts >= OTHER_SCRIPT)
    )
    masks = [words.in_script(script) for script in scripts]
    totals = [words.per_cell(weights * mask) for mask in masks]
    # The half makes this the winner where there are no words, and the loser of a tie.
    unlisted = words.per_cell(weights * ~np.any(masks, axis=0))
    return np.asarray(np.argmax([*totals, np.maximum(unlisted - 0.5, 0.5)], axis=0))


def _within_script(texts: pl.Series, candidates: list[Language]) -> list[str | None]:
    script = candidates[0].script
    if script != LATIN:
        texts = texts.str.replace_all("[A-Za-z]+", "")
    words = find_words(texts)
    look_alikes = (rival for language in candidates for rival in listed_look_alikes(language))
    rivals = list(dict.fromkeys([*candidates, *look_alikes]))
    counts = np.array([np.zeros(len(texts)), *(common_word_counts(words, language) for language in rivals)])
    runner_up, best = np.sort(counts, axis=0)[-2:]
    settled = best >= np.maximum(np.maximum(FEWEST_COMMON, LEAST_COMMON_SHARE * words.counts), COMMON_LEAD * runner_up)
    found: list[str | None] = []
    for row, text in enumerate(texts):
        leader = rivals[counts[1:, row].argmax()]
        # English's commonest words turn up in the long texts of languages that have no list.
        if settled[row] and (script != LATIN or best[row] >= 3 * LEAST_COMMON_SHARE * words.counts[row]):
            found.append(leader.code if leader in candidates else None)
        else:
            likeliest_first = sorted(candidates, key=lambda language: -counts[1 + rivals.index(language), row])
            found.append(_by_cld2(text, words.counts[row], likeliest_first))
    return found


def _by_cld2(text: str, word_count: int, candidates: list[Language]) -> str | None:
    guess = cld2_guess(text)
    if agreeing := [language for language in candidates if may_be(guess, language)]:
        traditional = guess == "zh" and pycld2.detect(text, isPlainText=True)[2][0][1] == "zh-Hant"
        agreeing.sort(key=lambda found: (found.identifier_code != guess, (found.script.code == "Hant") != traditional))
        return agreeing[0].code
    if guess is None or word_count < FEWEST_WORDS:
        return candidates[0].code
    # It takes a language that it does not know for a neighbour, but English is nobody's neighbour.
    unknown = [language.code for language in candidates if not cld2_knows(language)]
    return unknown[0] if unknown and guess != "en" else None


@cache
def _common_words(language: Language) -> NDArray[np.uint32]:
    hashes = find_words(pl.Series([language.common_words])).hashes
    table = np.zeros(1 << 16, np.uint32)
    table[hashes.astype(np.uint16)] = hashes
    return table


@cache
def _cld2_languages() -> frozenset[str | None]:
    detected = frozenset(pycld2.DETECTED_LANGUAGES)
    return frozenset(_CLD2_CODES.get(code, code) for name, code in pycld2.LANGUAGES if name in detected)
