import threading

import polars as pl
import pytest

from schemas.errors import UnreadableError
from schemas.settings import Source
from transforms.arrays.row_ids import first_text_hashes, ids_within
from transforms.read import bitext
from transforms.read.discover import find_documents
from transforms.read.listing import list_files

LANGUAGES = ("en", "hi")
ROWS = 45_000
# Each English text comes again in a later batch, with other spacing.
TABLE = "en\thi\n" + "".join(f"Line{' ' * (1 + n % 7)}{n % 30_000}.\tपंक्ति {n}।\n" for n in range(ROWS))


def read(folder, table, role="corpus"):
    (folder / "pairs.tsv").write_text(table, encoding="utf-8")
    (document,), _ = find_documents([(list_files(str(folder)), Source(input=str(folder)))], role, LANGUAGES)
    assert document.size > bitext.MEGABYTE
    rows = pl.concat(bitext.read_rows(document, LANGUAGES))
    return rows if "id" in rows.columns else rows.with_columns(ids_within(first_text_hashes(rows, LANGUAGES)))


def test_threads_change_no_row_id_or_position(tmp_path, monkeypatch):
    rows = read(tmp_path, TABLE)
    assert rows["en"].to_list() == [f"Line {n % 30_000}." for n in range(ROWS)]
    assert rows["position"].to_list() == list(range(1, ROWS + 1))
    assert rows["id"].n_unique() == ROWS
    monkeypatch.setattr(bitext, "THREADED_BYTES", 1 << 40)
    assert read(tmp_path, TABLE).equals(rows)


def test_a_late_fault_reaches_the_caller_and_leaves_no_thread(tmp_path):
    before = set(threading.enumerate())
    with pytest.raises(UnreadableError, match=f"line {ROWS + 2} has 3 cells"):
        read(tmp_path, TABLE + "a\tb\tc\n", "test")
    assert set(threading.enumerate()) <= before
