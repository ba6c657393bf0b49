"""Read the test sets of `--exclude`."""

from collections.abc import Iterator

import numpy as np

from pipelines.core.records import Record
from pipelines.core.step import Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.find import TestSet
from schemas.errors import UserError
from transforms.arrays.hashing import Hashes
from transforms.splits.exclusion import exclusion_keys


class Exclusions(Record):
    """The sorted duplicate keys of one `--exclude` source, as a work file of 64-bit integers."""

    file: str


def exclusion_steps(job: Job) -> list[Step]:
    if not job.settings.exclude:
        return []
    return [
        Map("Read test sets", read_test_set, takes=TestSet, gives=(Exclusions,), settings=("reading", "source.columns"))
    ]


def read_test_set(work: Work, record: TestSet) -> Iterator[Record]:
    keys = exclusion_keys(record.files, work.settings)
    if not len(keys):
        raise UserError(f"--exclude {record.input} has no sentence")
    yield Exclusions(file=work.put(keys.tobytes(), "keys"))


def load_exclusions(work: Work) -> Hashes:
    return np.sort(np.frombuffer(b"".join(work.get(found.file) for found in work.all(Exclusions)), np.uint64))
