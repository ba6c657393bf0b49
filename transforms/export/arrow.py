"""Rows in Arrow's plain types, and the two formats that pyarrow writes from them."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO

import polars as pl
import pyarrow as pa

from schemas import columns

# A reader of Parquet holds one group at a time.
ROW_GROUP_ROWS = 20_000
# These say where a row came from, so many rows share each value.
_REPEATING = ("document", "source", "url", "course", "title", "domain", "licence")
_REPEATING_SUFFIXES = (columns.origin(""), columns.translator(""))
# `review` and `explain` choose the shards to read by the range of these.
_LOOKED_UP = ("id", "document", "position", "score")

_TYPES = {
    pl.Boolean: pa.bool_(),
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


def with_dictionaries(table: pa.Table) -> pa.Table:
    """Store each value of a repeating column once."""
    encoded = [table[name].dictionary_encode() if _repeats(name) else table[name] for name in table.column_names]
    return pa.table(encoded, table.column_names)


def _repeats(name: str) -> bool:
    return name in _REPEATING or name.endswith(_REPEATING_SUFFIXES)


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
        use_dictionary=[name for name in table.column_names if _repeats(name) or name in ("corpus", "reason")],
        write_statistics=[name for name in _LOOKED_UP if name in table.column_names],
        # Without Arrow's schema, readers see `string` rather than `large_string`.
        store_schema=False,
    )


@contextmanager
def arrow_stream(file: BinaryIO, languages: tuple[str, ...]) -> Iterator[Callable[[pa.RecordBatch], None]]:
    """Give a function that writes a batch as Hugging Face `datasets` stores it."""
    # `datasets` sorts a translation's languages.
    sides, stream = sorted(languages), None

    def write(batch: pa.RecordBatch) -> None:
        nonlocal stream
        batch = batch.append_column("translation", pa.StructArray.from_arrays([batch[side] for side in sides], sides))
        stream = stream or stack.enter_context(pa.ipc.new_stream(file, _with_hub_features(batch.schema)))
        stream.write_batch(batch)

    with ExitStack() as stack:
        yield write


def _with_hub_features(schema: pa.Schema) -> pa.Schema:
    features = {field.name: _hub_feature(field.type) for field in schema}
    return schema.with_metadata({"huggingface": json.dumps({"info": {"features": features}})})


def _hub_feature(dtype: pa.DataType) -> dict[str, Any]:
    if pa.types.is_dictionary(dtype):
        return _hub_feature(dtype.value_type)
    if pa.types.is_struct(dtype):
        return {"languages": dtype.names, "_type": "Translation"}
    if pa.types.is_list(dtype):
        return {"feature": _hub_feature(dtype.value_type), "_type": "List"}
    return {"dtype": _HUB_TYPES.get(str(dtype), str(dtype)), "_type": "Value"}
