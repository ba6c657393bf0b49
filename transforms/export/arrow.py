"""The Arrow stream format, as Hugging Face `datasets` stores it."""

import json
from typing import Any, BinaryIO

import polars as pl
import pyarrow as pa

from transforms.lists import flatten, group

# Small batches reuse their memory, which is quicker than converting a shard at once.
BATCH_ROWS = 4000

_VALUES = {
    pl.String: (pa.string(), "string"),
    pl.Int32: (pa.int32(), "int32"),
    pl.Int64: (pa.int64(), "int64"),
    pl.Float32: (pa.float32(), "float32"),
    pl.Float64: (pa.float64(), "float64"),
}


def _describe(dtype: Any) -> tuple[pa.DataType, dict[str, Any]]:
    """Return a column's Arrow type and its Hugging Face feature."""
    if isinstance(dtype, pl.List):
        arrow_type, feature = _describe(dtype.inner)
        return pa.list_(arrow_type), {"feature": feature, "_type": "List"}
    arrow_type, name = _VALUES[dtype.base_type()]
    return arrow_type, {"dtype": name, "_type": "Value"}


def write_arrow(languages: tuple[str, ...], rows: pl.DataFrame, file: BinaryIO) -> None:
    columns = {name: _describe(dtype) for name, dtype in rows.schema.items()}
    plain = pa.schema({name: arrow_type for name, (arrow_type, _) in columns.items()})
    features = {name: feature for name, (_, feature) in columns.items()}
    # `datasets` sorts a translation's languages.
    sides = sorted(languages)
    features["translation"] = {"languages": sides, "_type": "Translation"}
    schema = plain.append(pa.field("translation", pa.struct({side: pa.string() for side in sides})))
    schema = schema.with_metadata({"huggingface": json.dumps({"info": {"features": features}})})
    with pa.ipc.new_stream(file, schema) as stream:
        for piece in rows.iter_slices(BATCH_ROWS):
            for batch in pl.DataFrame([_trimmed(column) for column in piece]).to_arrow().cast(plain).to_batches():
                translation = pa.StructArray.from_arrays([batch[side] for side in sides], sides)
                stream.write_batch(pa.RecordBatch.from_arrays([*batch.columns, translation], schema=schema))


def _trimmed(column: pl.Series) -> pl.Series:
    """Part a slice from its column: Polars would convert all of a list column's items, and keep stray null flags."""
    if column.dtype == pl.List:
        return group(*flatten(column), column.is_not_null().to_numpy())
    return column.rechunk().gather(pl.int_range(len(column), eager=True))
