"""Which of the programs that read PDFs are installed."""

from functools import cache


@cache
def pdf_reader() -> str:
    """Name the library that extracts text."""
    try:
        import pdftotext  # noqa: F401
    except ImportError:
        return "pypdfium2"
    return "pdftotext"


def pdf_tools() -> str:
    """Names whatever outside Python's packages decides the text that a PDF gives."""
    from transforms.read.pdf.tesseract import installed_models

    return ", ".join([pdf_reader(), *installed_models().values()])
