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
    """Return the folder for `identity`. The first process to ask fills it, while the others wait."""
    root = cache if cache and storage.is_local(cache) else storage.default_cache()
    if not storage.is_local(root):
        root = platformdirs.user_cache_dir("edu-corpus")
    folder = Path(root, "models", f"v{FOLDER_VERSION}", xxhash.xxh3_128_hexdigest(identity.encode()))
    if not folder.exists():
        from tqdm import tqdm

        # The hub's progress bars would otherwise take a semaphore, which a worker leaks with a warning.
        tqdm.set_lock(threading.RLock())
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                unfinished = folder.with_suffix(".partial")
                shutil.rmtree(unfinished, ignore_errors=True)
                make(unfinished)
                unfinished.rename(folder)
    return folder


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
            stat = path.stat()
            digest.update(path.name.encode() + _file_hash(path, stat.st_size, stat.st_mtime_ns))
    return digest.hexdigest()


@lru_cache(maxsize=256)
def _file_hash(path: Path, size: int, modified: int) -> bytes:
    """The size and the time only tell the cache that the file has changed."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).digest()
