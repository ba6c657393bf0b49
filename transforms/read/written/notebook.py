"""Jupyter notebooks: their Markdown cells. Code and its output are left out."""

import json

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.plain_text import plain_text
from transforms.read.reader import Block, RawFile, Reader
from transforms.read.written.markdown import MARKDOWN_BYTES, markdown_blocks


class NotebookReader(Reader):
    suffixes = ("ipynb",)
    # Most of a large notebook is pictures.
    max_bytes = 256 * limits.MEGABYTE

    def read(self, file: RawFile) -> list[Block]:
        try:
            notebook = json.loads(plain_text(file))
        except (json.JSONDecodeError, RecursionError) as error:
            raise UnreadableError(f"broken JSON: {error}") from None
        try:
            # Before version 4, the cells lay in worksheets.
            cells = [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]
            texts = [
                "#" * cell.get("level", 0) + " " + "".join(cell["source"])
                for cell in cells
                if cell["cell_type"] in ("markdown", "heading")
            ]
        except (AttributeError, KeyError, TypeError):
            raise UnreadableError("not a Jupyter notebook") from None
        if sum(map(len, texts)) > MARKDOWN_BYTES:
            raise UnreadableError(f"its text is larger than the limit of {MARKDOWN_BYTES // limits.MEGABYTE} MB")
        return [block for text in texts for block in markdown_blocks(text.removeprefix(" "))]
