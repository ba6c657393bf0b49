import sys
import uuid

import pytest

from schemas.errors import UserError
from tests.fakes.buckets import BUCKETS, s3_bucket
from tests.running import listing
from transforms import storage


@pytest.fixture(scope="module", params=["disk", *BUCKETS])
def store(request, tmp_path_factory):
    if request.param == "disk":
        yield str(tmp_path_factory.mktemp("store"))
    else:
        with BUCKETS[request.param]() as url:
            yield url


@pytest.fixture
def folder(store):
    return f"{store}/{uuid.uuid4().hex}"


@pytest.mark.parametrize("name", ["plain.txt", "Lecture 1 [x_9].en.srt", "पाठ 50% + 2.txt"])
@pytest.mark.parametrize("data", [b"", b"0123456789"])
def test_a_file_can_be_written_found_moved_and_removed(folder, name, data):
    storage.write_bytes(f"{folder}/a/{name}", data)
    storage.write_bytes(f"{folder}/about.txt", b"a neighbour whose name starts the same")
    assert list(storage.find(f"{folder}/a")) == [f"{folder}/a/{name}"]
    assert list(storage.find(f"{folder}/a/{name}")) == [f"{folder}/a/{name}"]
    storage.move(f"{folder}/a/{name}", f"{folder}/b/{name}")
    assert storage.read_bytes(f"{folder}/b/{name}") == data
    for _ in range(2):
        storage.remove(f"{folder}/b/{name}")
    assert listing(folder) == ["about.txt"]


def test_a_range_is_read_without_its_end(folder):
    storage.write_bytes(f"{folder}/digits", memoryview(b"0123456789"))
    assert [storage.read_bytes(f"{folder}/digits", *span) for span in ((2, 5), (4, 4), (8, 10))] == [b"234", b"", b"89"]


def test_a_failed_write_leaves_the_old_file(folder):
    with storage.writing(f"{folder}/file") as file:
        file.write(b"old")
    with pytest.raises(KeyboardInterrupt), storage.writing(f"{folder}/file") as file:
        file.write(b"half of the new")
        raise KeyboardInterrupt
    assert listing(folder) == ["file"]
    assert storage.read_bytes(f"{folder}/file") == b"old"


def test_a_file_too_large_for_one_request_arrives_whole(folder):
    data = bytes(range(256)) * 30_000
    with storage.writing(f"{folder}/large") as file:
        file.write(data)
    assert storage.read_bytes(f"{folder}/large") == data


def test_the_version_follows_the_content(folder):
    versions = set()
    for data in (b"one", b"two"):
        storage.write_bytes(f"{folder}/file", data)
        versions |= {storage.version(storage.find(url)[f"{folder}/file"]) for url in (folder, f"{folder}/file")}
    assert len(versions) == 2


def test_a_missing_file_is_not_found(folder):
    assert not storage.exists(f"{folder}/absent")
    assert not storage.find(f"{folder}/absent")
    with pytest.raises(FileNotFoundError):
        storage.read_bytes(f"{folder}/absent")


def test_missing_credentials_are_a_plain_error(monkeypatch):
    with s3_bucket() as url, monkeypatch.context() as patch:
        patch.delenv("AWS_ACCESS_KEY_ID")
        patch.delenv("AWS_SECRET_ACCESS_KEY")
        storage.filesystem(url).clear_instance_cache()
        with pytest.raises(UserError, match="s3://corpora/x: Unable to locate credentials"):
            storage.read_bytes(f"{url}/x")
        storage.filesystem(url).clear_instance_cache()


def test_other_protocols_are_refused():
    with pytest.raises(UserError, match="only local, gs:// and s3://"):
        storage.exists("ftp://localhost/file")


@pytest.mark.parametrize(("url", "library", "extra"), [("gs://a/b", "gcsfs", "gcp"), ("s3://a/b", "s3fs", "s3")])
def test_a_missing_library_names_its_extra(monkeypatch, url, library, extra):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(UserError, match=rf"{library} is not installed.*{extra}"):
        storage.filesystem(url)
