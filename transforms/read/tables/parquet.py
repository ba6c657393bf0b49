"""Parquet, with a column for each language or Hugging Face's `translation` column."""

import io
from collections.abc import Iterator

import polars as pl
import pyarrow as pa

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.blocks import BATCH_ROWS
from transforms.read.files import InputFile, open_bytes, read_whole
from transforms.read.tables.columns import NESTED, Wanted, without_empty_rows


def read_parquet(file: InputFile, wanted: Wanted) -> Iterator[pl.DataFrame]:
    import pyarrow.parquet as pq

    with open_bytes(file) as stream:
        source = stream if stream.seekable() else io.BytesIO(read_whole(file, limits.WHOLE_FILE_BYTES))
        try:
            table = pq.ParquetFile(source, buffer_size=limits.MEGABYTE, pre_buffer=False)
            paths = _paths(table.schema_arrow)
            chosen = wanted.choose([path[-1] for path in paths])
            for batch in table.iter_batches(BATCH_ROWS, columns=[".".join(path) for path in paths], use_threads=False):
                nested = pl.DataFrame(batch)
                rows = without_empty_rows(pl.DataFrame({repr(path): _column(nested, path) for path in paths}))
                yield pl.DataFrame({name: _decoded(rows.to_series(index)) for name, index in chosen.items()})
        except (pa.ArrowException, OSError, pl.exceptions.PolarsError) as error:
            raise UnreadableError(f"not a readable Parquet file: {str(error).strip()}") from None


def _paths(schema: pa.Schema) -> list[tuple[str, ...]]:
    """The plain columns, and the languages inside `translation` that are not also plain columns."""
    paths: list[tuple[str, ...]] = []
    for field in schema:
        if field.name.lower() == NESTED and pa.types.is_struct(field.type):
            paths += [(field.name, inner.name) for inner in field.type if inner.name not in schema.names]
        elif not pa.types.is_nested(field.type):
            paths.append((field.name,))
    return paths


def _column(rows: pl.DataFrame, path: tuple[str, ...]) -> pl.Series:
    return rows[path[0]].struct.field(path[1]) if path[1:] else rows[path[0]]


def _decoded(column: pl.Series) -> pl.Series:
    return column.cast(pl.String) if column.dtype == pl.Binary else column
