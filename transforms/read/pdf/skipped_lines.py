"""Read the lines that Tesseract passed over."""

from statistics import median

import numpy as np

from transforms.read.pdf.tesseract import INK, MARGIN, ONE_LINE, Picture, Word, recognise

# A line of text is between these multiples of a word's height.
LINE_HEIGHTS = (0.6, 2.0)
MOST_SKIPPED_LINES = 8


def with_skipped_lines(words: list[Word], picture: Picture, model: str, cache: str | None) -> list[Word]:
    """Tesseract now and then passes over a whole line, which would splice the sentences around it."""
    if not words:
        return words
    left, right = min(word.left for word in words), max(word.right for word in words)
    inked = (picture[:, left:right] < INK).sum(axis=1) > (right - left) / 200
    for word in words:
        inked[word.top : word.bottom] = False
    height = median(word.bottom - word.top for word in words)
    bands = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2).tolist()
    lines = [(top, bottom) for top, bottom in bands if LINE_HEIGHTS[0] < (bottom - top) / height < LINE_HEIGHTS[1]]
    for top, bottom in lines[:MOST_SKIPPED_LINES]:
        above = max(top - MARGIN // 3, 0)
        start = max(left - MARGIN, 0)
        strip = picture[above : bottom + MARGIN // 3, start : right + MARGIN]
        found = [
            Word((0, top), word.left + start, top, word.right + start, bottom, word.confidence, word.text)
            for word in recognise(strip, model, ONE_LINE, cache)
            if word.text.strip(".")
        ]
        place = next((index for index, word in enumerate(words) if word.top > top), len(words))
        words = [*words[:place], *found, *words[place:]]
    return words
