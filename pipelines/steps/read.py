"""Find the input files, bundle them into tasks, and read them into parts and tracks."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from pipelines.core.records import Exclusions, Listed, Note, Part
from pipelines.core.step import Gather, Record, Step
from pipelines.core.work import Work, cached_map
from pipelines.job import Job
from schemas.errors import UnreadableError, UserError
from schemas.manifest import Problem
from transforms.arrays.hashing import Hashes, fractions, hash_texts
from transforms.read.bitext import read_bitext
from transforms.read.discover import Document, Role, discover
from transforms.read.document import Facts, describe, read_lecture
from transforms.read.files import InputFile
from transforms.read.listing import list_files
from transforms.read.pdf.pages import pdf_reader
from transforms.splits.exclusion import exclusion_keys

# Small documents share a task: about this many bytes of them, and never more than four times that.
BUNDLE_BYTES = 2 << 20
# Opening a file costs as much as reading this much of it, and a PDF is mostly pictures.
FILE_BYTES, PDF_BYTES = 4096, 256 << 10
# A smaller batch of a bitext waits for others to share a part with.
FEWEST_PART_ROWS = 5000


class Bundle(Record):
    documents: list[Document]


class TestSet(Record):
    input: str
    files: list[InputFile]


class Tracks(Record):
    """The sentences of a bundle's lectures, and a row for each lecture with the columns that its rows share."""

    sentences: str
    lectures: str
    order: tuple[str, int]
    # Sentences in the lectures that need each pair of languages aligned.
    to_align: dict[str, int]


class DocumentsRead(Record):
    # The languages that each document has.
    languages: dict[str, tuple[str, ...]]
    pdf_reader: str | None

    def counters(self) -> dict[str, int]:
        return {"documents": len(self.languages)}


def read_steps(job: Job) -> list[Step]:
    settings = job.settings
    return [
        Gather("Find files", Listed, partial(find_files, job)),
        cached_map(job, "Read", (Bundle, TestSet), read, settings.reading, settings.source.columns),
    ]


def find_files(job: Job, inputs: list[Listed]) -> Iterator[Record]:
    inputs = sorted(inputs, key=lambda listed: (listed.source.input, listed.folder or ""))
    listings = [(list_files(listed.folder or listed.source.input, job.output), listed) for listed in inputs]
    for listing, listed in listings:
        for problem in listing.failed:
            yield _failure(problem, listed.role)
        if listed.role == "exclude":
            yield TestSet(input=listed.source.input, files=listing.files)

    # Keeps the collection from being empty, so that the last step runs and can say that nothing was found.
    yield DocumentsRead(languages={}, pdf_reader=None)
    taken: set[str] = set()
    roles: tuple[Role, ...] = ("corpus", "dev", "test")
    for role in roles:
        chosen = [(listing, listed.source) for listing, listed in listings if listed.role == role]
        documents, skipped = discover(chosen, role, job.languages)
        if role == "corpus":
            documents = documents[: job.settings.limit]
        elif chosen and not documents:
            raise UserError(f"--{role} has no file that can be read as {','.join(job.languages)}")
        documents = [
            replace(found, name=f"{role}/{found.name}") if found.name in taken else found for found in documents
        ]
        taken.update(document.name for document in documents)
        yield from (Note(kind="skipped", reason=reason, count=count) for reason, count in skipped.items())
        yield from _bundles(documents)


def _bundles(documents: list[Document]) -> Iterator[Bundle]:
    """Where a bundle ends depends on a document's own name and size, so a new file disturbs only its own bundle."""
    waiting: list[Document] = []
    size = 0
    for document, luck in zip(
        documents, fractions(hash_texts(found.name.encode() for found in documents)), strict=True
    ):
        best = [files[0] for files in document.files.values()]
        weight = sum(FILE_BYTES + (PDF_BYTES if file.suffix == "pdf" else file.size) for file in best)
        if weight > BUNDLE_BYTES and waiting:
            yield Bundle(documents=waiting)
            waiting, size = [], 0
        waiting.append(document)
        size += weight
        if luck < weight / BUNDLE_BYTES or size > 4 * BUNDLE_BYTES:
            yield Bundle(documents=waiting)
            waiting, size = [], 0
    if waiting:
        yield Bundle(documents=waiting)


