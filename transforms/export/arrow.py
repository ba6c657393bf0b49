"""Rows in Arrow's plain types, and the two formats that pyarrow writes from them."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import polars as pl
import pyarrow as pa

from schemas.languages import LANGUAGES

# A reader of Parquet holds one group at a time.
ROW_GROUP_ROWS = 20_000

_TYPES = {
    pl.String: pa.string(),
    pl.Int32: pa.int32(),
    pl.Int64: pa.int64(),
    pl.Float32: pa.float32(),
    pl.Float64: pa.float64(),
}
_HUB_TYPES = {"float": "float32", "double": "float64"}


def plain(rows: pl.DataFrame) -> pa.Table:
    """The rows in one chunk, without the views and 64-bit offsets that some readers do not know."""
    schema = pa.schema({name: _arrow_type(dtype) for name, dtype in rows.schema.items()})
    return rows.to_arrow().cast(schema).combine_chunks()


def _arrow_type(dtype: Any) -> pa.DataType:
    return pa.list_(_arrow_type(dtype.inner)) if isinstance(dtype, pl.List) else _TYPES[dtype.base_type()]


def write_parquet(table: pa.Table, file: BinaryIO) -> None:
    import pyarrow.parquet as pq

    pq.write_table(
        table,
        file,
        row_group_size=ROW_GROUP_ROWS,
        # As quick as Snappy or LZ4 on text, and smaller.
        compression="zstd",
        compression_level=1,
        # Sentences and ids seldom repeat, and nobody looks them up by range.
        use_dictionary=[name for name in table.column_names if name not in (*LANGUAGES, "id", "position")],
        write_statistics=False,
        # Without Arrow's schema, readers see `string` rather than `large_string`.
        store_schema=False,
    )


@contextmanager
def arrow_stream(file: BinaryIO, columns: pa.Schema, languages: tuple[str, ...]) -> Iterator[Callable[..., None]]:
    """Give a function that writes a batch as Hugging Face `datasets` stores it."""
    # `datasets` sorts a translation's languages.
    sides = sorted(languages)
    features = {field.name: _hub_feature(field.type) for field in columns}
    features["translation"] = {"languages": sides, "_type": "Translation"}
    schema = columns.append(pa.field("translation", pa.struct({side: pa.string() for side in sides})))
    schema = schema.with_metadata({"huggingface": json.dumps({"info": {"features": features}})})

    def write(batch: pa.RecordBatch) -> None:
        translation = pa.StructArray.from_arrays([batch[side] for side in sides], sides)
        stream.write_batch(pa.RecordBatch.from_arrays([*batch.columns, translation], schema=schema))

    with pa.ipc.new_stream(file, schema) as stream:
        yield write


def _hub_feature(dtype: pa.DataType) -> dict[str, Any]:
    if pa.types.is_list(dtype):
        return {"feature": _hub_feature(dtype.value_type), "_type": "List"}
    return {"dtype": _HUB_TYPES.get(str(dtype), str(dtype)), "_type": "Value"}
