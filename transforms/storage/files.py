"""Files by URL: a local path, `gs://` or `s3://`."""

import os
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import fsspec
import platformdirs
from fsspec.implementations.local import LocalFileSystem

from schemas.errors import UserError, needs_extra

EXTRAS = {"gs": "gcp", "gcs": "gcp", "s3": "s3"}
# Their errors, such as missing credentials, have no common base class.
_CLIENTS = ("aiobotocore", "aiohttp", "botocore", "gcsfs", "google")
# Well within what either store allows for one folder.
REQUESTS_AT_ONCE = 16

T = TypeVar("T")
R = TypeVar("R")


def is_local(url: str) -> bool:
    return "://" not in url


def filesystem(url: str) -> fsspec.AbstractFileSystem:
    if is_local(url):
        return LocalFileSystem(auto_mkdir=True)
    protocol = url.partition("://")[0]
    if protocol not in EXTRAS:
        raise UserError(f"{url}: only local, gs:// and s3:// paths can be used here")
    # Like Google's own client, it sends no credentials to an emulator.
    options = {"token": "anon"} if EXTRAS[protocol] == "gcp" and os.environ.get("STORAGE_EMULATOR_HOST") else {}
    with needs_extra(EXTRAS[protocol]):
        # Google's experimental client, the default, asks a second service about every bucket, and needs a permission.
        client = import_module("s3fs").S3FileSystem if protocol == "s3" else import_module("gcsfs").core.GCSFileSystem
    # Other workers write to the same folders, so a remembered listing would be stale.
    return client(use_listings_cache=False, **options)


@contextmanager
def _reaching(url: str) -> Iterator[fsspec.AbstractFileSystem]:
    """The file system of `url`. When a bucket refuses, the error says which, and has no traceback."""
    try:
        yield filesystem(url)
    except Exception as error:
        refused = isinstance(error, OSError) and not isinstance(error, FileNotFoundError)
        if not is_local(url) and (refused or type(error).__module__.partition(".")[0] in _CLIENTS):
            raise UserError(f"{url}: {error}") from None
        raise


def exists(url: str) -> bool:
    with _reaching(url) as files:
        return bool(files.exists(url))


def absolute(url: str) -> str:
    """The same place, named so that any worker finds it."""
    return Path(url).expanduser().resolve().as_posix() if is_local(url) else url.rstrip("/")


def find(url: str) -> dict[str, dict[str, Any]]:
    """The file at `url`, or every file below it, with its details. Links to files and folders are followed."""
    if not is_local(url):
        with _reaching(url) as bucket:
            found = bucket.find(url, detail=True)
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
    with _reaching(pattern) as files:
        return [_with_protocol(pattern, path) for path in files.glob(pattern)]


def version(info: dict[str, Any]) -> str:
    """Changes when the file's content does."""
    return f"{info['size']}-{info.get('ETag') or info.get('md5Hash') or info['mtime']}"


def _with_protocol(like: str, path: str) -> str:
    return path if is_local(like) else f"{like.partition('://')[0]}://{path}"


def read_bytes(url: str, start: int | None = None, end: int | None = None) -> bytes:
    # S3 would answer an empty range with the whole file.
    if end is not None and end == (start or 0):
        return b""
    with _reaching(url) as files:
        data: bytes = files.cat_file(url, start=start, end=end)
    return data


@contextmanager
def writing(url: str) -> Iterator[BinaryIO]:
    """Open a file that appears whole or not at all, even when two workers write it at once."""
    if not is_local(url):
        # An upload is atomic, but a bucket's file object would finish it even after an error.
        with tempfile.TemporaryDirectory() as folder:
            with (spooled := Path(folder, "upload")).open("wb") as file:
                yield file
            with _reaching(url) as files:
                files.put_file(str(spooled), url)
        return
    partial = Path(f"{url}.{uuid.uuid4().hex}.partial").expanduser()
    partial.parent.mkdir(parents=True, exist_ok=True)
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(Path(url).expanduser())
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(url: str, data: bytes | memoryview) -> None:
    if is_local(url):
        with writing(url) as file:
            file.write(data)
    else:
        with _reaching(url) as files:
            files.pipe_file(url, bytes(data))


def move(source: str, target: str) -> None:
    """Replace `target`, whole, with a file on the same disk or store."""
    with _reaching(target) as files:
        if is_local(target):
            files.mv(source, target)
        else:
            # A bucket's `mv` would read brackets in a name as a glob.
            files.cp_file(source, target)
            files.rm_file(source)


def remove(url: str) -> None:
    """A file that is not there is no error."""
    with suppress(FileNotFoundError), _reaching(url) as files:
        files.rm_file(url)


def each(operation: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Do something to many files at once, because a bucket takes a tenth of a second to answer."""
    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
        return list(threads.map(operation, items))


def default_cache() -> str:
    """Where downloads, translations and converted models outlive an output folder."""
    return os.environ.get("EDU_CORPUS_CACHE") or platformdirs.user_cache_dir("edu-corpus")
