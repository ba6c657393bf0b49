"""Search for a secret, also inside zips and in the packed pickles of a Beam graph."""

import base64
import bz2
import io
import re
import zipfile
import zlib
from contextlib import suppress

from transforms import storage


def holds(data, secrets):
    return any(secret.encode() in layer for layer in _layers(data) for secret in secrets)


def files_holding(folder, secrets):
    files = storage.find(folder)
    assert files
    return [url for url in files if holds(storage.read_bytes(url), secrets)]


def _layers(data):
    yield data
    if data.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield from map(archive.read, archive.namelist())
    # The bytes of a length may run into the letters on either side.
    for run in re.findall(rb"[A-Za-z0-9+/]{24,}", data):
        for start in range(4):
            packed = base64.b64decode(run[start:] + b"A" * ((start - len(run)) % 4))
            yield packed
            for unpacker in (bz2.BZ2Decompressor(), zlib.decompressobj()):
                with suppress(OSError, zlib.error):
                    yield unpacker.decompress(packed)
