"""Model folders: fetched or converted once, kept on this machine, and named by their content."""

import hashlib
import shutil
import threading
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from posixpath import basename

import platformdirs
import xxhash
from filelock import FileLock

from schemas.errors import UserError
from transforms import storage

# A folder made in another way gets another number, so that no release opens one it does not understand.
FOLDER_VERSION = 1


def kept_folder(cache: str | None, identity: str, make: Callable[[Path], None]) -> Path:
    """Return the folder for `identity`. The first process to ask fills it, while the others wait.

    A cache in a bucket may hold a staged copy, which is then fetched in place of making one.
    """
    folder = _folder_for(cache, identity)
    if folder.exists():
        return folder
    from tqdm import tqdm

    # The hub's progress bars would otherwise take a semaphore, which a worker leaks with a warning.
    tqdm.set_lock(threading.RLock())
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            unfinished = folder.with_suffix(".partial")
            shutil.rmtree(unfinished, ignore_errors=True)
            if staged := _staged_copy(folder, cache):
                storage.filesystem(staged).get(f"{staged}/", f"{unfinished}/", recursive=True)
            else:
                make(unfinished)
            unfinished.rename(folder)
    return folder


def is_kept(cache: str | None, identity: str) -> bool:
    """Whether `kept_folder` would have nothing to make."""
    folder = _folder_for(cache, identity)
    return folder.exists() or bool(_staged_copy(folder, cache))


def is_cached(folder: Path, cache: str | None) -> bool:
    """Whether `kept_folder` made it."""
    return folder.parent == _models_folder(cache)


def stage_folder(folder: Path, cache: str) -> str:
    """Copy a folder to a cache in a bucket, unless it is there, and return its URL."""
    if is_cached(folder, cache):
        url = _staged_url(cache, folder.name)
    else:
        # A user's own folder keeps its name, which is also its model's.
        files = repr([(str(path.relative_to(folder)), _hash_of(path)) for path in _files_below(folder)])
        url = f"{_staged_url(cache, xxhash.xxh3_128_hexdigest(files.encode()))}/{folder.resolve().name}"
    if not storage.exists(_marker(url)):
        for path in _files_below(folder):
            with path.open("rb") as source, storage.writing(f"{url}/{path.relative_to(folder).as_posix()}") as target:
                shutil.copyfileobj(source, target)
        storage.write_bytes(_marker(url), b"")
    return url


def _models_folder(cache: str | None) -> Path:
    roots = (cache, storage.default_cache(), platformdirs.user_cache_dir("edu-corpus"))
    return Path(next(root for root in roots if root and storage.is_local(root)), "models", f"v{FOLDER_VERSION}")


def _folder_for(cache: str | None, identity: str) -> Path:
    return _models_folder(cache) / xxhash.xxh3_128_hexdigest(identity.encode())


def _staged_url(cache: str, name: str) -> str:
    return f"{cache.rstrip('/')}/models/v{FOLDER_VERSION}/{name}"


def _marker(url: str) -> str:
    """Written last, beside the folder. It does not start with the folder's name, which a listing would match."""
    parent, _, name = url.rpartition("/")
    return f"{parent}/whole-{name}"


def _staged_copy(folder: Path, cache: str | None) -> str | None:
    if not cache or storage.is_local(cache):
        return None
    url = _staged_url(cache, folder.name)
    return url if storage.exists(_marker(url)) else None


def _files_below(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)


def local_copy(url: str, cache: str | None) -> Path:
    """The folder on this disk. One in a bucket is fetched, and keeps its name, which is also its model's."""
    if storage.is_local(url):
        return Path(url).expanduser()
    url = storage.absolute(url)
    if not (found := storage.find(url)):
        raise UserError(f"{url} holds no model")
    name, identity = basename(url), repr(sorted((path, storage.version(info)) for path, info in found.items()))
    fetch = partial(storage.filesystem(url).get, f"{url}/", recursive=True)
    return kept_folder(cache, identity, lambda folder: fetch(f"{folder}/{name}/")) / name


def content_hash(folder: Path) -> str:
    """The same for a copy of the model, and different once it is trained further."""
    digest = xxhash.xxh3_128()
    for path in sorted(folder.iterdir()):
        if path.is_file() and not path.name.startswith((".", "optimizer", "README")):
            digest.update(path.name.encode() + _hash_of(path))
    return digest.hexdigest()


def _hash_of(path: Path) -> bytes:
    stat = path.stat()
    return _file_hash(path, stat.st_size, stat.st_mtime_ns)


@lru_cache(maxsize=256)
def _file_hash(path: Path, size: int, modified: int) -> bytes:
    """The size and the time only tell the cache that the file has changed."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).digest()
