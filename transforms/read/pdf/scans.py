"""Recognise the pages of a PDF that have no usable text layer, several at a time."""

import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from schemas import limits
from transforms.arrays.cores import available_cores
from transforms.read.pdf.recognition import RecognisedPage, read_picture
from transforms.read.pdf.tesseract import DPI, Picture

POINTS_PER_INCH = 72
# Each holds a picture of about 9 MB.
MOST_PAGES_AT_ONCE = 16


def picture_share(page: Any) -> float:
    """How much of the page its pictures cover."""
    from pypdfium2 import raw

    width, height = page.get_size()
    bounds = [
        item.get_bounds() for item in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM], max_depth=1)
    ]
    return float(sum((right - left) * (top - bottom) for left, bottom, right, top in bounds) / max(width * height, 1))


def recognised_pages(
    document: Any, numbers: list[int], printed: set[int], models: list[str], cache: str | None
) -> Iterator[RecognisedPage]:
    """`printed` pages draw their text with fonts, so their pictures are slides and figures, and are left out."""
    at_once = min(available_cores(), MOST_PAGES_AT_ONCE)
    waiting: deque[Future[RecognisedPage]] = deque()
    with ThreadPoolExecutor(at_once) as threads:
        for number in numbers:
            # PDFium must stay in one thread.
            picture = _rendered(document[number], without_pictures=number in printed)
            waiting.append(threads.submit(read_picture, picture, models, cache))
            if len(waiting) > at_once:
                yield waiting.popleft().result()
        yield from (page.result() for page in waiting)


def _rendered(page: Any, without_pictures: bool) -> Picture:
    from pypdfium2 import raw

    for item in list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=1)) if without_pictures else ():
        page.remove_obj(item)
        item.close()
    width, height = page.get_size()
    # Some scanners call a pixel a point, which makes the page as large as a door.
    scale = min(
        DPI / POINTS_PER_INCH, math.sqrt(limits.OCR_PIXELS / max(width * height, 1)), 20_000 / max(width, height, 1)
    )
    bitmap = page.render(scale=scale, grayscale=True, draw_annots=False)
    return np.array(bitmap.to_numpy(), np.uint8).reshape(bitmap.height, bitmap.width)
