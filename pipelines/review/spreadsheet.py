"""A vendor's batch as a workbook. It may come back as one, or as the CSV or TSV that a spreadsheet saves."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from pipelines.review.batch import Returned, context, unit_id
from pipelines.review.cell import ReviewCell
from schemas.errors import UnreadableError
from schemas.languages import get_language
from transforms.read.files import decode
from transforms.read.tables.columns import HEADER_ROWS
from transforms.read.tables.header import SEPARATORS
from transforms.read.tables.workbook import sheets

_WIDTHS = {
    "id": 21, "source": 55, "translation": 60, "decision": 10, "adequacy": 10, "fluency": 10, "comment": 25,
    "context": 70, "link": 45, "batch": 16,
}  # fmt: skip
_REQUIRED = ("id", "source", "translation")
_EDITABLE = ("translation", "decision", "adequacy", "fluency", "comment")
_READ = ("id", "source", *_EDITABLE, "batch")
_CHOICES = {"decision": ["accept", "reject"], "adequacy": list("12345"), "fluency": list("12345")}
_INSTRUCTIONS = (
    "Correct each translation in its own cell. A changed translation needs no decision.",
    "If a translation is right as it is, choose accept. If it is not worth correcting, choose reject.",
    "A row with neither a change nor a decision counts as not reviewed.",
    "Ratings are optional, and are of the translation as it came to you.",
    "Adequacy: 1 has none of the meaning, and 5 all of it. Fluency: 1 cannot be understood, and 5 is flawless.",
    "Leave id, source and batch as they are. You may filter, add columns, and sort whole rows: never one column alone.",
    "Send the file back as .xlsx.",
)


def write_workbook(cells: Sequence[ReviewCell], batch: str) -> bytes:
    """A sheet for each language."""
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        heading = book.add_format({"bold": True, "bottom": 1})
        formats = {
            (editable, direction): book.add_format(_format(editable, direction))
            for editable, direction in product((True, False), ("ltr", "rtl"))
        }
        languages = list(dict.fromkeys(cell.language for cell in cells))
        for language, title in zip(languages, _sheet_names(languages), strict=True):
            sheet = book.add_worksheet(title)
            own = [cell for cell in cells if cell.language == language]
            rows = [_row(cell, batch) for cell in own]
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(rows), len(_WIDTHS) - 1)
            for column, (name, width) in enumerate(_WIDTHS.items()):
                sheet.set_column(column, column, width, formats[True, _direction(own[0], name)])
                sheet.write_string(0, column, name, heading)
                if name in _CHOICES:
                    sheet.data_validation(1, column, len(rows), column, {"validate": "list", "source": _CHOICES[name]})
                for number, (cell, row) in enumerate(zip(own, rows, strict=True), 1):
                    if value := row.get(name):
                        # The library would write `<r>…</r>` as markup. The import strips the space.
                        value += " " * value.endswith("</r>")
                        sheet.write_string(number, column, value, formats[name in _EDITABLE, _direction(cell, name)])
        book.add_worksheet("Instructions").write_column(0, 0, _INSTRUCTIONS)
    return buffer.getvalue()


def _format(editable: bool, direction: str) -> dict[str, object]:
    # With the text format, a cell that starts with `=` is still text after someone has edited it.
    text = {"num_format": "@", "text_wrap": True, "valign": "top"}
    # Left to itself, a spreadsheet goes by the first letter, which may be that of an English term.
    right_to_left = {"reading_order": 2, "align": "right"} if direction == "rtl" else {}
    return {**text, **right_to_left, **({} if editable else {"bg_color": "#F2F2F2"})}


def _direction(cell: ReviewCell, column: str) -> str:
    code = {"translation": cell.language, "source": cell.source_language, "context": cell.source_language}.get(column)
    return get_language(code).direction if code else "ltr"


def _sheet_names(languages: list[str]) -> list[str]:
    """The language's name, or its code where Excel would refuse that."""
    names = [get_language(code).name for code in languages]
    return [
        name if names.count(name) == 1 and re.fullmatch(r"[\w ()-]{1,31}", name) else code
        for code, name in zip(languages, names, strict=True)
    ]


def _row(cell: ReviewCell, batch: str) -> dict[str, str | None]:
    names = unit_id(cell.id, cell.language), cell.source, cell.text
    return {**dict(zip(_REQUIRED, names, strict=True)), "context": context(cell), "link": cell.link, "batch": batch}


def read_workbook(data: bytes) -> list[Returned]:
    return _read_tables(sheet.fill_null("").rows() for sheet in sheets(data))


def read_delimited(data: bytes) -> list[Returned]:
    text = decode(data)

    def rows(separator: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)

    try:
        return _read_tables(
            list(rows(mark)) for mark in SEPARATORS if any(map(_is_header, islice(rows(mark), HEADER_ROWS)))
        )
    except csv.Error as error:
        raise UnreadableError(f"not a table: {error}") from None


def _is_header(row: Sequence[str]) -> bool:
    return set(_REQUIRED) <= {cell.strip().casefold() for cell in row}


def _read_tables(tables: Iterable[Sequence[Sequence[str]]]) -> list[Returned]:
    found, headed = [], False
    for table in tables:
        columns: dict[str, int] = {}
        for row in table:
            if _is_header(row):
                names = [cell.strip().casefold() for cell in row]
                if twice := [name for name in _READ if names.count(name) > 1]:
                    raise UnreadableError(f"two columns are headed {twice[0]}: rename the one that should not be read")
                columns, headed = {name: names.index(name) for name in _READ if name in names}, True
                continue
            cells = {name: row[at].strip() if at < len(row) else "" for name, at in columns.items()}
            if any(cells.values()):
                found.append(Returned(**cells))
    if not headed:
        raise UnreadableError(f"no sheet has the headings {', '.join(_REQUIRED)}")
    return found
