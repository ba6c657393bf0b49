"""Get the lines of a PDF's pages, and refuse a PDF that is no transcript."""

import io
import re
from collections.abc import Iterator
from functools import cache
from statistics import median

from schemas import limits
from schemas.errors import UnreadableError

# A scan has at most a stamp or a page number as text.
SCAN_WORDS_PER_PAGE = 3
# Running text fills its lines, and ends a sentence every twenty words or so. Slides do neither.
PROSE_WORDS_PER_LINE = 9
PROSE_WORDS_PER_SENTENCE = 45

_SENTENCE_END = re.compile(r"[^\d\s.] ?[.?!।৷|](?!\S)")
_INDIC = re.compile("[\u0900-\u0dff]")
_LOOSE_SYMBOL = re.compile(r"\( \)|^[=≤≥−+]|[=≤≥−+] ?[.,]?$", re.MULTILINE)


@cache
def pdf_reader() -> str:
    """Name the library that extracts text."""
    try:
        import pdftotext  # noqa: F401
    except ImportError:
        return "pypdfium2"
    return "pdftotext"


def pdf_pages(data: bytes) -> list[list[str]]:
    """Return each page's lines that have text, in the order they were written."""
    texts, landscape = _extract(data)
    pages = [[" ".join(words) for line in re.split("[\r\n]", text) if (words := line.split())] for text in texts]
    lengths = [line.count(" ") + 1 for page in pages for line in page]
    if sum(lengths) <= SCAN_WORDS_PER_PAGE * len(pages):
        raise UnreadableError("no text layer")
    sentences = sum(len(_SENTENCE_END.findall(text)) for text in texts)
    if median(lengths) < PROSE_WORDS_PER_LINE and (landscape or sum(lengths) > PROSE_WORDS_PER_SENTENCE * sentences):
        raise UnreadableError("slides, not a transcript" if landscape else "slides or notes, not a transcript")
    return pages


def _extract(data: bytes) -> tuple[list[str], bool]:
    """Return each page's text, and whether most pages are wider than high."""
    import pypdfium2

    from transforms.read.pdf.clusters import cluster_text

    try:
        with pypdfium2.PdfDocument(data) as document:
            sizes = [document.get_page_size(index) for index in range(len(document))]
            if pdf_reader() == "pdftotext":
                pages = _poppler_pages(data)
            else:
                # PDFium joins a word that is hyphenated across lines, and marks the place.
                pages = (page.get_textpage().get_text_range().replace("\ufffe", "-\n") for page in document)
            texts, size = [], 0
            for index, text in enumerate(pages):
                if (size := size + len(text)) > limits.TRACK_BYTES:
                    raise UnreadableError(
                        f"holds more text than the limit of {limits.TRACK_BYTES // limits.MEGABYTE} MB"
                    )
                texts.append((_INDIC.search(text) and cluster_text(document[index])) or text)
    except pypdfium2.PdfiumError as error:
        raise UnreadableError("locked with a password" if "password" in str(error) else "damaged PDF") from None
    return texts, 2 * sum(width > height for width, height in sizes) > len(sizes)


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
