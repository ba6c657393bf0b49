"""Stop a run that would replace the output folder's dataset with less, unless the user has asked for that."""

from collections.abc import Iterator

from pipelines.core.records import Note, Record
from pipelines.core.step import Gather, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.find import DocumentsRead
from pipelines.steps.recall import EarlierDataset
from schemas.errors import UserError
from schemas.manifest import Manifest
from transforms.storage.dataset import read_manifest


def guard_steps(job: Job) -> list[Step]:
    if job.settings.replace or job.settings.estimate:
        return []
    reads = Note, DocumentsRead, EarlierDataset
    return [Gather("Check that nothing is lost", guard, reads=reads, settings=("limit",), cached=False)]


def guard(work: Work) -> Iterator[Record]:
    for dataset in work.all(EarlierDataset):
        if dataset.found.role == "output":
            _check(work, read_manifest(dataset.found.folder), dataset.documents)
    yield from ()


def _check(work: Work, manifest: Manifest, documents: list[str]) -> None:
    read = {name for found in work.all(DocumentsRead) for name in found.languages}
    fewer = len(read) < manifest.documents.read
    folder = work.place.output
    if work.settings.limit and fewer:
        raise UserError(
            f"--limit {work.settings.limit} would replace the dataset of {manifest.documents.read:,} documents in "
            f"{folder}: choose another --output for a trial, or pass --replace"
        )
    # A book's lectures are BOOK#1 and so on.
    sources = {*documents, *(name.rpartition("#")[0] for name in documents)}
    failed_before = {problem.path for problem in manifest.documents.failed}
    for note in work.all(Note):
        # What failed may be an archive, a course or an earlier build, whose documents had other names.
        if note.kind == "failed" and note.path not in failed_before and (note.document in sources or fewer):
            raise UserError(
                f"cannot read {note.path}: {note.reason}. The dataset in {folder} would lose rows, so it was left as "
                "it is: mend or remove the file, or pass --replace"
            )