def read(work: Work, record: Bundle | TestSet) -> Iterator[Record]:
    if isinstance(record, TestSet):
        keys = exclusion_keys(record.files, work.job.settings)
        if not len(keys):
            raise UserError(f"--exclude {record.input} has no sentence")
        yield Exclusions(file=work.put(keys.tobytes(), "keys"))
        return
    reader = _BundleReader(work)
    for document in record.documents:
        try:
            yield from reader.lecture(document) if document.kind == "lecture" else reader.bitext(document)
        except UnreadableError as error:
            paths = ", ".join(files[0].name for files in document.files.values())
            yield _failure(Problem(path=paths, reason=str(error)), document.role)
    yield from reader.finish(record.documents[0].name)


class _BundleReader:
    def __init__(self, work: Work) -> None:
        self._work, self._languages = work, work.job.languages
        self._small: list[pl.DataFrame] = []
        self._sentences: list[pl.DataFrame] = []
        self._tracks: list[tuple[str, str, int]] = []
        self._lectures: list[Facts] = []
        self._found: dict[str, tuple[str, ...]] = {}
        self._to_align: Counter[str] = Counter()
        self._pdf_reader: str | None = None

    def bitext(self, document: Document) -> list[Part]:
        """Nothing of a file is kept unless all of it can be read."""
        parts, small = [], []
        for number, rows in enumerate(read_bitext(document, self._languages)):
            if len(rows) < FEWEST_PART_ROWS and not number:
                small.append(rows)
            else:
                parts.append(self._work.put_part(rows, (document.name, number)))
        self._small += small
        self._found[document.name] = tuple(code for code in self._languages if code in rows.columns)
        return parts

    def lecture(self, document: Document) -> list[Note]:
        facts = describe(document, self._languages)
        tracks, failed = read_lecture(document, self._work.job.settings)
        if any(file.suffix == "pdf" for files in document.files.values() for file in files):
            self._pdf_reader = pdf_reader()
        if tracks:
            leading, *others = self._found[document.name] = tuple(tracks)
            self._lectures.append(facts)
            self._sentences += tracks.values()
            self._tracks += [(document.name, code, len(sentences)) for code, sentences in tracks.items()]
            self._to_align.update({f"{leading}-{other}": len(tracks[leading]) for other in others})
        return [_failure(problem, document.role) for problem in failed]

    def finish(self, name: str) -> Iterator[Record]:
        if self._small:
            yield self._work.put_part(pl.concat(self._small, how="diagonal_relaxed"), (name, -2))
        if self._lectures:
            tracks = pl.DataFrame(self._tracks, ["document", "language", "count"], orient="row")
            labels = tracks.drop("count")[np.repeat(np.arange(len(tracks)), tracks["count"])]
            yield Tracks(
                sentences=self._work.put_frame(labels.hstack(pl.concat(self._sentences, rechunk=True))),
                lectures=self._work.put_frame(pl.DataFrame(self._lectures, infer_schema_length=None)),
                order=(name, -1),
                to_align=self._to_align,
            )
        yield DocumentsRead(languages=self._found, pdf_reader=self._pdf_reader)


def _failure(problem: Problem, role: str) -> Note:
    # Going on without a test set would let it leak.
    if role != "corpus":
        raise UserError(f"cannot read {problem.path}, which was given to --{role}: {problem.reason}")
    return Note(kind="failed", path=problem.path, reason=problem.reason)


def load_exclusions(work: Work, files: tuple[str, ...]) -> Hashes:
    return np.sort(np.frombuffer(b"".join(map(work.get, files)), np.uint64))
