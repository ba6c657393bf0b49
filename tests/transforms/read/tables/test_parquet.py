import gzip
import io

import polars as pl
import pytest

from schemas.errors import UnreadableError


def parquet(columns):
    content = io.BytesIO()
    pl.DataFrame(columns).write_parquet(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "columns",
    [
        {"EN": ["a", None, "b"], "Hindi": [1, None, 2], "tokens": [["a"], [], ["b"]]},
        {"id": [7, 8], "translation": [{"hi": "1", "en": "a"}, {"hi": "2", "en": "b"}]},
        {"en": pl.Series(["a", "b"], dtype=pl.Categorical), "hi": [b"1", b"2"], "translation": [{"en": "a"}] * 2},
    ],
)
def test_any_layout_gives_text(read, columns):
    assert read("pairs.parquet", parquet(columns)).rows() == [("a", "1", 1), ("b", "2", 2)]


def test_a_packed_file_and_a_record_with_no_text(read):
    content = gzip.compress(parquet({"ref": [1, 2], "en": [None, "b"]}))
    assert read("pairs.parquet.gz", content).rows() == [(None, 1), ("b", 2)]


@pytest.mark.parametrize("content", [b"", b"en,hi\n", parquet({"en": ["a"]})[:-9]])
def test_a_damaged_file_is_refused(read, content):
    with pytest.raises(UnreadableError, match="not a readable Parquet file"):
        read("pairs.parquet", content)
