"""Parquet, with a column for each language or Hugging Face's `translation` column."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl
import pyarrow as pa

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.blocks import BATCH_ROWS, decoded
from transforms.read.files import InputFile, open_bytes, read_whole
from transforms.read.ranges import WHOLE_FILE, Cut, Range, ranges_between
from transforms.read.tables.columns import NESTED, Wanted, without_empty_rows


def read_parquet(file: InputFile, wanted: Wanted, part: Range = WHOLE_FILE) -> Iterator[pl.DataFrame]:
    with _opened(file) as table:
        paths = _paths(table.schema_arrow)
        chosen = wanted.choose([path[-1] for path in paths])
        start, end = part.span or (0, None)
        for rows in _batches(table, paths, range(table.num_row_groups)[start:end]):
            rows = without_empty_rows(rows)
            yield pl.DataFrame({name: rows.to_series(index) for name, index in chosen.items()})


def parquet_ranges(file: InputFile, wanted: Wanted, range_rows: int) -> list[Range]:
    if file.member or file.compression:
        return [WHOLE_FILE]
    with _opened(file) as table:
        paths = _paths(table.schema_arrow)
        cuts = [Cut(_row_count(table, paths, group), group + 1) for group in range(table.num_row_groups)]
    return ranges_between(cuts, 0, range_rows)


def _row_count(table: Any, paths: list[tuple[str, ...]], group: int) -> int:
    """Empty records are no rows. Nearly always the first column alone shows that there is none."""

    def filled(columns: list[tuple[str, ...]]) -> int:
        return sum(len(without_empty_rows(rows)) for rows in _batches(table, columns, [group]))

    records: int = table.metadata.row_group(group).num_rows
    return records if filled(paths[:1]) == records else filled(paths)


@contextmanager
def _opened(file: InputFile) -> Iterator[Any]:
    import pyarrow.parquet as pq

    with open_bytes(file) as stream:
        source = stream if stream.seekable() else io.BytesIO(read_whole(file, limits.WHOLE_FILE_BYTES))
        try:
            yield pq.ParquetFile(source, buffer_size=limits.MEGABYTE, pre_buffer=False)
        except (pa.ArrowException, OSError, pl.exceptions.PolarsError) as error:
            raise UnreadableError(f"not a readable Parquet file: {str(error).strip()}") from None


def _batches(table: Any, paths: list[tuple[str, ...]], groups: Sequence[int]) -> Iterator[pl.DataFrame]:
    names = [".".join(path) for path in paths]
    for batch in table.iter_batches(BATCH_ROWS, list(groups), columns=names, use_threads=False) if groups else ():
        yield pl.DataFrame({repr(path): _column(batch, path) for path in paths})


def parquet_texts(file: InputFile) -> Iterator[pl.Series]:
    """Every text in the file, however deep it lies in lists and records."""
    with _opened(file) as table:
        for batch in table.iter_batches(BATCH_ROWS, use_threads=False):
            waiting = list(batch.columns)
            while waiting:
                column = waiting.pop()
                if pa.types.is_struct(column.type):
                    waiting += column.flatten()
                elif pa.types.is_nested(column.type):
                    waiting.append(column.values)
                elif (texts := _series(column)).dtype in (pl.String, pl.Categorical):
                    yield texts.cast(pl.String)


def _paths(schema: pa.Schema) -> list[tuple[str, ...]]:
    """The plain columns, and the languages inside `translation` that are not also plain columns."""
    paths: list[tuple[str, ...]] = []
    for field in schema:
        if field.name.lower() == NESTED and pa.types.is_struct(field.type):
            paths += [(field.name, inner.name) for inner in field.type if inner.name not in schema.names]
        elif not pa.types.is_nested(field.type):
            paths.append((field.name,))
    return paths


def _column(batch: pa.RecordBatch, path: tuple[str, ...]) -> pl.Series:
    column = batch[path[0]]
    return _series(column.flatten()[column.type.get_field_index(path[1])] if path[1:] else column)


def _series(column: pa.Array) -> pl.Series:
    """Parquet's writers do not all check that text is UTF-8. A stray byte becomes U+FFFD."""
    is_text = column.type in (pa.string(), pa.large_string())
    series = pl.Series(column.cast(pa.large_binary()) if is_text else column)
    return decoded(series) if series.dtype == pl.Binary else series
