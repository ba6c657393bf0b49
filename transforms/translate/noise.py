"""Noise for a synthetic source, so that a model learns less of the translator's style and more of the target's."""

import random

from transforms.text.terms import Term

# The values of Edunov et al. (2018), "Understanding Back-Translation at Scale".
DROP_CHANCE = 0.1
MOST_PLACES_MOVED = 3


def add_noise(text: str, terms: list[Term]) -> str:
    """Drop and shuffle words, the same way each time. Terms and numbers move whole and are never dropped."""
    chance = random.Random(text)
    # Stored text has no control characters, so this one can hold a term's words together.
    for term in sorted({term.expected for term in terms}, key=lambda term: (-len(term), term)):
        text = text.replace(term, term.replace(" ", "\0") + "\1")
    words = text.split(" ")
    kept = [word for word in words if chance.random() >= DROP_CHANCE or any(c == "\1" or c.isdigit() for c in word)]
    places = sorted(
        (place + chance.uniform(0, MOST_PLACES_MOVED + 1), word) for place, word in enumerate(kept or words)
    )
    return " ".join(word for _, word in places).replace("\0", " ").replace("\1", "")
