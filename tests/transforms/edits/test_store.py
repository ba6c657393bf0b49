import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from schemas.edits import Review
from schemas.errors import UserError
from tests.fakes.buckets import s3_bucket
from transforms import storage
from transforms.edits import store as module
from transforms.edits.history import still_out
from transforms.edits.store import EditStore, read_edits


def made(row="a", decision="edited", after="नया", language="hi", **facts):
    texts = {"source_language": "en", "source": "New", "before": "पुराना", "after": after}
    return Review(id=row, language=language, decision=decision, **texts, **facts)


@pytest.fixture
def store(tmp_path):
    return EditStore(str(tmp_path / "odd ?#% name.sqlite"), create=True)


def test_the_latest_decision_stands_and_none_is_lost(store):
    store.add([made(after="एक"), made(language="bn"), made("b"), made("c")])
    store.add(
        [made(after="'); DROP TABLE reviews; --"), made("b", "withdrawn"), made("c", "undecided"), made("d", "sent")]
    )
    assert read_edits(str(store.path)).select("id", "language", "after").rows() == [
        ("a", "bn", "नया"),
        ("c", "hi", "नया"),
        ("a", "hi", "'); DROP TABLE reviews; --"),
    ]
    assert len(store.history()) == 8


def test_a_withdrawal_or_an_undo_uncovers_what_stood_before(store):
    def stands():
        return read_edits(str(store.path))["after"].to_list()

    store.add([made(after="एक", reviewer="first"), made(after="दो", reviewer="second")])
    store.add([made(after="तीन", reviewer="vendor", import_id="x")])
    store.add([made(decision="undone", import_id="x")])
    assert stands() == ["दो"]
    store.add([made(decision="withdrawn", reviewer="first", withdraws="second")])
    assert stands() == ["एक"]
    store.add([made(after="तीन", reviewer="vendor", import_id="x")])
    assert stands() == ["तीन"]


def test_a_file_of_version_1_is_read_unchanged_and_upgraded_whole_by_the_first_write(tmp_path):
    path = tmp_path / "edits"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(Path(__file__).with_name("version_1.sql").read_text())
        lines = database.execute("SELECT * FROM reviews").fetchall()
    before = path.read_bytes()
    decisions = read_edits(str(path))
    assert decisions.select("id", "reviewer", "after").rows() == [("a", "first", "नया"), ("c", "vendor", "पुराना")]
    assert path.read_bytes() == before

    store = EditStore(str(path))
    store.add([made("e", document="talk")])
    assert [line[: len(lines[0])] for line in store.history().rows()[:-1]] == lines
    assert read_edits(str(path))[:-1].equals(decisions)
    assert still_out(store.history())["id"].to_list() == ["d"]
    assert store.claims() == {("a", "hi"): ""}
    assert store.claim("b", ["hi"], "two", "second")


def test_a_write_over_an_unseen_decision_is_refused_whole(store):
    store.add([made()])
    assert not store.add([made("b"), made()], unchanged_since=0)
    assert store.add([made("b"), made()], unchanged_since=1)
    assert len(store.history()) == 3


def test_many_writers_lose_nothing(tmp_path):
    def write(writer):
        store = EditStore(str(tmp_path / "edits"), create=True)
        for number in range(5):
            store.add([made(f"{writer}-{number}")])

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(6)))
    assert len(read_edits(str(tmp_path / "edits"))) == 30


def test_a_crash_in_the_middle_of_a_write_leaves_what_was_saved(store):
    store.add([made()])
    crash = (
        "import os, sqlite3, sys; database = sqlite3.connect(sys.argv[1]); database.execute('PRAGMA cache_size = 1');"
        "database.execute('DELETE FROM reviews');"
        "database.executemany('INSERT INTO reviews (id) VALUES (?)', [('x' * 999,)] * 999); os._exit(1)"
    )
    subprocess.run([sys.executable, "-c", crash, store.path])
    assert storage.exists(f"{store.path}-journal")
    assert read_edits(str(store.path))["id"].to_list() == ["a"]


def test_a_claim_keeps_others_off_until_it_moves_or_lapses(store, monkeypatch):
    assert store.claim("a", ["hi"], "one")
    assert not store.claim("a", ["hi", "bn"], "two")
    assert store.claim("a", ["bn"], "two")
    monkeypatch.setattr(module, "CLAIM_SECONDS", -1)
    assert store.claim("b", ["hi"], "one")
    assert store.claim("a", ["hi"], "two")
    assert store.claim("b", ["hi"], "three")


@pytest.mark.parametrize(
    ("change", "message"),
    [("user_version = 3", "needs a newer edu-corpus"), ("application_id = 0", "is not an edits file")],
)
def test_other_databases_are_refused_untouched(store, change, message):
    with closing(sqlite3.connect(store.path)) as database:
        database.execute(f"PRAGMA {change}")
    before = store.path.read_bytes()
    with pytest.raises(UserError, match=message):
        EditStore(str(store.path), create=True)
    assert store.path.read_bytes() == before


def test_a_missing_file_is_not_made_and_text_is_refused(tmp_path):
    with pytest.raises(UserError, match="no such edits file"):
        read_edits(str(tmp_path / "edits"))
    assert not list(tmp_path.iterdir())
    (tmp_path / "edits").write_text("id,text\n" * 99)
    with pytest.raises(UserError, match="not a database"):
        read_edits(str(tmp_path / "edits"))


def test_a_file_in_a_bucket_is_read_with_its_log(store):
    with closing(sqlite3.connect(store.path)) as holder, s3_bucket() as bucket:
        holder.execute("PRAGMA journal_mode = WAL")
        holder.execute("SELECT * FROM reviews").fetchall()
        store.add([made()])
        for suffix in ("", "-wal"):
            storage.write_bytes(f"{bucket}/edits{suffix}", storage.read_bytes(f"{store.path}{suffix}"))
        assert read_edits(f"{bucket}/edits")["after"].to_list() == ["नया"]
        with pytest.raises(UserError, match=r"s3://.*no such edits file"):
            read_edits(f"{bucket}/other")
