from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.errors import UserError
from tests.transforms.export.writing import with_tokens, write_shard
from transforms.export import tfrecord
from transforms.export.arrow import plain
from transforms.export.tfrecord_reader import read_tfrecord

LANGUAGES = ("hi", "bn")


@pytest.fixture(params=["none", "gzip"])
def shard(request, rows, tmp_path, monkeypatch):
    monkeypatch.setattr("transforms.export.tokenised.BATCH_ROWS", 2)
    (url,) = write_shard(rows, LANGUAGES, ["tfrecord"], tmp_path / "a", tfrecord_compression=request.param)
    return Path(url)


def test_tensorflow_parses_every_feature(rows, shard):
    import tensorflow as tf

    def tensor_type(dtype):
        item = getattr(dtype, "inner", dtype)
        return tf.string if item == pl.String else tf.float32 if item.is_float() else tf.int64

    rows, compression = with_tokens(rows, LANGUAGES), "GZIP" if shard.suffix == ".gz" else ""
    features = {name: tf.io.RaggedFeature(tensor_type(dtype)) for name, dtype in rows.schema.items()}
    parsed = tf.io.parse_example(next(iter(tf.data.TFRecordDataset(str(shard), compression).batch(10))), features)
    for column in rows:
        found = [[v.decode() if isinstance(v, bytes) else v for v in row] for row in parsed[column.name].to_list()]
        assert found == [v if isinstance(v, list) else [] if v is None else [v] for v in column.to_list()]


def test_our_reader_gives_the_rows_back(rows, shard):
    rows = with_tokens(rows, LANGUAGES)
    found = pl.concat(read_tfrecord(str(shard), rows.schema))
    assert found.schema == rows.schema
    assert found.equals(rows)


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(
            st.none() | st.text(max_size=150),
            st.none() | st.integers(-(2**63), 2**63 - 1),
            st.lists(st.text(max_size=50), max_size=4),
            st.lists(st.integers(0, 70_000), max_size=70),
        ),
        min_size=1,
        max_size=5,
    )
)
def test_any_values_survive(tmp_path_factory, values):
    schema = {"en": pl.String, "position": pl.Int64, "en_tokens": pl.List(pl.String), "en_ids": pl.List(pl.Int32)}
    path = tmp_path_factory.mktemp("records") / "train.tfrecord"
    with path.open("wb") as file:
        (batch,) = plain(pl.DataFrame(values, schema, orient="row")).to_batches()
        tfrecord.write_records([tfrecord.encode_feature(name, batch[name]) for name in schema], file)
    assert pl.concat(read_tfrecord(str(path), schema)).rows() == values


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-1],
        lambda data: data[:50] + bytes([data[50] ^ 1]) + data[51:],
        lambda data: b"\xff" * 8 + data[8:],
    ],
    ids=["cut", "changed", "length"],
)
def test_damage_is_noticed(shard, damage):
    shard.write_bytes(damage(shard.read_bytes()))
    with pytest.raises(UserError, match=shard.name):
        list(read_tfrecord(str(shard), {"hi": pl.String}))
