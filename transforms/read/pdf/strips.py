"""Read small pieces of a page together, because starting Tesseract costs more than a word does."""

import numpy as np

from transforms.read.pdf.tesseract import MARGIN, ONE_COLUMN, Picture, Word, recognise

# Tesseract takes no picture that is more than twice as high.
SHEET_PIXELS = 16_000


def recognise_each(strips: list[Picture], model: str, cache: str | None) -> list[list[Word]]:
    """Return the words of each strip, with `left` and `right` counted from its own edge."""
    per_sheet = max(SHEET_PIXELS // (max(map(len, strips), default=0) + 2 * MARGIN), 1)
    sheets = (strips[start : start + per_sheet] for start in range(0, len(strips), per_sheet))
    return [words for sheet in sheets for words in _one_below_the_other(sheet, model, cache)]


def _one_below_the_other(strips: list[Picture], model: str, cache: str | None) -> list[list[Word]]:
    width = max(strip.shape[1] for strip in strips) + MARGIN
    padded = [
        np.pad(strip, ((MARGIN, MARGIN), (MARGIN, width - strip.shape[1])), constant_values=255) for strip in strips
    ]
    bottoms = np.cumsum([len(strip) for strip in padded])
    readings: list[list[Word]] = [[] for _ in strips]
    for word in recognise(np.vstack(padded), model, ONE_COLUMN, cache):
        strip = int(np.searchsorted(bottoms[:-1], (word.top + word.bottom) / 2))
        readings[strip].append(word._replace(left=word.left - MARGIN, right=word.right - MARGIN))
    return readings
