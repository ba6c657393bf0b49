"""Apply people's edits to every part, and report those that found no row."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from pipelines.core.records import Note, Part
from pipelines.core.step import Gather, Record, Step
from pipelines.core.work import Work, cached_map
from pipelines.job import Job
from transforms import storage
from transforms.edits.apply import MEETING, apply_edits, with_keys
from transforms.edits.store import EditStore, read_edits


class Edits(Record):
    """A copy of the edits that stand. It is named by its content, so any change to them redoes what follows."""

    file: str


class ToEdit(Record):
    part: Part
    edits: str


class Meetings(Record):
    file: str


def edit_steps(job: Job) -> list[Step]:
    path = storage.absolute(str(job.settings.edits))
    if storage.is_local(path):
        # A mistyped name should not wait for hours of translation.
        EditStore(path, name=job.settings.edits)
    return [
        Gather("Read edits", Part, partial(hand_out, job, path)),
        cached_map(job, "Apply edits", ToEdit, edit_part),
        Gather("Report unmatched edits", (Edits, Meetings), partial(report_unmatched, job)),
    ]


def hand_out(job: Job, path: str, parts: list[Part]) -> Iterator[Record]:
    work = Work(job)
    file = work.put_frame(with_keys(read_edits(path)))
    yield Edits(file=file)
    yield from (ToEdit(part=part, edits=file) for part in parts)
    yield work.used()


def edit_part(work: Work, task: ToEdit) -> Iterator[Record]:
    rows = work.get_part(task.part)
    edited, meetings = apply_edits(rows, work.get_frame(task.edits), work.job.languages)
    yield task.part if edited is rows else work.put_part(edited, task.part.order)
    if len(meetings):
        yield Meetings(file=work.put_frame(meetings))


def report_unmatched(job: Job, records: list[Edits | Meetings]) -> Iterator[Record]:
    work = Work(job)
    edits = work.get_frame(next(record.file for record in records if isinstance(record, Edits)))
    found = (work.get_frame(record.file) for record in records if isinstance(record, Meetings))
    meetings = pl.concat([MEETING.to_frame(), *found])
    unapplied = edits.join(meetings.filter(pl.col("obstacle").is_null()), on="number", how="anti")
    unapplied = unapplied.join(meetings.group_by("number").agg(pl.col("obstacle").min()), on="number", how="left")
    for row_id, language, obstacle in unapplied.select("reviewed", "language", "obstacle").iter_rows():
        missing = "no row has this id or this text" if language in job.languages else "not among --languages"
        yield Note(kind="unmatched-edit", path=row_id, reason=f"{language}: {obstacle or missing}")
