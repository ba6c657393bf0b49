"""Find the input files, and bundle them into tasks."""

from collections.abc import Iterator
from dataclasses import replace

from pipelines.core.records import Listed, Note, Record
from pipelines.core.step import Gather, Step
from pipelines.core.work import Work
from pipelines.job import Job
from schemas.documents import Problem
from schemas.errors import UnreadableError, UserError
from transforms.arrays.hashing import fractions, hash_texts
from transforms.read.discover import Document, Role, discover
from transforms.read.files import InputFile
from transforms.read.listing import list_files

# Small documents share a task: about this many bytes of them, and never more than four times that.
BUNDLE_BYTES = 2 << 20
# Opening a file costs as much as reading this much of it, and a PDF is mostly pictures.
FILE_BYTES, PDF_BYTES = 4096, 256 << 10


class LectureBundle(Record):
    documents: list[Document]


class BitextBundle(Record):
    documents: list[Document]


class TestSet(Record):
    input: str
    files: list[InputFile]


class DocumentsRead(Record):
    # The languages that each document has.
    languages: dict[str, tuple[str, ...]]
    pdf_reader: str | None = None

    def counters(self) -> dict[str, int]:
        return {"documents": len(self.languages)}


def find_steps(job: Job) -> list[Step]:
    found = LectureBundle, BitextBundle, TestSet, Note
    return [Gather("Find files", find_files, reads=(Listed,), gives=found, settings=("limit",), cached=False)]


def find_files(work: Work) -> Iterator[Record]:
    inputs = sorted(work.all(Listed), key=lambda listed: (listed.source.input, listed.folder or ""))
    listings = [(list_files(listed.folder or listed.source.input, work.place.output), listed) for listed in inputs]
    for listing, listed in listings:
        for problem in listing.failed:
            yield failure(problem, listed.role)
        if listed.role == "exclude":
            yield TestSet(input=listed.source.input, files=listing.files)

    taken: set[str] = set()
    roles: tuple[Role, ...] = ("corpus", "dev", "test")
    for role in roles:
        chosen = [(listing, listed.source) for listing, listed in listings if listed.role == role]
        documents, skipped = discover(chosen, role, work.languages)
        if role == "corpus":
            documents = documents[: work.settings.limit]
        elif chosen and not documents:
            raise UserError(f"--{role} has no file that can be read as {','.join(work.languages)}")
        documents = [
            replace(found, name=f"{role}/{found.name}") if found.name in taken else found for found in documents
        ]
        taken.update(document.name for document in documents)
        yield from (Note(kind="skipped", reason=reason, count=count) for reason, count in skipped.items())
        lectures = [document for document in documents if document.kind == "lecture"]
        bitexts = [document for document in documents if document.kind != "lecture"]
        yield from (LectureBundle(documents=bundle) for bundle in _bundles(lectures))
        yield from (BitextBundle(documents=bundle) for bundle in _bundles(bitexts))


def _bundles(documents: list[Document]) -> Iterator[list[Document]]:
    """Where a bundle ends depends on a document's own name and size, so a new file disturbs only its own bundle."""
    waiting: list[Document] = []
    size = 0
    for document, place in zip(
        documents, fractions(hash_texts(found.name.encode() for found in documents)), strict=True
    ):
        best = [files[0] for files in document.files.values()]
        weight = sum(FILE_BYTES + (PDF_BYTES if file.suffix == "pdf" else file.size) for file in best)
        if weight > BUNDLE_BYTES and waiting:
            yield waiting
            waiting, size = [], 0
        waiting.append(document)
        size += weight
        if place < weight / BUNDLE_BYTES or size > 4 * BUNDLE_BYTES:
            yield waiting
            waiting, size = [], 0
    if waiting:
        yield waiting


def failure(problem: Problem, role: str, document: str | None = None) -> Note:
    # Going on without a test set would let it leak.
    if role != "corpus":
        raise UserError(f"cannot read {problem.path}, which was given to --{role}: {problem.reason}")
    return Note(kind="failed", path=problem.path, reason=problem.reason, document=document)


def unreadable(document: Document, error: UnreadableError) -> Note:
    paths = ", ".join(files[0].name for files in document.files.values())
    return failure(Problem(path=paths, reason=str(error)), document.role, document.name)
