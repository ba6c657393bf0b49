"""Words in the scripts that put no spaces between them: Chinese, Japanese, Thai, Lao, Khmer and Burmese."""

from collections.abc import Iterable
from functools import cache

import polars as pl
import regex

from schemas.languages import get_language
from schemas.languages.scripts import UNSPACED_SCRIPTS, get_script

# For use inside a character class of Polars or `regex`.
UNSPACED_LETTERS = "".join(get_script(code).pattern for code in UNSPACED_SCRIPTS) + "ー"
# Chinese and Japanese put no space after their punctuation either. Thai parts its sentences with one.
_JOINED_SCRIPTS = ("Hans", "Hant", "Jpan")
_WIDE = r"[\p{sc=Hani}\p{sc=Hira}\p{sc=Kana}ー\u3001-\u303f\uff01-\uff65]"
# A word ends where its script does.
_WORD = (
    r"\d+|\p{Latin}+|\p{Han}+|\p{Hiragana}+|[\p{Katakana}ー]+"
    r"|[[\p{L}\p{M}\u200c\u200d۽۾]--[\p{Latin}\p{Han}\p{Hiragana}\p{Katakana}]]+"
)
# What may stand between such a character and the join.
_QUOTES = "“”‘’\"'…—)"
_QUOTES_LOOKED_PAST = 4


def with_word_spaces(text: str) -> str:
    """Put a space between the words that ICU's dictionaries find. Other scripts stay as they are."""
    return str(_unspaced_run().sub(_spaced_out, text))


def with_word_spaces_each(texts: pl.Series) -> pl.Series:
    rows = texts.str.contains(f"[{UNSPACED_LETTERS}]").arg_true()
    return texts.clone().scatter(rows, list(map(with_word_spaces, texts.gather(rows)))) if len(rows) else texts


def distinct_words(texts: pl.Series) -> pl.Series:
    """The words of these texts in small letters, cut as `find_words` cuts them, in no order."""
    pieces = with_word_spaces_each(texts.str.split(" ").explode().unique())
    return pieces.str.to_lowercase().str.extract_all(_WORD).explode().drop_nulls().unique()


def join_text(pieces: Iterable[str], language: str) -> str:
    """Join sentences, cues or lines, with a space wherever the language would have one."""
    if get_language(language).script.code not in _JOINED_SCRIPTS:
        return " ".join(pieces)
    joined: list[str] = []
    for piece in filter(None, pieces):
        joined += [separator(joined[-1], piece), piece] if joined else [piece]
    return "".join(joined)


def separator(before: str, after: str) -> str:
    """What stands between two pieces of Chinese or Japanese: nothing, unless both are in another script there."""
    last = before[-_QUOTES_LOOKED_PAST:].rstrip(_QUOTES)[-1:]
    first = after[:_QUOTES_LOOKED_PAST].lstrip(_QUOTES)[:1]
    return "" if _wide().search(last + first) else " "


def _spaced_out(run: regex.Match[str]) -> str:
    from icu4py.breakers import WordBreaker

    # ICU chooses the dictionary by the script, whatever the locale.
    return " ".join(WordBreaker(run[0], "en"))


@cache
def _unspaced_run() -> regex.Pattern[str]:
    return regex.compile(rf"(?V1)[[{UNSPACED_LETTERS}]--\d]{{2,}}")


@cache
def _wide() -> regex.Pattern[str]:
    return regex.compile(_WIDE)
