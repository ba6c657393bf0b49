"""Files by URL: a local path, `gs://` or `s3://`."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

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


def absolute(url: str) -> str:
    """The same place, named so that any worker finds it."""
    return Path(url).expanduser().resolve().as_posix() if is_local(url) else url.rstrip("/")


def find(url: str) -> dict[str, dict[str, Any]]:
    """The file at `url`, or every file below it, with its details. Links to files and folders are followed."""
    if not is_local(url):
        found = filesystem(url).find(url, detail=True)
        return {_with_protocol(url, path): info for path, info in found.items() if not path.endswith("/")}
    files, visited = {}, set()
    for folder, folders, names in [("", [], [url])] if Path(url).is_file() else os.walk(url, followlinks=True):
        visited.add(os.path.realpath(folder or url))
        folders[:] = sorted(name for name in folders if os.path.realpath(Path(folder, name)) not in visited)
        for path in (Path(folder, name) for name in names):
            # A dangling link is listed, so that it is reported when it is read.
            status = path.stat() if path.exists() else path.lstat()
            files[path.as_posix()] = {"size": status.st_size, "mtime": (status.st_mtime_ns, status.st_ctime_ns)}
    return files


def glob(pattern: str) -> list[str]:
    return [_with_protocol(pattern, path) for path in filesystem(pattern).glob(pattern)]


def version(info: dict[str, Any]) -> str:
    """Changes when the file's content does."""
    return f"{info['size']}-{info.get('ETag') or info.get('md5Hash') or info['mtime']}"


def _with_protocol(like: str, path: str) -> str:
    return path if is_local(like) else f"{like.partition('://')[0]}://{path}"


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


def write_bytes(url: str, data: bytes | memoryview) -> None:
    with writing(url) as file:
        file.write(data)


def default_cache() -> str:
    """Where downloads, translations and converted models outlive an output folder."""
    return os.environ.get("EDU_CORPUS_CACHE") or platformdirs.user_cache_dir("edu-corpus")
