"""Every answer that a translator has given, on a disk or in a bucket.

    CACHE/translations/FINGERPRINT/en-hi/v1.LOWEST-HIGHEST.CONTENT.parquet

A file is one call's answers. It appears whole and is never changed, so writers need no lock. Callers work in the
order of their sentences' keys, so a file covers a narrow range of keys, and its name says whether to open it.
"""

import io
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import polars as pl
import xxhash

from schemas.versions import check_format_version
from transforms import storage

FORMAT_VERSION = 1
# `key` is of the sentence that a request was made for; `request` is what was sent: masked text, or a whole prompt.
SCHEMA = pl.Schema({"key": pl.UInt64, "request": pl.String, "answer": pl.String})
FILES_AT_ONCE = 64
_NAME = re.compile(r"v(\d+)\.(?:([0-9a-f]{16})-([0-9a-f]{16})\.[0-9a-f]+\.parquet$)?")
_PUNCTUATION = re.compile(r"[\x00-/:-@\[-`{-\x7f\u2000-\u206f।॥]+")

# A key and a request.
StoreEntry = tuple[int, str]


def sentence_key(sentence: str) -> int:
    """Part of the format. It ignores case and punctuation, so that copies of a sentence meet in one task."""
    return xxhash.xxh3_64_intdigest(_PUNCTUATION.sub("", sentence).encode().lower())


class TranslationStore:
    def __init__(self, cache: str, fingerprint: str, source: str, target: str) -> None:
        model = xxhash.xxh3_128_hexdigest(fingerprint.encode())
        self._folder = f"{cache.rstrip('/')}/translations/{model}/{source}-{target}"

    def load(self, keys: Sequence[int]) -> dict[StoreEntry, str | None]:
        """Return all that was asked about these sentences. None is a request that the translator cannot answer."""
        wanted = sorted(keys)
        paths = [path for path, low, high in self._files() if bisect_left(wanted, low) < bisect_right(wanted, high)]
        is_wanted = pl.col("key").is_in(pl.Series(wanted, dtype=pl.UInt64).implode())
        files = storage.filesystem(self._folder)
        answers: dict[StoreEntry, str | None] = {}
        for start in range(0, len(paths), FILES_AT_ONCE):
            contents = files.cat(paths[start : start + FILES_AT_ONCE])
            rows = pl.concat(_read(data) for _, data in sorted(contents.items()))
            for key, request, answer in rows.filter(is_wanted).iter_rows():
                answers.setdefault((key, request), answer)
        return answers

    def save(self, answers: dict[StoreEntry, str | None]) -> None:
        if not answers:
            return
        rows = pl.DataFrame([(*request, answer) for request, answer in answers.items()], SCHEMA, orient="row")
        rows.write_parquet(buffer := io.BytesIO())
        keys = [key for key, _ in answers]
        content = xxhash.xxh3_64_hexdigest(buffer.getvalue())
        name = f"v{FORMAT_VERSION}.{min(keys):016x}-{max(keys):016x}.{content}.parquet"
        storage.write_bytes(f"{self._folder}/{name}", buffer.getvalue())

    def _files(self) -> Iterator[tuple[str, int, int]]:
        try:
            paths = storage.filesystem(self._folder).ls(self._folder, detail=False)
        except FileNotFoundError:
            return
        for path in sorted(paths):
            if not (name := _NAME.match(path.rpartition("/")[2])):
                continue
            check_format_version(int(name[1]), FORMAT_VERSION, self._folder)
            if name[2]:
                yield path, int(name[2], 16), int(name[3], 16)


def _read(data: bytes) -> pl.DataFrame:
    """A damaged file counts as missing, as after a power cut: its sentences are priced and translated again."""
    try:
        return pl.read_parquet(data, columns=list(SCHEMA))
    except (pl.exceptions.PolarsError, OSError):
        return SCHEMA.to_frame()
