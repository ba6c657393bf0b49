"""Files by URL: a local path, `gs://` or `s3://`."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import fsspec
import platformdirs
from fsspec.implementations.local import LocalFileSystem

from schemas.errors import UserError

EXTRAS = {"gs": "gcp", "gcs": "gcp", "s3": "s3"}


def is_local(url: str) -> bool:
    return "://" not in url


def filesystem(url: str) -> fsspec.AbstractFileSystem:
    if is_local(url):
        return LocalFileSystem(auto_mkdir=True)
    protocol = url.partition("://")[0]
    if protocol not in EXTRAS:
        raise UserError(f"{url}: only local, gs:// and s3:// paths can be used here")
    try:
        # Other workers write to the same folders, so a remembered listing would be stale.
        return fsspec.filesystem(protocol, use_listings_cache=False)
    except ImportError:
        raise UserError(
            f"{protocol}:// needs an extra. In the edu-corpus checkout, run: pip install '.[{EXTRAS[protocol]}]'"
        ) from None


def exists(url: str) -> bool:
    return bool(filesystem(url).exists(url))


def read_bytes(url: str, start: int | None = None, end: int | None = None) -> bytes:
    data: bytes = filesystem(url).cat_file(url, start=start, end=end)
    return data


@contextmanager
def writing(url: str) -> Iterator[BinaryIO]:
    """Open a file that appears whole or not at all, even when two workers write it at once."""
    files = filesystem(url)
    partial = f"{url}.{uuid.uuid4().hex}.partial"
    try:
        with files.open(partial, "wb") as file:
            yield file
        files.mv(partial, url)
    except BaseException:
        with suppress(OSError):
            files.rm_file(partial)
        raise


def write_bytes(url: str, data: bytes) -> None:
    with writing(url) as file:
        file.write(data)


def default_cache() -> str:
    """Where downloads, translations and converted models outlive an output folder."""
    return os.environ.get("EDU_CORPUS_CACHE") or platformdirs.user_cache_dir("edu-corpus")
