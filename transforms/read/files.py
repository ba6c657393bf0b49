"""Open an input file, wherever it lies and however it is packed or encoded."""

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, BinaryIO

from pydantic import PlainSerializer, PlainValidator

from schemas import limits
from schemas.errors import UnreadableError
from transforms import storage
from transforms.read.compression import compression_named, naming_damage, unpacked, unpacked_name
from transforms.read.tar import Extent, open_entry

UNICODE_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Western, Central European, Turkish and Baltic.
LATIN_CODE_PAGES = ("cp1252", "cp1250", "cp1254", "cp1257")
# Cyrillic, Greek, Hebrew, Arabic, Thai, Japanese, Chinese and Korean.
OTHER_CODE_PAGES = (
    "cp1251", "koi8-r", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "euc-jp", "gb18030", "cp950", "cp949"
)  # fmt: skip
_ACCENTED_LETTER = re.compile(rb"[\x9a-\xff](?=[a-z])")
_WORD_BEYOND_ASCII = re.compile(rb"[\x80-\xff]{4}")
# As HTML, XML and PO files name their encoding, near their start.
_DECLARED = re.compile(rb"""(?is).{0,4000}?(?:charset|<\?xml [^>]*?encoding) ?= ?["']?(?!utf|us-ascii)\w""")
ENCODING_SAMPLE_BYTES = 4 * limits.MEGABYTE
# A Latin code page spells a UTF-8 character only by rare chance, as in "CAFÉ’S": far below one in this many bytes.
STRAY_BYTES_PER_CHARACTER = 10

_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def readable(path: str) -> str:
    """A path that is not UTF-8 comes with its bytes escaped, and cannot be stored. Read them as Windows-1252."""
    return _STRAY_BYTE.sub(lambda byte: os.fsencode(byte[0]).decode("cp1252", "backslashreplace"), path)


def _stored_url(url: str) -> str | list[int]:
    """JSON cannot hold escaped bytes."""
    return url if readable(url) == url else list(os.fsencode(url))


def _loaded_url(url: Any) -> str:
    return url if isinstance(url, str) else os.fsdecode(bytes(url))


@dataclass(frozen=True)
class InputFile:
    url: Annotated[str, PlainValidator(_loaded_url), PlainSerializer(_stored_url)]
    # What messages call it: its path below the input folder.
    name: str
    # Of the stored bytes, which may be compressed.
    size: int
    # Changes when the content does.
    version: str = ""
    # Its path inside the archive at `url`.
    member: str | None = None
    # Where it starts in a tar archive.
    offset: int | None = None

    def __post_init__(self) -> None:
        if not self.name.isascii():
            object.__setattr__(self, "name", readable(self.name))

    @property
    def compression(self) -> str | None:
        return compression_named(self.member or self.url)

    @property
    def suffix(self) -> str:
        """The format, such as `srt`."""
        return unpacked_name(self.name).lower().rpartition(".")[2]


def open_archive(url: str) -> zipfile.ZipFile:
    """Reading an archive's index once for each of its files would take quadratic time, so the last few stay open."""
    return _archive(url, storage.version(storage.filesystem(url).info(url)))


@lru_cache(maxsize=4)
def _archive(url: str, version: str) -> zipfile.ZipFile:
    return zipfile.ZipFile(storage.filesystem(url).open(url, "rb"))


@contextmanager
def open_bytes(file: InputFile) -> Iterator[BinaryIO]:
    """Stream the unpacked bytes. The stream can seek only if the file is not packed."""
    with naming_damage(), ExitStack() as stack:
        try:
            stream = stack.enter_context(_open_stored(file))
        except (OSError, KeyError, RuntimeError) as error:
            raise UnreadableError(getattr(error, "strerror", None) or str(error)) from None
        yield unpacked(stream, file.compression, file.size) if file.member or file.compression else stream


def _open_stored(file: InputFile) -> Any:
    if not file.member:
        return storage.filesystem(file.url).open(file.url, "rb")
    if file.offset is not None:
        return open_entry(file.url, Extent(file.offset, file.size))
    if unpacked_name(file.url).lower().endswith(".tar"):
        raise UnreadableError("a link or special file inside an archive, which is not opened")
    return open_archive(file.url).open(file.member)


def read_whole(file: InputFile, limit: int) -> bytes:
    if file.size <= limit:
        with open_bytes(file) as stream:
            # Asking for the limit would set that much memory aside for every small file.
            data = stream.read(file.size + 1)
            if len(data) > file.size:
                data += stream.read(limit - file.size)
            if len(data) <= limit:
                return data
    raise UnreadableError(f"larger than the limit of {limit // limits.MEGABYTE} MB for a .{file.suffix} file")


def encoding_of(head: bytes) -> str:
    # chardet is slow, and rules UTF-8 out at the first stray byte. UTF-16 shows by its zero bytes.
    if b"\0" not in head and _holds_utf8(head, 1):
        return "utf-8-sig"
    import chardet

    # chardet follows a declaration, which may name any encoding.
    found = chardet.detect(
        head,
        max_bytes=ENCODING_SAMPLE_BYTES,
        include_encodings=None if _DECLARED.match(head) else _likely_encodings(head[:ENCODING_SAMPLE_BYTES]),
        no_match_encoding="utf-8",
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if found is None or (found in ("ascii", *LATIN_CODE_PAGES) and _holds_utf8(head, STRAY_BYTES_PER_CHARACTER)):
        return "utf-8-sig"
    return found


def _likely_encodings(head: bytes) -> tuple[str, ...]:
    """A few symbols, such as ³ or £, are letters in other code pages. So those are tried only on words."""
    latin = LATIN_CODE_PAGES if len(set(_ACCENTED_LETTER.findall(head))) > 1 else LATIN_CODE_PAGES[:1]
    return *UNICODE_ENCODINGS, *latin, *(OTHER_CODE_PAGES if _WORD_BEYOND_ASCII.search(head) else ())


def _holds_utf8(data: bytes, most_stray: int) -> bool:
    """Whether it has at most so many stray bytes for each character beyond ASCII."""
    text = data.decode(errors="ignore")
    stray = len(data) - len(text.encode())
    return not stray or stray <= most_stray * (len(text) - len(text.encode("ascii", "ignore")))


def decode(data: bytes) -> str:
    """A stray byte becomes U+FFFD, which costs its own row and not the whole file."""
    return data.decode(encoding_of(data), errors="replace")
