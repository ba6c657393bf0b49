"""Read the text that a PDF's pages carry, and judge whether it can be trusted."""

import io
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.pdf.damage import INDIC_WORD, damaged_pages, is_unmapped, seems_legacy
from transforms.read.pdf.print_lines import PAGE_OF_TEXT, line_pieces
from transforms.read.pdf.scans import picture_share
from transforms.read.pdf.tools import pdf_reader
from transforms.read.prose import HOLE

Flaw = Literal["scanned", "damaged", "legacy"]

# A scan has at most a page number as text or, over a picture of this much of the page, a stamp.
BLANK_WORDS, STAMP_WORDS, SCAN_SHARE = 3, 20, 0.8
# A scan that was pasted within the margins covers this much. Pictures of slides cover less.
PASTED_SCAN_SHARE = 0.5
# A page with fewer Indic words among its own is in another language, and is not recognised for their sake.
INDIC_SHARE = 0.1

_LOOSE_SYMBOL = re.compile(r"\( \)|^[=≤≥−+]|[=≤≥−+] ?[.,]?$", re.MULTILINE)


class Layer(NamedTuple):
    lines: list[str]
    flaw: Flaw | None = None
    # An OCR program laid it over a scan.
    recognised: bool = False

    @property
    def words(self) -> int:
        return sum(line.count(" ") + 1 for line in self.lines)

    @property
    def is_blank(self) -> bool:
        return self.words <= BLANK_WORDS


def read_layers(document: Any, data: bytes, may_be_legacy: bool) -> list[Layer]:
    texts = _texts(document, data)
    layers = [_layer(text, may_be_legacy) for text in texts]
    if indic := {number for number, text in enumerate(texts) if INDIC_WORD.search(text)}:
        for number, layer in _indic_layers(texts, data, indic, may_be_legacy):
            layers[number] = layer
    mostly_blank = 2 * sum(layer.is_blank for layer in layers) > len(layers)
    for number, layer in enumerate(layers):
        if layer.words <= STAMP_WORDS and _is_scan(document[number], layer.is_blank, mostly_blank):
            layers[number] = layer._replace(flaw="scanned")
    return layers


def _layer(text: str, may_be_legacy: bool) -> Layer:
    lines = [" ".join(words) for line in re.split("[\r\n]", text) if (words := line.split())]
    if text.count(" ") > STAMP_WORDS and is_unmapped(text):
        return Layer(lines, "damaged")
    return Layer(lines, "legacy" if may_be_legacy and seems_legacy(lines) else None)


def _indic_layers(texts: list[str], data: bytes, numbers: set[int], may_be_legacy: bool) -> Iterator[tuple[int, Layer]]:
    from transforms.read.pdf.glyphs import WrittenPage, written_pages

    pages = {number: WrittenPage(texts[number]) for number in numbers}
    pages.update(written_pages(data, numbers))
    damaged = damaged_pages(pages)
    for number, page in pages.items():
        is_indic = len(INDIC_WORD.findall(page.text)) >= INDIC_SHARE * len(page.text.split())
        text = page.text if is_indic or page.has_spans else texts[number]
        if number in damaged and not is_indic:
            text = INDIC_WORD.sub(HOLE, text)
        layer = _layer(text, may_be_legacy)._replace(recognised=page.invisible)
        yield number, layer._replace(flaw="damaged") if number in damaged and is_indic else layer


def _is_scan(page: Any, is_blank: bool, among_blanks: bool) -> bool:
    """Where most pages have no text, anything on them may be text: drawn as outlines, or scanned in strips."""
    if is_blank and among_blanks:
        return next(page.get_objects(), None) is not None
    share = picture_share(page)
    may_be_text = is_blank and (share >= PASTED_SCAN_SHARE or not share)
    return share >= SCAN_SHARE or (may_be_text and line_pieces(page) >= PAGE_OF_TEXT)


def _texts(document: Any, data: bytes) -> list[str]:
    if pdf_reader() == "pdftotext":
        pages = _poppler_pages(data)
    else:
        # PDFium joins a word that is hyphenated across lines, and marks the place.
        pages = (page.get_textpage().get_text_range().replace("\ufffe", "-\n") for page in document)
    texts, size = [], 0
    for text in pages:
        if (size := size + len(text)) > limits.TRACK_BYTES:
            raise UnreadableError(f"holds more text than the limit of {limits.TRACK_BYTES // limits.MEGABYTE} MB")
        texts.append(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    if len(texts) != len(document):
        raise UnreadableError("damaged PDF")
    return texts


def _poppler_pages(data: bytes) -> Iterator[str]:
    import pdftotext

    try:
        # Poppler's default order moves speaker labels and drops the hyphen of "X-ray". The order of writing is right
        # for prose, even in columns, but a formula's symbols are written in any order and must be read by position.
        by_position = pdftotext.PDF(io.BytesIO(data), physical=True)
        for index, page in enumerate(pdftotext.PDF(io.BytesIO(data), raw=True)):
            yield by_position[index] if _LOOSE_SYMBOL.search(page) else page
    except pdftotext.Error:
        raise UnreadableError("damaged PDF") from None
