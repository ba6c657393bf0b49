"""Where to divide text that is too long for a translator."""

import re

from schemas.languages import ALL_SENTENCE_MARKS
from transforms.text.segment import join_text

# From the most harmless place to the least. Chinese and Japanese marks have no space after them.
_BREAKS = (
    re.compile(rf"(?<=[{re.escape(ALL_SENTENCE_MARKS)}])\s|(?<=[。！？])"),
    re.compile(r"(?<=[;:,،؛])\s|(?<=[，、；])"),
    re.compile(r"\s"),
)
# A break nearer than this share to either end would make too little progress.
_MARGIN = 0.15


def halves(text: str) -> list[str]:
    """Divide text of two or more characters at a sentence's end, else a clause's, else a space, near its middle."""
    margin, middle = int(len(text) * _MARGIN), len(text) // 2
    for pattern in _BREAKS:
        if breaks := [found.span() for found in pattern.finditer(text, margin + 1, len(text) - margin - 1)]:
            start, end = min(breaks, key=lambda span: abs(span[0] - middle))
            return [text[:start], text[end:]]
    return [text[:middle], text[middle:]]


def rejoin(translations: list[str | None], language: str) -> str | None:
    """Half a translation is none."""
    return join_text(filter(None, translations), language) if all(translations) else None
