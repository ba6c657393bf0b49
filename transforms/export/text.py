"""The formats that people read: plain lines, TSV and TMX."""

from typing import BinaryIO

import polars as pl

from schemas.languages import get_language
from transforms.read.tables.columns import FORMULA
from transforms.read.tables.tmx import PROPERTY_PREFIX

_XML_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_TMX_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<tmx version="1.4">
<header creationtool="edu-corpus" creationtoolversion="1" segtype="sentence" o-tmf="edu-corpus" adminlang="en" \
srclang="{}" datatype="plaintext"/>
<body>
"""


def write_lines(rows: pl.DataFrame, file: BinaryIO) -> None:
    """Write a single column as it is. Stored text has no line breaks."""
    rows.write_csv(file, include_header=False, quote_style="never")


def write_tsv(rows: pl.DataFrame, file: BinaryIO) -> None:
    """Quote as spreadsheets do, and put an apostrophe before text that they would run as a formula."""
    rows.with_columns(pl.col(pl.String).str.replace(f"^{FORMULA}", "'$0")).write_csv(file, separator="\t")


def write_tmx(languages: tuple[str, ...], rows: pl.DataFrame, file: BinaryIO) -> None:
    """Write a unit on each line, with the other columns as its properties."""
    properties = [
        _element(f'<prop type="{PROPERTY_PREFIX}{name}">', name, "</prop>")
        for name in rows.columns
        if name not in languages
    ]
    tags = {code: get_language(code).tag for code in languages}
    variants = [_element(f'<tuv xml:lang="{tag}"><seg>', code, "</seg></tuv>") for code, tag in tags.items()]
    file.write(_TMX_HEAD.format(tags[languages[0]]).encode())
    unit = pl.concat_str(pl.lit("<tu>"), *properties, *variants, pl.lit("</tu>"), ignore_nulls=True)
    write_lines(rows.select(unit), file)
    file.write(b"</body>\n</tmx>\n")


def _element(opening: str, column: str, closing: str) -> pl.Expr:
    text = pl.col(column).cast(pl.String).str.replace_many(_XML_ESCAPES).str.replace_all(_NOT_XML, "\ufffd")
    return pl.concat_str(pl.lit(opening), text, pl.lit(closing))
