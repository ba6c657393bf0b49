"""Line-aligned text: one file for each language, one sentence on each line."""

from collections.abc import Iterator, Mapping

import polars as pl

from schemas.errors import UnreadableError, UserError
from transforms.read.blocks import BATCH_BYTES, BATCH_ROWS, line_blocks, split_lines
from transforms.read.files import InputFile


class _Lines:
    """One file's lines, read a little ahead of those taken."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = map(split_lines, blocks)
        self._ahead = pl.Series(dtype=pl.String)
        self.ended = False
        self.count = 0
        self.count_to_last_text = 0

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


def read_aligned(files: Mapping[str, InputFile]) -> Iterator[pl.DataFrame]:
    """Yield each language's raw text and the 1-based line as `position`. Lengths are compared after the last batch."""
    blocks = _naming_faults if len(files) > 1 else line_blocks
    sides = {language: _Lines(blocks(file)) for language, file in files.items()}
    done = 0
    while count := min(side.fill() for side in sides.values()):
        if all(side.ended for side in sides.values()):
            count = min(count, max(side.count_to_last_text for side in sides.values()) - done)
            if count <= 0:
                break
        position = pl.int_range(done + 1, done + count + 1, eager=True)
        yield pl.DataFrame({**{language: side.take(count) for language, side in sides.items()}, "position": position})
        done += count
    for side in sides.values():
        while count := side.fill():
            side.take(count)
    if any(side.count_to_last_text > done for side in sides.values()):
        counts = ", ".join(f"{files[language].name} has {side.count} lines" for language, side in sides.items())
        raise UserError(f"line-aligned files differ in length: {counts}")


def _naming_faults(file: InputFile) -> Iterator[bytes]:
    """The caller knows which files it read together, but not which of them failed."""
    try:
        yield from line_blocks(file)
    except UnreadableError as error:
        raise UnreadableError(f"{file.name}: {error}") from None
