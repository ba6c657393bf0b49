"""The work folder. Files are named by a hash of their content, and results by a hash of what they depend on.

So a step that is run twice does no harm, a killed run resumes, and a rerun redoes only what a change touches.
"""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import polars as pl
import pyarrow as pa
import xxhash
from pydantic_core import to_json

from pipelines.core.records import Note, Part, Used
from pipelines.core.step import Map, Record, RecordTypes
from pipelines.job import Job
from schemas.part import part_schema
from schemas.row import conform
from transforms import storage


class Work:
    """One task's view of the work folder."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.written: list[str] = []

    def url(self, file: str) -> str:
        return f"{self.job.work}/{file}"

    def put(self, data: bytes | memoryview, suffix: str) -> str:
        file = f"parts/{xxhash.xxh3_128_hexdigest(data)}.{suffix}"
        if not storage.exists(self.url(file)):
            storage.write_bytes(self.url(file), data)
        self.written.append(file)
        return file

    def get(self, file: str, start: int | None = None, end: int | None = None) -> bytes:
        return storage.read_bytes(self.url(file), start, end)

    def put_frame(self, frame: pl.DataFrame) -> str:
        buffer = io.BytesIO()
        frame.write_ipc(buffer)
        return self.put(buffer.getbuffer(), "arrow")

    def get_frame(self, file: str, columns: list[str] | None = None) -> pl.DataFrame:
        url = self.url(file)
        # Polars' own reader would copy the file, and check again that its text is UTF-8.
        table = pa.ipc.open_file(pa.memory_map(url) if storage.is_local(url) else self.get(file)).read_all()
        return pl.DataFrame(table.select(columns) if columns else table)

    def put_part(self, rows: pl.DataFrame, order: tuple[str, int]) -> Part:
        """Columns that are the same in every row, as most are in a bitext, are stored once."""
        rows = conform(rows, part_schema(self.job.languages))
        stored = [column for column in rows if column.null_count() < len(rows)]
        constant = [column.name for column in stored if column.dtype == pl.String and _is_constant(column)]
        packed = pl.DataFrame(stored).with_columns(pl.col(name).cast(pl.Enum([rows[name][0]])) for name in constant)
        return Part(file=self.put_frame(packed.rechunk()), rows=len(rows), order=order)

    def get_part(self, part: Part) -> pl.DataFrame:
        packed = self.get_frame(part.file)
        constants = {name: dtype.categories[0] for name, dtype in packed.schema.items() if isinstance(dtype, pl.Enum)}
        rows = packed.with_columns(pl.lit(value).alias(name) for name, value in constants.items())
        return conform(rows, part_schema(self.job.languages))

    def used(self) -> Used:
        return Used(files=tuple(self.written))


def _is_constant(column: pl.Series) -> bool:
    return not column.null_count() and column[0] == column[-1] and bool((column == column[0]).all())


Task = Callable[[Work, Any], Iterable[Record]]


def cached_map(
    job: Job, name: str, takes: RecordTypes, task: Task, *depends_on: object, wants_gpu: bool = False
) -> Map:
    """A step that calls `task(work, record)`, unless it has done so for the same record and the same `depends_on`.

    The record must name by content every file that the task reads.
    """
    return Map(name, takes, partial(run_cached, job, task, (name, *depends_on)), wants_gpu)


def run_cached(
    job: Job, task: Task, depends_on: object, record: Record, present: Callable[[str], bool] = storage.exists
) -> Iterator[Record]:
    work = Work(job)
    key = xxhash.xxh3_128_hexdigest(to_json([job.code_version, job.languages, depends_on, record]))
    receipt = f"parts/{key}.json"
    try:
        done = json.loads(work.get(receipt))
    except (FileNotFoundError, ValueError):
        done = None
    if done and all(present(work.url(file)) for file in done["files"]):
        yield from (_record_type(name).model_validate(fields) for name, fields in done["records"])
    else:
        records = list(task(work, record))
        done = {"files": work.written, "records": [(_type_name(type(made)), made) for made in records]}
        # A file that could not be read may be readable next time, though it has not changed.
        if not any(isinstance(made, Note) and made.kind == "failed" for made in records):
            storage.write_bytes(work.url(receipt), to_json(done))
        yield from records
    yield Used(files=(receipt, *done["files"]))


def _type_name(record_type: type[Record]) -> str:
    return f"{record_type.__module__}.{record_type.__name__}"


def _record_type(name: str) -> type[Record]:
    return next(found for found in Record.__subclasses__() if _type_name(found) == name)
