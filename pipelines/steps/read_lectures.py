"""Read lectures into tracks of sentences."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from pipelines.core.records import Note, Ordered, Record
from pipelines.core.step import Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.find import DocumentsRead, LectureBundle, failure, unreadable
from schemas.errors import UnreadableError
from transforms.read.discover import Document
from transforms.read.document import Facts, describe, read_lecture
from transforms.read.pdf.pages import pdf_reader


class Tracks(Ordered):
    """The sentences of a bundle's lectures, and a row for each lecture with the columns that its rows share."""

    sentences: str
    lectures: str
    # Sentences in the lectures that need each pair of languages aligned.
    to_align: dict[str, int]


def lecture_steps(job: Job) -> list[Step]:
    return [Map("Read lectures", read, takes=LectureBundle, gives=(Tracks, DocumentsRead, Note), settings=("reading",))]


def read(work: Work, bundle: LectureBundle) -> Iterator[Record]:
    reader = _BundleReader(work)
    for document in bundle.documents:
        try:
            yield from reader.lecture(document)
        except UnreadableError as error:
            yield unreadable(document, error)
    yield from reader.finish(bundle.documents[0].name)


class _BundleReader:
    def __init__(self, work: Work) -> None:
        self._work, self._languages = work, work.languages
        self._sentences: list[pl.DataFrame] = []
        self._tracks: list[tuple[str, str, int]] = []
        self._lectures: list[Facts] = []
        self._found: dict[str, tuple[str, ...]] = {}
        self._to_align: Counter[str] = Counter()
        self._pdf_reader: str | None = None

    def lecture(self, document: Document) -> list[Note]:
        facts = describe(document, self._languages)
        tracks, failed = read_lecture(document, self._work.settings)
        if any(file.suffix == "pdf" for files in document.files.values() for file in files):
            self._pdf_reader = pdf_reader()
        if tracks:
            leading, *others = self._found[document.name] = tuple(tracks)
            self._lectures.append(facts)
            self._sentences += tracks.values()
            self._tracks += [(document.name, code, len(sentences)) for code, sentences in tracks.items()]
            self._to_align.update({f"{leading}-{other}": len(tracks[leading]) for other in others})
        return [failure(problem, document.role, document.name) for problem in failed]

    def finish(self, name: str) -> Iterator[Record]:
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
