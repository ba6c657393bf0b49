"""Noise for a synthetic source, so that a model learns less of the translator's style and more of the target's."""

import random
import re
from collections.abc import Iterable

import regex

from transforms.text.segment import UNSPACED_LETTERS, with_word_spaces
from transforms.text.terms import Term

# The values of Edunov et al. (2018), "Understanding Back-Translation at Scale".
DROP_CHANCE = 0.1
MOST_PLACES_MOVED = 3

_UNSPACED = regex.compile(f"[{UNSPACED_LETTERS}]")
_NEEDLESS_SPACE = regex.compile(f"(?<=[{UNSPACED_LETTERS}]) | (?=[{UNSPACED_LETTERS}])")


def add_noise(text: str, terms: list[Term]) -> str:
    """Drop and shuffle words, the same way each time. Terms and numbers move whole and are never dropped."""
    chance = random.Random(text)
    expected = sorted({term.expected for term in terms}, key=lambda term: (-len(term), term))
    if _UNSPACED.search(text):
        pieces = re.split(f"({'|'.join(map(re.escape, expected))})", text) if expected else [text]
        text = " ".join(
            piece if piece in expected else with_word_spaces(piece.strip()) for piece in pieces if piece.strip()
        )
    # Stored text has no control characters, so this one can hold a term's words together.
    for term in expected:
        text = text.replace(term, term.replace(" ", "\0") + "\1")
    words = text.split(" ")
    kept = [word for word in words if chance.random() >= DROP_CHANCE or any(c == "\1" or c.isdigit() for c in word)]
    places = sorted(
        (place + chance.uniform(0, MOST_PLACES_MOVED + 1), word) for place, word in enumerate(kept or words)
    )
    return join_words(word.replace("\1", "") for _, word in places).replace("\0", " ")


def join_words(words: Iterable[str]) -> str:
    """With spaces, except beside the letters of a script that has none."""
    return str(_NEEDLESS_SPACE.sub("", " ".join(words)))
