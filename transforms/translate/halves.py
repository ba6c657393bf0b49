"""Where to divide text that is too long for a translator."""

import re

# From the most harmless place to the least.
_BREAKS = tuple(map(re.compile, (r"(?<=[.?!।॥])\s", r"(?<=[;:,])\s", r"\s")))
# A break nearer than this share to either end would make too little progress.
_MARGIN = 0.15


def halves(text: str) -> list[str]:
    """Divide text of two or more characters at a sentence's end, else a clause's, else a space, near its middle."""
    margin, middle = int(len(text) * _MARGIN), len(text) // 2
    for pattern in _BREAKS:
        if places := [found.start() for found in pattern.finditer(text, margin + 1, len(text) - margin - 1)]:
            place = min(places, key=lambda place: abs(place - middle))
            return [text[:place], text[place + 1 :]]
    return [text[:middle], text[middle:]]


def rejoin(translations: list[str | None]) -> str | None:
    """Half a translation is none."""
    return " ".join(filter(None, translations)) if all(translations) else None
