"""Read a build's TFRecord files with protobuf, and without TensorFlow. `tfrecord.py` describes the format."""

import zlib
from collections.abc import Iterator
from functools import cache
from itertools import islice
from operator import attrgetter
from typing import IO, Any

import google_crc32c
import polars as pl
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
from google.protobuf.message import DecodeError

from schemas.errors import UserError
from transforms import storage
from transforms.export.tfrecord import CHECKSUM_BYTES, LENGTH_BYTES, masked

BATCH_ROWS = 4000
# The messages of `tf.train.Example`, with text declared as such.
_EXAMPLE = """
name: "example.proto" syntax: "proto3"
message_type { name: "Texts" field { name: "value" number: 1 label: LABEL_REPEATED type: TYPE_STRING } }
message_type { name: "Floats" field { name: "value" number: 1 label: LABEL_REPEATED type: TYPE_FLOAT } }
message_type { name: "Integers" field { name: "value" number: 1 label: LABEL_REPEATED type: TYPE_INT64 } }
message_type {
  name: "Feature"
  field { name: "texts" number: 1 type_name: "Texts" }
  field { name: "floats" number: 2 type_name: "Floats" }
  field { name: "integers" number: 3 type_name: "Integers" }
}
message_type {
  name: "Features"
  field { name: "feature" number: 1 label: LABEL_REPEATED type_name: "FeatureEntry" }
  nested_type {
    name: "FeatureEntry" options { map_entry: true }
    field { name: "key" number: 1 type: TYPE_STRING }
    field { name: "value" number: 2 type_name: "Feature" }
  }
}
message_type { name: "Example" field { name: "features" number: 1 type_name: "Features" } }
"""


def read_tfrecord(url: str, schema: pl.Schema) -> Iterator[pl.DataFrame]:
    """Yield these columns. Times come back rounded to 32 bits."""
    parse = _example_class().FromString
    try:
        with storage.filesystem(url).open(url, "rb", compression="infer") as file:
            records = _records(file)
            while rows := [parse(record).features.feature for record in islice(records, BATCH_ROWS)]:
                yield pl.DataFrame([_column(rows, name, dtype) for name, dtype in schema.items()])
    except OSError as error:
        raise UserError(f"{url}: {error.strerror or 'cannot be read'}") from None
    except (ValueError, DecodeError, EOFError, zlib.error) as error:
        raise UserError(f"{url}: {error}") from None


@cache
def _example_class() -> Any:
    pool = descriptor_pool.DescriptorPool()
    pool.Add(text_format.Parse(_EXAMPLE, descriptor_pb2.FileDescriptorProto()))
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Example"))


def _records(file: IO[bytes]) -> Iterator[bytes]:
    while length := file.read(LENGTH_BYTES):
        size = int.from_bytes(_checked(length, file.read(CHECKSUM_BYTES)), "little")
        yield _checked(file.read(size), file.read(CHECKSUM_BYTES))


def _checked(data: bytes, stored: bytes) -> bytes:
    if masked(google_crc32c.value(data)).to_bytes(CHECKSUM_BYTES, "little") != stored:
        raise ValueError("a checksum is wrong: the file is damaged, cut short or not a TFRecord file")
    return data


def _column(rows: list[Any], name: str, dtype: Any) -> pl.Series:
    item = dtype.inner if isinstance(dtype, pl.List) else dtype
    values = attrgetter("texts.value" if item == pl.String else "floats.value" if item.is_float() else "integers.value")
    lists = (values(row[name]) for row in rows)
    if isinstance(dtype, pl.List):
        return pl.Series(name, list(map(list, lists)), dtype)
    return pl.Series(name, [found[0] if found else None for found in lists]).cast(dtype)
