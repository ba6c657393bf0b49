"""Read sources, machine translations and people's versions, from line-aligned files or from an edits file."""

from collections import deque
from collections.abc import Iterator, Mapping

import polars as pl

from schemas.errors import UnreadableError, UserError
from transforms.edits.store import read_edits
from transforms.read.blocks import line_blocks, split_lines
from transforms.read.lines import read_aligned
from transforms.read.named_file import named_file


def aligned_lines(paths: Mapping[str, str]) -> Iterator[pl.DataFrame]:
    """A column for each file, and a row for every line of the last one. Any fault is found before the first batch."""
    files = {name: named_file(path) for name, path in paths.items()}
    *_, (last, file) = files.items()
    try:
        deque(read_aligned(files), maxlen=0)
    except UnreadableError as error:
        raise UserError(f"{file.name}: {error}" if len(files) == 1 else str(error)) from None
    done = 0
    for rows in read_aligned(files):
        done += len(rows)
        yield rows.drop("position")
    # The reader leaves out the blank lines that end a file.
    for lines in map(split_lines, line_blocks(file)):
        if len(lines) > done:
            yield pl.DataFrame({last: lines[done:]}).select(
                name if name == last else pl.lit("").alias(name) for name in files
            )
        done = max(done - len(lines), 0)


def reviewed_triples(path: str, language: str, source_language: str | None) -> tuple[pl.DataFrame, str]:
    """Return the triples and their source language, by default the commonest. An accepted cell is a triple too."""
    cells = read_edits(path).filter(pl.col("decision").is_in(["accepted", "edited"]), language=language)
    # A cell that was its row's source was not translated from anything.
    cells = cells.filter(pl.col("source_language") != language)
    source_language = source_language or min(cells["source_language"].mode(), default=None)
    if not source_language or (cells := cells.filter(source_language=source_language)).is_empty():
        origin = f" from {source_language}" if source_language else ""
        raise UserError(f"{path} has no accepted or edited translations{origin} into {language}")
    return cells.select("source", machine="before", edited="after"), source_language
