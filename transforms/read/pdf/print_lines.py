"""Tell a picture of text from a figure without reading it: print lies in low bands of many strokes."""

from typing import Any

import numpy as np

from transforms.read.pdf.tesseract import Picture

# A page is looked at in narrow strips, so that the lines of a crooked scan stay apart. Sizes are in pixels.
PAGE_SIDE, STRIP_WIDTH = 1200, 70
LOWEST_LINE, TALLEST_LINE = 4, 40
# Ink differs from the paper by this many of 255 greys.
INK_CONTRAST = 50
# A row of letters has at least two strokes in a strip. A curve or a frame has one.
FEWEST_EDGES = 4
# How many pieces of lines, each a strip wide, make a line of text and a page of it.
LINE_OF_TEXT, PAGE_OF_TEXT = 5, 80


def line_pieces(page: Any) -> int:
    """How much print a PDF's page shows, upright or on its side."""
    bitmap = page.render(scale=PAGE_SIDE / max(*page.get_size(), 1), grayscale=True, draw_annots=False)
    picture = bitmap.to_numpy().reshape(bitmap.height, bitmap.width)
    return max(_level_pieces(picture), _level_pieces(picture.T))


def _level_pieces(picture: Picture) -> int:
    strips = picture.shape[1] // STRIP_WIDTH
    if not strips:
        return 0
    greys = picture[:, : strips * STRIP_WIDTH].reshape(len(picture), strips, STRIP_WIDTH).transpose(1, 0, 2)
    ink = np.abs(greys - np.median(greys, axis=(1, 2), keepdims=True)) > INK_CONTRAST
    lettered = np.diff(ink).sum(axis=2) >= FEWEST_EDGES
    tops_and_bottoms = np.flatnonzero(np.diff(lettered, prepend=False, append=False))
    heights = tops_and_bottoms[1::2] - tops_and_bottoms[::2]
    return int(np.count_nonzero((heights >= LOWEST_LINE) & (heights <= TALLEST_LINE)))
