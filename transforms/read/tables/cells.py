"""Cut a block of CSV or TSV into records and cells.

CSV parsers strip or swallow a quotation mark that opens a cell without quoting it. Here it stays text.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import polars as pl

from transforms.arrays.lists import Offsets
from transforms.read.blocks import NEWLINE, cut


@dataclass(frozen=True)
class Records:
    # Of all records, one after another.
    cells: pl.Series
    # Which of them were in quotes.
    quoted: Offsets
    # For each record: its first cell, its number of cells, and the lines of the block above it.
    firsts: Offsets
    widths: Offsets
    lines: Offsets
    # The bytes and lines used. The rest of the block is a record whose quotes are still open.
    size: int
    line_count: int

    def row(self, index: int) -> list[str]:
        return self.cells.slice(self.firsts[index], self.widths[index]).to_list()

    def column(self, index: int) -> pl.Series:
        """Short records give nulls."""
        return self.cells.gather(pl.Series(self.firsts + index).set(pl.Series(self.widths <= index), None))

    @cached_property
    def last_filled(self) -> Offsets:
        """How many cells each record has without its trailing blank ones."""
        filled = self.cells.str.contains(r"\S").to_numpy() * np.arange(1, len(self.cells) + 1)
        return np.maximum(np.maximum.reduceat(filled, self.firsts) - self.firsts, 0)


def split_records(block: bytes, separator: str, quoting: bool, final: bool) -> Records | None:
    """Return None if no record ends in the block. In the final block, a quote left open is text."""
    data = np.frombuffer(block, np.uint8)
    breaks = np.flatnonzero((data == NEWLINE) | (data == ord(separator)))
    newlines = breaks[data[breaks] == NEWLINE]
    spans = _quoted_spans(block, separator, final) if quoting else np.empty(0, np.int64)
    breaks = breaks[np.searchsorted(spans, breaks, side="right") % 2 == 0]
    lasts = np.flatnonzero(data[breaks] == NEWLINE)
    if not len(lasts):
        return None
    breaks = breaks[: lasts[-1] + 1]
    size = int(breaks[-1]) + 1
    starts, ends = np.append(0, breaks[:-1] + 1), breaks.copy()
    ends[lasts] -= data[ends[lasts] - 1] == ord("\r")
    firsts = np.append(0, lasts[:-1] + 1)
    lines = np.searchsorted(newlines, starts[firsts])

    spans = spans[spans < size]
    quoted = np.searchsorted(breaks, spans[::2])
    starts[quoted] = spans[::2] + 1
    ends[quoted] = spans[1::2] - 1
    cells = cut(block, starts, ends)
    if len(quoted):
        cells.scatter(quoted, _unescaped(cells.gather(quoted)))
    line_count = int(np.searchsorted(newlines, size))
    return Records(cells, quoted, firsts, lasts - firsts + 1, lines, size, line_count)


def _quoted_spans(block: bytes, separator: str, final: bool) -> Offsets:
    """Return the start and end of each quoted cell, in one sorted array."""
    between = re.escape(separator)
    # The quote comes first so that the search can skip to it. A typed file may have a space after each separator.
    opening = rf'"(?:(?<![^{between}\n]")|(?<={between} "))'
    doubled = r'[^"]*+(?:""[^"]*+)*+'
    # Spark writes a backslash before a quote.
    escaped = r'[^"\\]*+(?:\\.[^"\\]*+)++'
    closing = rf'"(?=[ \r]*+[{between}\n])' + ("" if final else r"|\Z")
    cell = re.compile(rf"{opening}(?:{doubled}|{escaped})(?:{closing})".encode())
    return np.fromiter(chain.from_iterable(map(re.Match.span, cell.finditer(block))), np.int64)


def _unescaped(cells: pl.Series) -> pl.Series:
    undoubled = cells.str.replace_all('""', '"', literal=True)
    if not cells.str.contains('\\"', literal=True).any():
        return undoubled
    doubled = cells.str.contains('^(?:[^"]|"")*$')
    return undoubled.zip_with(doubled, cells.str.replace_all(r'\\(["\\])', "$1"))
