"""Line-aligned text: one file for each language, one sentence on each line."""

from collections import deque
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import polars as pl

from schemas.errors import UnreadableError, UserError
from transforms.read.blocks import (
    BATCH_BYTES,
    BATCH_ROWS,
    NEWLINE,
    TOO_LONG,
    ByteSpan,
    Piece,
    line_pieces,
    plain_start,
    split_lines,
    too_long,
)
from transforms.read.faults import FAULT
from transforms.read.files import InputFile
from transforms.read.ranges import WHOLE_FILE, Range


class _Lines:
    """One file's lines, read a little ahead of those taken."""

    def __init__(self, pieces: Iterator[Piece], lines_before: int) -> None:
        self._blocks = (split_lines(piece.data) for piece in pieces)
        self._ahead = pl.Series(dtype=pl.String)
        self.ended = False
        self.count = self.count_to_last_text = lines_before

    def fill(self) -> int:
        """Read up to a batch ahead, and return its length."""
        while len(self._ahead) < BATCH_ROWS and self._ahead.str.len_bytes().sum() < BATCH_BYTES:
            if (lines := next(self._blocks, None)) is None:
                self.ended = True
                break
            self._ahead.append(lines)
            if lines[-1].strip():
                self.count_to_last_text = self.count + len(lines)
            elif len(filled := lines.str.contains(r"\S").arg_true()):
                self.count_to_last_text = self.count + filled[-1] + 1
            self.count += len(lines)
        return min(len(self._ahead), BATCH_ROWS)

    def take(self, count: int) -> pl.Series:
        taken, self._ahead = self._ahead[:count], self._ahead[count:]
        return taken


def read_lines(file: InputFile) -> Iterator[pl.Series]:
    """Yield the raw lines in batches, without the blank ones that end the file."""
    return (rows["text"] for rows in read_aligned({"text": file}))


def read_aligned(
    files: Mapping[str, InputFile], part: Range = WHOLE_FILE, *, keep_faults: bool = False
) -> Iterator[pl.DataFrame]:
    """Yield each language's raw text and the 1-based line as `position`. Lengths are compared after the last batch.

    With `keep_faults`, a line over the limit is a row with a `FAULT`, and does not make its file unreadable.
    """
    done = part.first_position - 1
    spans = part.spans or [None] * len(files)
    sides = {
        language: _Lines(_pieces(file, span, keep_faults, named=len(files) > 1), done)
        for (language, file), span in zip(files.items(), spans, strict=True)
    }
    ends_file = not part.span or part.span.end is None
    while count := min(side.fill() for side in sides.values()):
        if ends_file and all(side.ended for side in sides.values()):
            count = min(count, max(side.count_to_last_text for side in sides.values()) - done)
            if count <= 0:
                break
        position = pl.int_range(done + 1, done + count + 1, eager=True)
        rows = pl.DataFrame({**{language: side.take(count) for language, side in sides.items()}, "position": position})
        yield _with_faults(rows, files) if keep_faults else rows
        done += count
    for side in sides.values():
        while count := side.fill():
            side.take(count)
    if any(side.count_to_last_text > done for side in sides.values()):
        counts = ", ".join(f"{files[language].name} has {side.count} lines" for language, side in sides.items())
        raise UserError(f"line-aligned files differ in length: {counts}")


def _pieces(file: InputFile, span: ByteSpan | None, keep_faults: bool, named: bool) -> Iterator[Piece]:
    """The caller knows which files it read together, but not which of them failed."""
    try:
        yield from line_pieces(file, span, refused=None if keep_faults else "line")
    except UnreadableError as error:
        raise UnreadableError(f"{file.name}: {error}" if named else str(error)) from None


def _with_faults(rows: pl.DataFrame, files: Mapping[str, InputFile]) -> pl.DataFrame:
    for language, file in files.items():
        if (shortened := rows[language].str.starts_with(TOO_LONG)).any():
            earlier = pl.col(FAULT) if FAULT in rows.columns else None
            fault = pl.when(shortened).then(pl.lit(too_long(f"its line in {file.name}"))).otherwise(earlier)
            rows = rows.with_columns(fault.alias(FAULT))
    return rows


def line_ranges(files: Mapping[str, InputFile], range_rows: int) -> list[Range]:
    """Cut all the files at the same lines. Files that differ in length are refused before any row is read."""
    starts = [plain_start(file) for file in files.values()]
    if None in starts:
        return [WHOLE_FILE]
    offsets = [_line_offsets(file, start or 0, range_rows) for file, start in zip(files.values(), starts, strict=True)]
    cuts = [*zip(*offsets, strict=False), [None] * len(files)]
    ranges = [
        Range(1 + number * range_rows, tuple(map(ByteSpan, firsts, ends)))
        for number, (firsts, ends) in enumerate(pairwise(cuts))
    ]
    deque(read_aligned(files, ranges[-1], keep_faults=True), maxlen=0)
    return ranges


def _line_offsets(file: InputFile, start: int, step: int) -> list[int]:
    """Where every `step`th line starts, as long as some text follows."""
    offsets, count, followed = [start], 0, 1
    for data, end in line_pieces(file, ByteSpan(start)):
        line_ends = np.flatnonzero(np.frombuffer(data, np.uint8) == NEWLINE) + 1
        # Counted back from the block's end, because its first line may have been shortened.
        cuts = line_ends[(-count - 1) % step :: step]
        if not data.isspace():
            followed = len(offsets) + int((cuts < len(data.rstrip())).sum() if len(cuts) else 0)
        offsets += (end - len(data) + cuts).tolist()
        count += len(line_ends)
    return offsets[:followed]
