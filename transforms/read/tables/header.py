"""Find a CSV or TSV file's separator and what its columns hold."""

import re
from dataclasses import dataclass, replace

import numpy as np

from schemas.languages import get_language
from transforms.read.tables.cells import Records, split_records
from transforms.read.tables.columns import HEADER_ROWS, Wanted
from transforms.read.tables.unheaded import SAMPLE_ROWS, column_languages, guessed_header, is_vague_header, title_count

SEPARATORS = "\t,;|"
# What word aligners such as fast_align put between the two sides.
TRIPLE_BAR = b" ||| "
# Each separator is tried on this much of the file.
HEADER_BYTES = 1 << 18
# With no header to go by, a separator must give this share of the records the same number of cells.
EVEN_SHARE = 0.75
# Excel's hint, on a line of its own.
_SEPARATOR_LINE = re.compile(rb'"?sep=([ -~\t])"?[\t,;]*\r?\n', re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    separator: str
    names: list[str]
    # The records start below this line, which is 0 in a file with no header.
    line: int
    quoted: bool = False


@dataclass(frozen=True)
class TopRows:
    """The first records that hold something, as one separator cuts them."""

    separator: str
    records: Records
    indices: list[int]
    rows: list[list[str]]

    def line(self, row: int) -> int:
        return int(self.records.lines[self.indices[row]]) + 1

    @property
    def is_even(self) -> bool:
        body = self.rows[title_count(self.rows) :]
        return bool(body) and np.bincount([*map(len, body)])[2:].max(initial=0) >= EVEN_SHARE * len(body)


def without_triple_bars(head: bytes) -> bytes:
    """Make them tabs, if they are what parts the columns."""
    barred = b"\t" not in head.partition(b"\n")[0] and 2 * head.count(TRIPLE_BAR) >= len(head.split(b"\n")) - 2
    return head.replace(TRIPLE_BAR, b"\t") if barred else head


def top_rows(head: bytes) -> list[TopRows]:
    """One reading for each possible separator."""
    if len(head) > HEADER_BYTES:
        head = head[:HEADER_BYTES] + b"\n"
    hint = _SEPARATOR_LINE.match(head)
    readings = []
    for separator in hint[1].decode() if hint else SEPARATORS:
        records = split_records(head, separator, quoting=True, final=True)
        assert records, "a final block ends with a record"
        indices = np.flatnonzero(records.last_filled)[bool(hint) : SAMPLE_ROWS].tolist()
        readings.append(TopRows(separator, records, indices, [records.row(index) for index in indices]))
    return readings


def find_header(head: bytes, wanted: Wanted, file_name: str) -> Header:
    """Choose the separator under which one of the first rows names the most languages, or else go by the text."""
    readings = top_rows(head)
    headers = [header for top in readings if (header := _named(top, wanted))]
    best = max(headers, key=lambda header: (len(wanted.claims(header.names)), len(header.names)), default=None)
    if best and not any(_is_text(best, top, wanted) for top in readings if top.separator == best.separator):
        return best
    for top in readings:
        if top.is_even and (guessed := _guessed(top, wanted, file_name)):
            return guessed
    raise wanted.not_found(max((top.rows[0] for top in readings if top.rows), key=len, default=[]))


def _named(top: TopRows, wanted: Wanted) -> Header | None:
    if (found := wanted.header(top.rows[:HEADER_ROWS])) is None:
        return None
    names, start = top.rows[found], top.records.firsts[top.indices[found]]
    quoted = np.isin(top.records.quoted, start + np.concatenate([*wanted.claims(names).values()])).any()
    return Header(top.separator, names, top.line(found), bool(quoted))


def _is_text(header: Header, top: TopRows, wanted: Wanted) -> bool:
    """A first row such as "Hi, नमस्ते" seems to name one language, but its column holds another of those wanted."""
    (language, (index, *_)), *others = wanted.claims(header.names).items()
    if others or not wanted.guess or header.line != top.line(title_count(top.rows)) or not top.is_even:
        return False
    if not replace(wanted, columns={}).claims(header.names):
        return False
    held = column_languages(top.rows[title_count(top.rows) + 1 :] or top.rows, wanted.languages, "")[index : index + 1]
    return any(code in wanted.languages and get_language(code).script != get_language(language).script for code in held)


def _guessed(top: TopRows, wanted: Wanted, file_name: str) -> Header | None:
    first = title_count(top.rows)
    if not (names := guessed_header(top.rows[first:], wanted, file_name)):
        return None
    line = top.line(first) if is_vague_header(top.rows[first], names, wanted) else top.line(first) - 1
    # One quotation may be text, but not one around every cell.
    cells = sum(map(len, top.rows[first:]))
    quoted = (top.records.quoted < top.records.firsts[top.indices[-1]] + len(top.rows[-1])).sum()
    return Header(top.separator, names, line, bool(quoted >= cells > len(names)))
