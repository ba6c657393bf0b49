"""Model folders: fetched or converted once, kept on this machine, and named by their content."""

import shutil
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import platformdirs
import xxhash
from filelock import FileLock

from schemas.errors import UserError
from transforms import storage

# A folder made in another way gets another number, so that no release opens one it does not understand.
FOLDER_VERSION = 1
READ_BYTES = 1 << 24


def kept_folder(cache: str | None, identity: str, make: Callable[[Path], None]) -> Path:
    """Return the folder for `identity`. The first process to ask fills it, while the others wait."""
    root = cache if cache and storage.is_local(cache) else storage.default_cache()
    if not storage.is_local(root):
        root = platformdirs.user_cache_dir("edu-corpus")
    folder = Path(root, "models", f"v{FOLDER_VERSION}", xxhash.xxh3_128_hexdigest(identity.encode()))
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                partial = folder.with_suffix(".partial")
                shutil.rmtree(partial, ignore_errors=True)
                make(partial)
                partial.rename(folder)
    return folder


def local_copy(url: str, cache: str | None) -> Path:
    """Fetch a `gs://` or `s3://` folder, which is how a user's model reaches the workers of a cluster."""
    files = storage.filesystem(url)
    url = url.rstrip("/")
    if not (names := sorted(files.find(url))):
        raise UserError(f"{url} holds no model")
    identity = repr([(name, files.ukey(name)) for name in names])
    return kept_folder(cache, identity, lambda folder: files.get(f"{url}/", f"{folder}/", recursive=True))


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
    digest = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(READ_BYTES):
            digest.update(block)
    return digest.digest()
