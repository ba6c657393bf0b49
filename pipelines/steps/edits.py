"""Apply people's edits to every part, and report those that found no row."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from pipelines.core.records import Note, Part, Record, Reported
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from transforms import storage
from transforms.edits.apply import MATCH, apply_edits, unapplied, with_keys
from transforms.edits.store import EditStore, read_edits


class StandingEdits(Record):
    """A copy of the edits that stand. It is named by its content, so any change to them redoes what follows."""

    file: str


class EditMatches(Record):
    file: str


def edit_steps(job: Job) -> list[Step]:
    if not job.settings.edits:
        return []
    path = storage.absolute(job.settings.edits)
    if storage.is_local(path):
        # A mistyped name should not wait for hours of translation.
        EditStore(path, name=job.settings.edits)
    return [
        Gather("Read edits", partial(copy_edits, path), gives=(StandingEdits,), cached=False),
        Map("Apply edits", edit_part, takes=Part, reads=(StandingEdits,), gives=(Part, EditMatches)),
        Gather("Report edits", report, reads=(StandingEdits, EditMatches), gives=(Note, Reported)),
    ]


def copy_edits(path: str, work: Work) -> Iterator[Record]:
    yield StandingEdits(file=work.put_frame(with_keys(read_edits(path))))


def edit_part(work: Work, part: Part) -> Iterator[Record]:
    rows = work.get_part(part)
    edited, matches = apply_edits(rows, work.get_frame(work.one(StandingEdits).file), work.languages)
    yield part if edited is rows else work.put_part(edited, part.order)
    if len(matches):
        yield EditMatches(file=work.put_frame(matches))


def report(work: Work) -> Iterator[Record]:
    edits = work.get_frame(work.one(StandingEdits).file)
    matches = pl.concat([MATCH.to_frame(), *(work.get_frame(found.file) for found in work.all(EditMatches))])
    left = unapplied(edits, matches, work.languages)
    yield Reported(field="applied_edits", value=len(edits) - len(left))
    yield from (Note(kind="unmatched-edit", path=row_id, reason=reason) for row_id, reason in left)
