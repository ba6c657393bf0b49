import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile

import pyarrow as pa
import pytest
from pydantic import TypeAdapter

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read import tar
from transforms.read.archives import archive_stem, is_archive, members
from transforms.read.files import InputFile, read_whole

TEXT = "ऊष्मा बहती है।\n".encode()
PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


def tar_of(files, **links):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w", errors="surrogateescape") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
        for name, (kind, target) in links.items():
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = kind, target
            archive.addfile(entry)
    return content.getvalue()


def contents(archive):
    return {file.name: read_whole(file, limits.MEGABYTE) for file in members(archive)}


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_packed_file_is_read_through_all_its_parts(save, suffix):
    file = save(f"corpus.hi.{suffix.upper()}", PACKERS[suffix](TEXT) * 2)
    assert (file.suffix, read_whole(file, 999)) == ("hi", TEXT * 2)


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("damage", [lambda data: data[:-5], lambda data: b"Not packed at all."])
def test_damage_is_never_silent(save, suffix, damage):
    with pytest.raises(UnreadableError, match="damaged archive"):
        read_whole(save(f"corpus.hi.{suffix}", damage(PACKERS[suffix](TEXT))), 999)


@pytest.mark.parametrize("name", ["all.tar.zst", "all.hi.zst"])
def test_a_bomb_is_refused(save, monkeypatch, name):
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", 1000)
    file = save(name, PACKERS["zst"](tar_of({"a.hi": bytes(900_000)})))
    with pytest.raises(UnreadableError, match="200 times its size"):
        contents(file) if is_archive(file) else read_whole(file, limits.MEGABYTE)


@pytest.mark.parametrize("streamed_bytes", [0, 1 << 20])
@pytest.mark.parametrize(
    ("suffix", "pack"),
    [("tar", bytes), ("tgz", gzip.compress), *((f"tar.{name}", pack) for name, pack in PACKERS.items())],
)
def test_a_tar_gives_its_files(save, monkeypatch, suffix, pack, streamed_bytes):
    monkeypatch.setattr(tar, "STREAMED_BYTES", streamed_bytes)
    files = {
        "./a/corpus.en": b"Heat.\n" * 300,
        "../b.hi.gz": gzip.compress(TEXT),
        "caf\udce9.hi": TEXT * 90,
        "none": b"",
    }
    archive = save(f"all.{suffix}", pack(tar_of(files, copy=(tarfile.LNKTYPE, "./a/corpus.en"))))
    assert (is_archive(archive), archive_stem(archive.name)) == (True, "all")
    english = b"Heat.\n" * 300
    assert contents(archive) == {
        "a/corpus.en": english,
        "b.hi.gz": TEXT,
        "café.hi": TEXT * 90,
        "none": b"",
        "copy": english,
    }


def test_many_small_files_unpack_the_archive_twice_in_all(save, monkeypatch):
    passes = []
    unpacked = tar.unpacked
    monkeypatch.setattr(tar, "unpacked", lambda *arguments: passes.append(1) or unpacked(*arguments))
    files = {f"{n}.txt": f"Lecture {n}".encode() for n in range(50)}
    assert contents(save("all.tgz", gzip.compress(tar_of(files)))) == files
    assert len(passes) == 2


def test_a_link_is_not_followed(save):
    outside = save("outside.txt", "Not in the archive.")
    with pytest.raises(UnreadableError, match="a link or special file"):
        contents(save("all.tar", tar_of({}, link=(tarfile.SYMTYPE, outside.url))))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tar", b"Not an archive." * 99),
        ("a.tar", tar_of({"a.hi": TEXT * 900})[:9000]),
        ("a.tgz", gzip.compress(tar_of({"a.hi": TEXT}))[:-6]),
        ("a.zip", b"PK"),
    ],
    ids=["text", "cut", "cut-packed", "zip"],
)
def test_a_damaged_archive_is_refused(save, name, content):
    with pytest.raises(UnreadableError, match="damaged archive"):
        contents(save(name, content))


def test_an_archive_inside_an_archive_is_refused(save):
    (inner,) = members(save("outer.tar", tar_of({"inner.tar": tar_of({"a.hi": TEXT})})))
    with pytest.raises(UnreadableError, match="unpack the outer one"):
        contents(inner)


def test_a_latin_1_name_becomes_text(tmp_path):
    path = tmp_path / os.fsdecode(b"le\xe7on.hi")
    path.write_bytes(TEXT)
    file = InputFile(str(path), path.name, len(TEXT))
    assert (adapter := TypeAdapter(InputFile)).validate_json(adapter.dump_json(file)) == file
    assert (file.name, read_whole(file, 999)) == ("leçon.hi", TEXT)


def test_a_name_in_utf8_is_read_whether_or_not_the_zip_says_so(save):
    name = "हिन्दी/ऊष्मा.txt"
    placeholder = "x" * len(name.encode())
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(placeholder, TEXT)
        archive.writestr("café.txt", TEXT)
    unmarked = content.getvalue().replace(placeholder.encode(), name.encode())
    assert contents(save("course.zip", unmarked)) == {name: TEXT, "café.txt": TEXT}
