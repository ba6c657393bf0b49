"""Find the input files, and bundle them into tasks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from pipelines.core.records import Listed, Note, Record, Reported
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from schemas.documents import Problem
from schemas.errors import UnreadableError, UserError
from transforms.arrays.hashing import fractions, hash_texts
from transforms.pair.line_files import as_found
from transforms.read.discover import find_documents
from transforms.read.document import Document, FileNotes, Role
from transforms.read.document_names import EarlierDocument, location
from transforms.read.files import InputFile
from transforms.read.listing import list_files
from transforms.read.pdf.tools import pdf_tools
from transforms.read.reader import Reader

# Small documents share a task: about this many bytes of them.
BUNDLE_BYTES = 2 << 20
# Each part costs every later step something, so an input that would make more bundles gets ones this much larger.
MANY_BUNDLES, LARGER = 32, 4
# Whatever the input, a bundle ends at this many times `BUNDLE_BYTES`. The largest sets a worker's memory.
LARGEST = 4
# Opening a file costs as much as reading this much of it, and a PDF is mostly pictures.
FILE_BYTES, PDF_BYTES = 4096, 256 << 10


class EarlierNames(Record):
    """What an earlier dataset called its documents. They keep those names."""

    documents: list[EarlierDocument]


class FoundBundle(Record):
    """Documents of any kind, as far as their names tell."""

    documents: list[Document]


class LectureBundle(Record):
    documents: list[Document]
    # What would read its PDFs, if it has any, so that installing another tool has them read again.
    pdf_tools: str | None = None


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
    return [
        Gather(
            "Find files",
            partial(find_files, readers=job.readers),
            reads=(Listed, EarlierNames),
            gives=(FoundBundle, TestSet, Note, Reported),
            settings=("limit",),
            cached=False,
        ),
        Map(
            "Tell bitexts from lectures",
            partial(sort_bundle, readers=job.readers),
            takes=FoundBundle,
            gives=(LectureBundle, BitextBundle, Note, Reported),
            cached=False,
        ),
    ]


def find_files(work: Work, readers: Sequence[Reader]) -> Iterator[Record]:
    inputs = sorted(work.all(Listed), key=lambda listed: (listed.source.input, listed.folder or ""))
    listings = [(list_files(listed.folder or listed.source.input, work.place.output), listed) for listed in inputs]
    for listing, listed in listings:
        for problem in listing.failed:
            yield failure(problem, listed.role)
        if listed.role == "exclude":
            yield TestSet(input=listed.source.input, files=listing.files)

    earlier = [document for record in work.all(EarlierNames) for document in record.documents]
    taken: set[str] = set()
    roles: tuple[Role, ...] = ("corpus", "dev", "test")
    for role in roles:
        chosen = [(listing, listed.source) for listing, listed in listings if listed.role == role]
        documents, skipped = find_documents(chosen, role, work.languages, earlier, readers)
        if role == "corpus":
            documents = documents[: work.settings.limit]
        elif chosen and not documents:
            raise UserError(f"--{role} has no file that can be read as {','.join(work.languages)}")
        documents = [
            replace(found, name=f"{role}/{found.name}") if found.name in taken else found for found in documents
        ]
        taken.update(document.name for document in documents)
        yield from noted(FileNotes(skipped=skipped))
        locations = {document.name: list(map(location, document.all_files)) for document in documents}
        yield Reported(field="documents.files", value=locations)
        yield from (FoundBundle(documents=bundle) for bundle in _bundles(documents))


def sort_bundle(work: Work, bundle: FoundBundle, readers: Sequence[Reader]) -> Iterator[Record]:
    notes = FileNotes()
    documents = [found for named in bundle.documents for found in as_found(named, work.languages, notes, readers)]
    if lectures := [document for document in documents if document.kind == "lecture"]:
        has_pdf = any(file.suffix == "pdf" for document in lectures for file in document.all_files)
        yield LectureBundle(documents=lectures, pdf_tools=pdf_tools() if has_pdf else None)
    if bitexts := [document for document in documents if document.kind != "lecture"]:
        yield BitextBundle(documents=bitexts)
    yield from noted(notes)


def noted(notes: FileNotes) -> Iterator[Record]:
    """For the manifest: the files that were skipped, read as another language, or read only in part."""
    counts = Counter(problem.reason for problem in notes.skipped)
    yield from (Note(kind="skipped", reason=reason, count=count) for reason, count in counts.items())
    lists = {"skipped_files": notes.skipped, "relabelled": notes.relabelled, "partly_read": notes.partly_read}
    for field, problems in lists.items():
        if problems:
            yield Reported(field=f"documents.{field}", value=[problem.model_dump() for problem in problems])


def _bundles(documents: list[Document]) -> Iterator[list[Document]]:
    """Where a bundle ends depends on a document's own name and size, so a new file disturbs only its own bundle."""
    weights = [_weight(document) for document in documents]
    usual = BUNDLE_BYTES * (LARGER if sum(weights) > MANY_BUNDLES * BUNDLE_BYTES else 1)
    draws = fractions(hash_texts(document.name.encode() for document in documents))
    waiting: list[Document] = []
    size = 0
    for document, weight, draw in zip(documents, weights, draws, strict=True):
        if weight > usual and waiting:
            yield waiting
            waiting, size = [], 0
        waiting.append(document)
        size += weight
        if draw < weight / usual or size > LARGEST * BUNDLE_BYTES:
            yield waiting
            waiting, size = [], 0
    if waiting:
        yield waiting


def _weight(document: Document) -> int:
    best = [files[0] for files in document.files.values()]
    return sum(FILE_BYTES + (PDF_BYTES if file.suffix == "pdf" else file.size) for file in best)


def failure(problem: Problem, role: str, document: str | None = None) -> Note:
    # Going on without a test set would let it leak.
    if role != "corpus":
        raise UserError(f"cannot read {problem.path}, which was given to --{role}: {problem.reason}")
    return Note(kind="failed", path=problem.path, reason=problem.reason, document=document)


def unreadable(document: Document, error: UnreadableError) -> Note:
    paths = ", ".join(files[0].name for files in document.files.values())
    return failure(Problem(path=paths, reason=str(error)), document.role, document.name)
