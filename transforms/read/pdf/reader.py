"""PDF transcripts as blocks."""

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.plain_text import HEAD_BYTES, refuse_web_page
from transforms.read.prose import paragraphs
from transforms.read.reader import Block, Omission, RawFile, Reader


class PdfReader(Reader):
    suffixes = ("pdf",)
    speech = True
    max_bytes = limits.WHOLE_FILE_BYTES

    def recognises(self, file: RawFile) -> bool:
        return file.data.startswith(b"%PDF-") or (file.suffix == "pdf" and b"%PDF-" in file.data[:HEAD_BYTES])

    def read(self, file: RawFile) -> list[Block | Omission]:
        # These are slow to load, and most runs have no PDF.
        from transforms.read.pdf.layout import printed_lectures
        from transforms.read.pdf.pages import pdf_pages

        if not self.recognises(file):
            refuse_web_page(file)
            raise UnreadableError("not a PDF" if file.data.strip() else "empty file")
        pages, left_out = pdf_pages(file)
        blocks = []
        for title, lines, recognised in printed_lectures(pages, file.languages):
            lecture = [Block(" ".join(title), "title", level=1), *paragraphs(lines, file.languages)]
            blocks += [block._replace(recognised=recognised) for block in lecture]
        return [*blocks, *left_out]
