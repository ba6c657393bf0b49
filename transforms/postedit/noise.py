"""The noise that the paper's denoiser learns to undo."""

import random

import polars as pl

from transforms.text.segment import with_word_spaces
from transforms.translate.noise import join_words


def add_noise(texts: pl.Series, drop: float, swap: float, seed: int) -> pl.Series:
    """Drop words, then swap neighbours. A text gets the same noise wherever it stands, and keeps at least a word."""
    noisy = [_noisy(with_word_spaces(text).split(), drop, swap, random.Random(f"{seed} {text}")) for text in texts]
    return pl.Series(texts.name, noisy, pl.String)


def _noisy(words: list[str], drop: float, swap: float, chance: random.Random) -> str:
    words = [word for word in words if chance.random() >= drop] or words
    place = 0
    while place < len(words) - 1:
        if chance.random() < swap:
            words[place], words[place + 1] = words[place + 1], words[place]
            place += 1
        place += 1
    return join_words(words)
