"""Mend shifted bitexts, before anything is joined to their rows or learnt from them."""

from collections.abc import Iterator
from itertools import combinations

from pipelines.core.records import Ordered, Part, Record, Reported
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from schemas.cleaning import ShiftedStretch
from transforms.filters.shift import mend_shifts


class PartShifts(Ordered):
    stretches: list[ShiftedStretch]


def shift_steps(job: Job) -> list[Step]:
    if "shifted" in job.settings.skip or len(job.languages) < 2:
        return []
    return [
        Map("Mend shifts", mend_part, takes=Part, gives=(Part, PartShifts)),
        Gather("List shifts", list_shifts, reads=(PartShifts,), gives=(Reported,), cached=False),
    ]


def mend_part(work: Work, part: Part) -> Iterator[Record]:
    rows = work.get_part(part)
    present = [code for code in work.languages if rows[code].null_count() < len(rows)]
    changed, stretches = mend_shifts(rows, list(combinations(present, 2)))
    if stretches:
        yield PartShifts(order=part.order, stretches=stretches)
    yield work.change_part(part, changed) if stretches else part


def list_shifts(work: Work) -> Iterator[Record]:
    """A stretch that runs on from one part into the next is listed once."""
    found = [stretch for part in work.all(PartShifts) for stretch in part.stretches]
    joined: list[ShiftedStretch] = []
    for stretch in sorted(found, key=lambda stretch: (stretch.document, stretch.language, stretch.first)):
        if joined and _runs_on(joined[-1], stretch):
            joined[-1] = joined[-1].model_copy(update={"last": stretch.last})
        else:
            joined.append(stretch)
    yield Reported(field="shifts", value=[stretch.model_dump() for stretch in joined])


def _runs_on(before: ShiftedStretch, after: ShiftedStretch) -> bool:
    alike = (before.document, before.language, before.offset) == (after.document, after.language, after.offset)
    # The rows at a part's edge have their translations in the other part, and count as unshifted.
    return alike and after.first - before.last <= 2 * abs(after.offset) + 1
