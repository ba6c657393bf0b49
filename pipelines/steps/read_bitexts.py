"""Read line files and tables into parts."""

from collections.abc import Iterator

import polars as pl

from pipelines.core.records import Note, Part, Record
from pipelines.core.step import Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.find import BitextBundle, DocumentsRead, unreadable
from schemas.errors import UnreadableError
from transforms.read.bitext import read_bitext

# A smaller batch of a bitext waits for others to share a part with.
FEWEST_PART_ROWS = 5000


def bitext_steps(job: Job) -> list[Step]:
    return [Map("Read bitexts", read, takes=BitextBundle, gives=(Part, DocumentsRead, Note))]


def read(work: Work, bundle: BitextBundle) -> Iterator[Record]:
    waiting, found = [], {}
    for document in bundle.documents:
        parts, small = [], []
        try:
            for number, rows in enumerate(read_bitext(document, work.languages)):
                if len(rows) < FEWEST_PART_ROWS and not number:
                    small.append(rows)
                else:
                    parts.append(work.put_part(rows, (document.name, number)))
        except UnreadableError as error:
            yield unreadable(document, error)
            continue
        yield from parts
        waiting += small
        found[document.name] = tuple(code for code in work.languages if code in rows.columns)
    if waiting:
        yield work.put_part(pl.concat(waiting, how="diagonal_relaxed"), (bundle.documents[0].name, -2))
    yield DocumentsRead(languages=found)
