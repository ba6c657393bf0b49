"""A part of a large bitext that one task can read without the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from transforms.read.blocks import BATCH_ROWS, ByteSpan

# About 25 MB of sentence pairs. A multiple of the batch, so that line files give whole parts.
RANGE_ROWS = 2 * BATCH_ROWS
# A smaller file is not worth a first pass.
RANGED_BYTES = 128 << 20


@dataclass(frozen=True)
class Range:
    # Of its first row, from 1.
    first_position: int = 1
    # Its bytes in each file, or for Parquet its row groups.
    spans: tuple[ByteSpan, ...] = ()
    first_line: int = 1
    # What the first pass learnt from the rest of the file: whether a TSV quotes its cells, and JSON's keys.
    quoting: bool | None = None
    keys: tuple[tuple[str, ...], ...] = ()

    @property
    def span(self) -> ByteSpan | None:
        """That of a table, which is one file."""
        return self.spans[0] if self.spans else None


WHOLE_FILE = Range()


class Cut(NamedTuple):
    """What a first pass knows at the end of a block of a table."""

    # In that block.
    rows: int
    # Where the next block starts. None if no range can start there.
    offset: int | None
    next_line: int = 1
    quoting: bool | None = None


def ranges_between(cuts: Iterable[Cut], start: int, range_rows: int) -> list[Range]:
    """Each range but the last has `range_rows` or a little more."""
    ranges = []
    current, position = Range(), 1
    for cut in cuts:
        position += cut.rows
        if cut.offset is not None and position - current.first_position >= range_rows:
            ranges.append(replace(current, spans=(ByteSpan(start, cut.offset),)))
            current, start = Range(position, (), cut.next_line, cut.quoting), cut.offset
    if position > current.first_position or not ranges:
        ranges.append(replace(current, spans=(ByteSpan(start),)))
    return ranges
