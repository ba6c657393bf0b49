"""Cut running text into sentences."""

import re
from functools import cache

from schemas.languages import LANGUAGES

# Ends a sentence whatever stands around it: a new paragraph or a new speaker.
BREAK = "\u2029"


@cache
def _candidates(language: str) -> re.Pattern[str]:
    marks = re.escape(LANGUAGES[language].script.sentence_marks)
    return re.compile(rf"[{marks}{BREAK}][{marks}]*+[\"'”’)]*+\s++")


def sentence_starts(text: str, language: str) -> list[int]:
    return [0, *(match.end() for match in _candidates(language).finditer(text))]


def split_sentences(text: str, language: str) -> list[str]:
    starts = sentence_starts(text, language)
    return [s for a, b in zip(starts, [*starts[1:], len(text)], strict=True) if (s := text[a:b].strip())]
