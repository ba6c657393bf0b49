"""Read a PDF page whose Indic syllables are spelt out in `ActualText` spans, as browsers and Google Docs write them.

PDFium and Poppler both misjudge the width of such a span and put spaces inside words, and PDFium repeats a span that
has several glyphs. Here a word ends only where a space was drawn.
"""

import ctypes
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

# A drawn space has no ink, and so no width.
BLANK_POINTS = 0.01


class _Run(NamedTuple):
    """One of the page's text objects."""

    blanks_before: int
    span: int | None


def cluster_text(page: pypdfium2.PdfPage) -> str | None:
    """Return None for a page with no such spans, or with no drawn spaces to go by."""
    runs: dict[int | None, _Run] = {}
    blanks = 0
    for item in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        left, _, right, _ = item.get_bounds()
        span = _span(item.raw)
        blanks += span is None and right - left < BLANK_POINTS
        runs[_address(item.raw)] = _Run(blanks, span)
    if not blanks or not any(run.span for run in runs.values()):
        return None
    text = page.get_textpage()
    characters = [""]
    spelt_by: dict[int, int | None] = {}
    blanks = 0
    for index in range(text.count_chars()):
        character = chr(raw.FPDFText_GetUnicode(text, index))
        if raw.FPDFText_IsGenerated(text, index):
            if character != " " or characters[-1].isascii():
                characters.append(character)
            continue
        item = _address(raw.FPDFText_GetTextObject(text, index))
        run = runs.get(item, _Run(blanks, None))
        if run.span is None or spelt_by.setdefault(run.span, item) == item:
            characters += [" " * (run.blanks_before != blanks), "-\n" if character == "\x02" else character]
            blanks = run.blanks_before
    return "".join(characters).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _span(item: Any) -> int | None:
    for index in range(raw.FPDFPageObj_CountMarks(item)):
        mark = raw.FPDFPageObj_GetMark(item, index)
        if raw.FPDFPageObjMark_GetParamValueType(mark, b"ActualText"):
            return _address(mark)
    return None


def _address(handle: Any) -> int | None:
    return ctypes.cast(handle, ctypes.c_void_p).value
