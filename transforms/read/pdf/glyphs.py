"""Read a page of Indic text glyph by glyph, in the order in which it was written.

Such text is drawn out of order, and a sound PDF spells each syllable out in an `ActualText` span. PDFium and Poppler
go by where the glyphs lie: they put spaces inside words, leave others out, and drop marks that overlap.
"""

import io
import logging
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.utils import decode_text

from transforms.read.prose import HOLE

# In units of the font's size: a step across that starts a line, and gaps that part words.
LINE_STEP = 0.7
WORD_GAP, GAP_BESIDE_DRAWN_SPACES, GAP_BETWEEN_SCRIPTS = 0.12, 0.2, 0.5
# The rendering mode of the text that an OCR program lays over a scan.
INVISIBLE = 3
# Stands for a small gap until it is known whether the page draws its spaces.
_GAP = "\0"
_INDIC_PAIR = re.compile("[\u0900-\u0dff]{2}")

# Without a handler, Python prints each of its remarks on a file's syntax.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class WrittenPage:
    text: str
    # That of most of its glyphs beyond ASCII. Fonts are what is damaged, so pages that share one are judged together.
    font: str = ""
    has_spans: bool = False
    invisible: bool = False
    # What its glyphs stand for, where that is several Indic characters. Only shaped text has such glyphs.
    ligatures: frozenset[str] = frozenset()


def written_pages(data: bytes, numbers: Collection[int]) -> Iterator[tuple[int, WrittenPage]]:
    """Pages that pdfminer cannot parse are left out. It raises nearly any class of error for them."""
    resources = PDFResourceManager()
    try:
        pages = list(PDFPage.get_pages(io.BytesIO(data), maxpages=max(numbers) + 1))
    except Exception:
        return
    for number, page in enumerate(pages):
        if number in numbers:
            device = _Glyphs(resources)
            try:
                PDFPageInterpreter(resources, device).process_page(page)
            except Exception:
                continue
            yield number, device.page()


@dataclass
class _Cluster:
    """A span, or a glyph with the marks after it. Its edges are measured along the line."""

    text: str
    start: float
    end: float
    size: float


def _line_text(line: list[_Cluster]) -> str:
    # Letters that the main font lacks are drawn after the spaces and digits between them.
    if any(after.start < before.start - before.size for before, after in pairwise(line)):
        line = sorted(line, key=lambda cluster: cluster.start)
    pieces, reach = [line[0].text], line[0].end
    for before, cluster in pairwise(line):
        if (gap := cluster.start - reach) > WORD_GAP * cluster.size:
            # LibreOffice leaves room where the script changes, as in "5वीं".
            sure = GAP_BESIDE_DRAWN_SPACES if cluster.text.isascii() == before.text.isascii() else GAP_BETWEEN_SCRIPTS
            pieces.append(" " if gap > sure * cluster.size else _GAP)
        pieces.append(cluster.text)
        reach = max(reach, cluster.end)
    return "".join(pieces)


class _Glyphs(PDFTextDevice):
    def __init__(self, resources: PDFResourceManager) -> None:
        super().__init__(resources)
        self._lines: list[list[_Cluster]] = []
        # For each open tag: its `ActualText` until that has been written, then "". None if it has none.
        self._spans: list[str | None] = []
        self._fonts: Counter[str] = Counter()
        self._modes: Counter[int] = Counter()
        self._drawn: set[tuple[int, int, int]] = set()
        self._mapped: set[str] = set()
        self._has_spans = False
        self._baseline = math.inf

    def page(self) -> WrittenPage:
        text = "\n".join(map(_line_text, self._lines)).encode(errors="replace").decode()
        text = text.replace(_GAP, "" if text.count(" ") > text.count(_GAP) else " ")
        font = max(self._fonts, key=self._fonts.__getitem__, default="")
        invisible = 2 * self._modes[INVISIBLE] > self._modes.total()
        return WrittenPage(text, font, self._has_spans, invisible, frozenset(filter(_INDIC_PAIR.search, self._mapped)))

    def begin_tag(self, tag: Any, props: Any = None) -> None:
        spelt = props.get("ActualText") if isinstance(props, dict) else None
        if isinstance(spelt, bytes):
            self._has_spans = True
            self._spans.append(
                spelt[3:].decode(errors="replace") if spelt[:3] == b"\xef\xbb\xbf" else decode_text(spelt)
            )
        else:
            self._spans.append(None)

    def end_tag(self) -> None:
        del self._spans[-1:]

    def render_string(self, textstate: Any, *others: Any) -> None:
        self._modes[textstate.render] += 1
        super().render_string(textstate, *others)

    def render_char(
        self, matrix: Any, font: Any, fontsize: float, scaling: float, rise: float, cid: int, *_: Any
    ) -> float:
        advance: float = font.char_width(cid) * fontsize * scaling
        a, b, c, d, x, y = matrix
        scale, size = math.hypot(a, b) or 1, abs(fontsize) * math.hypot(c, d)
        span = next((depth for depth, spelt in enumerate(self._spans) if spelt is not None), None)
        text = _mapped(font, cid) if span is None else self._spans[span] or ""
        if span is not None:
            self._spans[span] = ""
        else:
            self._mapped.add(text)
        # Bold is sometimes made by drawing the text twice.
        if advance and text != " " and any((cid, round(x) + shift, round(y)) in self._drawn for shift in (-1, 0, 1)):
            return advance
        self._drawn.add((cid, round(x), round(y)))
        along, across = (x * a + y * b) / scale, (y * a - x * b) / scale
        cluster = _Cluster(text, along, along + advance * scale, size)
        # A mark with no width of its own may lie anywhere around its letter.
        if not self._lines or (advance and abs(across - self._baseline) > LINE_STEP * size):
            self._lines.append([cluster])
            self._baseline = across
        elif (advance or span is not None) and text:
            self._lines[-1].append(cluster)
        else:
            last = self._lines[-1][-1]
            last.text += text
            last.end = max(last.end, cluster.end) if advance else last.end
        self._fonts[str(font.fontname)] += not text.isascii()
        return advance


def _mapped(font: Any, cid: int) -> str:
    try:
        return str(font.to_unichr(cid)).replace(_GAP, HOLE)
    except PDFUnicodeNotDefined:
        return HOLE
