from concurrent.futures import ThreadPoolExecutor

import fsspec
import pytest
from moto.server import ThreadedMotoServer

from schemas.errors import UserError
from transforms import storage
from transforms.translate import store
from transforms.translate.folders import local_copy
from transforms.translate.store import TranslationStore

TOP = 2**64 - 1


@pytest.fixture
def kept(tmp_path):
    return TranslationStore(str(tmp_path), "model", "en", "hi")


def test_answers_are_kept_by_model_and_direction(kept, tmp_path):
    answers = {(0, "a"): "अ", (0, "[1]"): None, (TOP, "b"): "ब"}
    kept.save(answers | {(5, "c"): "च"})
    assert kept.load([TOP, 0, 7]) == answers
    assert TranslationStore(str(tmp_path), "other", "en", "hi").load([0]) == {}
    assert TranslationStore(str(tmp_path), "model", "en", "bn").load([0]) == {}


def test_only_files_in_the_range_of_the_keys_are_opened(kept, monkeypatch):
    for start in range(0, 1000, 10):
        kept.save({(key, "a"): "अ" for key in range(start, start + 10)})
    opened = []
    monkeypatch.setattr(store, "_read", lambda data, read=store._read: opened.append(data) or read(data))
    assert len(kept.load([19, 20, 555])) == len(opened) == 3


def test_writers_at_once_lose_nothing_and_readers_agree(kept):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: kept.save({(n // 2, "a"): "अ", (99, "b"): str(n % 3)}), range(40)))
    assert len(kept.load(range(100))) == 21
    assert kept.load([99])[99, "b"] == kept.load(range(100))[99, "b"]


def test_what_a_killed_writer_left_is_ignored(kept, tmp_path):
    kept.save({(1, "a"): "अ"})
    (path,) = tmp_path.rglob("*.parquet")
    kept.save({(2, "b"): "ब"})
    path.with_name(f"{path.name}.0123.partial").write_bytes(b"PAR1")
    path.write_bytes(path.read_bytes()[:20])
    assert kept.load([1, 2]) == {(2, "b"): "ब"}


def test_a_newer_format_is_refused(kept, tmp_path):
    kept.save({(1, "a"): "अ"})
    next(tmp_path.rglob("*.parquet")).with_name("v2.anything").touch()
    with pytest.raises(UserError, match="newer edu-corpus"):
        kept.load([1])


def test_keys_never_change():
    assert store.sentence_key("It is, cold।") == store.sentence_key("it is cold") == 0xD1166B3DC86380C3
    assert store.sentence_key("कुल") != store.sentence_key("कल")


def test_a_bucket_holds_translations_and_models(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    options = {"endpoint_url": f"http://127.0.0.1:{server.get_host_and_port()[1]}", "key": "test", "secret": "test"}
    monkeypatch.setitem(fsspec.config.conf, "s3", options)
    try:
        storage.filesystem("s3://").mkdir("translations")
        kept = TranslationStore("s3://translations/cache", "model", "en", "hi")
        assert kept.load([1]) == {}
        kept.save({(1, "a"): "अ"})
        kept.save({(2, "b"): "ब"})
        assert kept.load([1]) == {(1, "a"): "अ"}
        assert len(kept.load([1, 2])) == 2
        for weights in (b"first", b"second"):
            storage.write_bytes("s3://translations/model/export/model.bin", weights)
            assert (local_copy("s3://translations/model", None) / "export" / "model.bin").read_bytes() == weights
    finally:
        server.stop()
