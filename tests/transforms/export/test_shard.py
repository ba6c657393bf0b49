import csv
import errno
import hashlib
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.export import Format
from schemas.row import conform, row_schema
from transforms import storage
from transforms.export import shard, write_shard
from transforms.read.files import InputFile
from transforms.read.lines import read_aligned
from transforms.read.tables import read_table

FORMATS = get_args(Format)
LANGUAGES = ("hi", "bn")
SCHEMA = row_schema(LANGUAGES)
TEXT = st.text("aक0 =+-@'\"\\,;<>&\t\r\n", min_size=1, max_size=8).filter(str.strip)
NUMBER = st.none() | st.floats(-1e6, 1e6, width=32)


def written(rows, format, folder):
    files = write_shard(rows, LANGUAGES, [format], str(folder / "train"))
    return [InputFile(str(folder / f"train.{file.suffix}"), f"train.{file.suffix}", file.size) for file in files]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("count", [0, 3])
def test_files_are_measured_and_do_not_depend_on_chunks(rows, format, count, tmp_path):
    files = write_shard(rows[:count], LANGUAGES, [format], str(tmp_path / "a"))
    assert [file.suffix for file in files] == (list(LANGUAGES) if format == "text" else [format])
    for file in files:
        data = (tmp_path / f"a.{file.suffix}").read_bytes()
        assert (file.rows, file.size, file.sha256) == (count, len(data), hashlib.sha256(data).hexdigest())
    chunked = pl.concat([rows[:1], rows[1:]], rechunk=False)[:count]
    assert write_shard(chunked, LANGUAGES, [format], str(tmp_path / "b")) == files


@pytest.mark.parametrize("format", FORMATS)
def test_a_full_disk_is_reported_as_such(rows, format, monkeypatch):
    def refuse(data):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(storage, "writing", contextmanager(lambda url: (yield SimpleNamespace(write=refuse))))
    with pytest.raises(OSError, match="No space") as raised:
        write_shard(rows, LANGUAGES, [format], "train")
    assert raised.value.errno == errno.ENOSPC


@pytest.mark.parametrize("format", ["parquet", "tsv", "jsonl", "tmx"])
@settings(max_examples=30)
@given(
    st.lists(
        st.fixed_dictionaries(
            dict.fromkeys(["hi", "bn", "id", "document"], TEXT)
            | dict.fromkeys(["hi_translator", "bn_before_edit", "source", "title"], st.none() | TEXT)
            | {"hi_origin": st.just("machine"), "position": st.integers(1, 1 << 40), "end": NUMBER, "score": NUMBER}
        ),
        min_size=1,
        max_size=4,
    )
)
def test_a_shard_reads_back_exactly(tmp_path_factory, format, records):
    rows = pl.DataFrame(records, SCHEMA)
    (file,) = written(rows, format, tmp_path_factory.mktemp("shard"))
    assert conform(pl.concat(read_table(file, ("en", *LANGUAGES), {})), SCHEMA).to_dicts() == rows.to_dicts()


def test_text_files_read_back(rows, tmp_path):
    files = dict(zip(LANGUAGES, written(rows, "text", tmp_path), strict=True))
    assert pl.concat(read_aligned(files)).drop("position").equals(rows.select(LANGUAGES))


def test_a_spreadsheet_finds_no_formula_in_a_tsv(rows, tmp_path):
    (file,) = written(rows.with_columns(title=pl.Series(["@a", "+b", "-c"])), "tsv", tmp_path)
    with Path(file.url).open(encoding="utf-8", newline="") as stream:
        records = list(csv.DictReader(stream, delimiter="\t"))
    assert records[1]["hi"] == "'" + rows["hi"][1]
    assert [record["title"] for record in records] == ["'@a", "'+b", "'-c"]


def test_pyarrow_reads_plain_strings(rows, tmp_path, monkeypatch):
    monkeypatch.setattr(shard, "BATCH_ROWS", 2)
    parquet = pq.read_table(written(rows, "parquet", tmp_path)[0].url)
    stream = pa.ipc.open_stream(written(rows, "arrow", tmp_path)[0].url).read_all()
    assert parquet.to_pylist() == rows.select(SCHEMA.names()).to_dicts()
    assert stream.drop_columns("translation").to_pylist() == rows.to_dicts()
    assert parquet["hi"].type == stream["hi"].type == pa.string()


@pytest.mark.parametrize("format", ["parquet", "arrow"])
def test_hugging_face_loads_a_shard(rows, format, tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    (file,) = written(rows, format, tmp_path)
    loaded = datasets.load_dataset(format, data_files=file.url, split="train", cache_dir=str(tmp_path / "cache"))
    assert loaded.features["hi"] == datasets.Value("string")
    assert loaded[1]["hi"] == rows["hi"][1]
    if format == "arrow":
        assert loaded.features["translation"] == datasets.Translation(["bn", "hi"])
        assert loaded.to_list() == rows.with_columns(translation=pl.struct(LANGUAGES)).to_dicts()
        assert datasets.Dataset.from_file(file.url).features == loaded.features
