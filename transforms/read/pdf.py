"""The text of a PDF's pages."""

from importlib.util import find_spec


def pdf_reader() -> str:
    return "pdftotext" if find_spec("pdftotext") else "pypdfium2"


def pdf_pages(data: bytes) -> list[str]:
    import pypdfium2

    return [page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(data)]
