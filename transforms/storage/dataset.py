"""Open a dataset that a build published."""

from schemas.errors import UserError
from schemas.manifest import MANIFEST, Manifest, parse_manifest
from transforms import storage


def read_manifest(folder: str) -> Manifest:
    url = f"{folder.rstrip('/')}/{MANIFEST}"
    if not storage.exists(url):
        raise UserError(f"{folder} has no {MANIFEST}: it is not a finished dataset")
    return parse_manifest(storage.read_bytes(url), url)
