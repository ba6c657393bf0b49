"""One task's view of its run: its inputs, its settings and the work folder.

A work file is named by a hash of its content, so a task that is run twice does no harm.
"""

import io
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeVar, cast

import polars as pl
import pyarrow as pa
import xxhash

from pipelines.core.place import Place
from pipelines.core.records import Attachment, Keyed, Order, Ordered, Part, Record
from schemas.part import part_schema
from schemas.row import conform
from schemas.settings import Settings
from transforms import storage

R = TypeVar("R", bound=Record)
A = TypeVar("A", bound=Attachment)
K = TypeVar("K", bound=Keyed)
Inputs = Mapping[type[Record], Sequence[Record]]

_PLACE = "place"


class Work:
    def __init__(self, place: Place, settings: Settings, inputs: Inputs | None = None, key: str = "") -> None:
        self.place, self.settings, self.languages = place, settings, settings.languages
        # A hash of all that the task depends on.
        self.key = key
        self.written: list[str] = []
        self._inputs = inputs or {}

    def all(self, collection: type[R]) -> list[R]:
        """The records of a collection that the step `reads` or `joins`, sorted."""
        if collection not in self._inputs:
            raise LookupError(f"the step does not declare that it reads or joins {collection.__name__}")
        return cast(list[R], list(self._inputs[collection]))

    def one(self, collection: type[R]) -> R:
        [record] = self.all(collection)
        return record

    def url(self, file: str) -> str:
        return f"{self.place.work}/{file}"

    def put(self, data: bytes | memoryview, suffix: str) -> str:
        file = f"parts/{xxhash.xxh3_128_hexdigest(data)}.{suffix}"
        if not storage.exists(self.url(file)):
            storage.write_bytes(self.url(file), data)
        self.written.append(file)
        return file

    def get(self, file: str, start: int | None = None, end: int | None = None) -> bytes:
        return storage.read_bytes(self.url(file), start, end)

    def put_frame(self, frame: pl.DataFrame, *, sparse: bool = False) -> str:
        """A `sparse` table is mostly nulls or repeats, and is compressed. Any other is mapped, and not copied."""
        buffer = io.BytesIO()
        frame.write_ipc(buffer, compression="lz4" if sparse else "uncompressed")
        return self.put(buffer.getbuffer(), "arrow")

    def get_frame(self, file: str, columns: list[str] | None = None) -> pl.DataFrame:
        return read_frame(self.url(file), columns)

    def put_part(self, rows: pl.DataFrame, order: Order) -> Part:
        """Columns that are the same in every row, as most are in a bitext, are stored once."""
        rows = conform(rows, part_schema(self.languages))
        stored = [column for column in rows if column.null_count() < len(rows)]
        constant = [column.name for column in stored if column.dtype == pl.String and _is_constant(column)]
        packed = pl.DataFrame(stored).with_columns(pl.col(name).cast(pl.Enum([rows[name][0]])) for name in constant)
        return Part(file=self.put_frame(packed.rechunk()), rows=len(rows), order=order)

    def change_part(self, part: Part, changed: pl.DataFrame) -> Part:
        """The part with these columns in place of its own. Only the rows that differ are stored."""
        rows = self.get_part(part)
        differs = pl.any_horizontal(False, *(column.ne_missing(rows[column.name]) for column in changed))
        patch = changed.with_row_index(_PLACE).filter(differs)
        return part.model_copy(update={"patches": (*part.patches, self.put_frame(unpack(pack(patch))))})

    def get_part(self, part: Part, *attached: Attachment) -> pl.DataFrame:
        """A part's rows, with the columns of these attachments beside its own or in their place."""
        stored = self.get_frame(part.file).to_dict()
        found = {
            name: _unpacked(stored.get(name), dtype, part.rows) for name, dtype in part_schema(self.languages).items()
        }
        for places, *patched in map(self.get_frame, part.patches):
            found |= {new.name: found[new.name].clone().scatter(places, new) for new in patched}
        for attachment in attached:
            found |= self.get_frame(attachment.file).to_dict()
        return pl.DataFrame(found)

    def attach(self, collection: type[A], owner: Ordered | Attachment, frame: pl.DataFrame) -> A:
        return collection(address=owner.address, file=self.put_frame(frame, sparse=True))

    def put_keyed(self, collection: type[K], rows: pl.DataFrame, order: Order) -> K:
        data = pack(rows)
        return collection(file=self.put(data, "keyed"), size=len(data), order=order)


def read_frame(url: str, columns: list[str] | None = None) -> pl.DataFrame:
    # Polars' own reader would copy the file, and check again that its text is UTF-8.
    table = pa.ipc.open_file(pa.memory_map(url) if storage.is_local(url) else storage.read_bytes(url)).read_all()
    return pl.DataFrame(table.select(columns) if columns else table)


def pack(rows: pl.DataFrame) -> bytes:
    """A table as bytes that hold nothing of the table it was cut from."""
    buffer = io.BytesIO()
    rows.write_ipc_stream(buffer, compat_level=pl.CompatLevel.oldest())
    return buffer.getvalue()


def unpack(data: bytes) -> pl.DataFrame:
    return pl.read_ipc_stream(data)


def _unpacked(stored: pl.Series | None, dtype: pl.DataType, rows: int) -> pl.Series:
    if stored is None:
        return _repeated(None, dtype, rows)
    return _repeated(stored[0], dtype, rows) if isinstance(stored.dtype, pl.Enum) else stored


@lru_cache(maxsize=32)
def _repeated(value: str | None, dtype: pl.DataType, rows: int) -> pl.Series:
    """Most parts have the same number of rows, and the same few constants."""
    return pl.repeat(value, rows, dtype=dtype, eager=True)


def _is_constant(column: pl.Series) -> bool:
    return not column.null_count() and column[0] == column[-1] and bool((column == column[0]).all())
