"""Files by URL, and the datasets that they make up."""

from transforms.storage.files import (
    EXTRAS,
    REQUESTS_AT_ONCE,
    absolute,
    default_cache,
    each,
    exists,
    filesystem,
    find,
    glob,
    is_local,
    move,
    read_bytes,
    remove,
    version,
    write_bytes,
    writing,
)

__all__ = [
    "EXTRAS",
    "REQUESTS_AT_ONCE",
    "absolute",
    "default_cache",
    "each",
    "exists",
    "filesystem",
    "find",
    "glob",
    "is_local",
    "move",
    "read_bytes",
    "remove",
    "version",
    "write_bytes",
    "writing",
]
