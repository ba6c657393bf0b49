"""Read lectures into tracks of sentences, pair them, and hand them to the aligner."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl

from pipelines.core.records import Note, Ordered, Record, Reported
from pipelines.core.step import Map, Step
from pipelines.core.work import Work, pack
from pipelines.job import Job
from pipelines.steps.find import DocumentsRead, LectureBundle, failure, noted, unreadable
from pipelines.steps.pair import pair_steps
from pipelines.steps.pair_tracks import PLACE, NewHomes, ReadTracks, load_sentences
from schemas import columns
from schemas.corpora import Corpora
from schemas.errors import UnreadableError
from transforms.pair.lectures import Lecture, LectureReader
from transforms.pair.sketch import sketch_tracks
from transforms.read.document import SECOND_FILE, Facts, FileNotes, describe
from transforms.read.pdf.tools import pdf_reader
from transforms.read.reader import Reader


class Tracks(Ordered):
    """The sentences of a bundle's lectures, and a row for each lecture with the columns that its rows share."""

    sentences: str
    lectures: str


def corpora_by_lecture(lectures: pl.DataFrame, corpora: Corpora) -> dict[str, Corpora]:
    """The corpora that each of `Tracks.lectures` gives rows to."""
    return {
        document: {name: own for name, own in corpora.items() if not set(own) <= set(elsewhere.split())}
        for document, elsewhere in lectures.select("document", "paired_elsewhere").iter_rows()
    }


def lecture_steps(job: Job) -> list[Step]:
    return [
        Map(
            "Read lectures",
            partial(read, readers=job.readers),
            takes=LectureBundle,
            gives=(ReadTracks, DocumentsRead, Note, Reported),
            settings=("reading",),
        ),
        *pair_steps(job),
        Map("Group tracks", group_tracks, takes=ReadTracks, joins=(NewHomes,), gives=(Tracks, DocumentsRead)),
    ]


def read(work: Work, bundle: LectureBundle, readers: Sequence[Reader]) -> Iterator[Record]:
    reader = LectureReader(work.languages, work.settings.reading, readers, work.place.cache)
    lectures: list[tuple[Lecture, Facts]] = []
    passed_over = FileNotes()
    for document in bundle.documents:
        notes = FileNotes()
        try:
            found = [(lecture, describe(lecture.document, work.languages)) for lecture in reader.read(document, notes)]
        except UnreadableError as error:
            yield unreadable(document, error)
            continue
        if document.role != "corpus" and not found:
            notes.failed += [problem for problem in notes.skipped if problem.reason != SECOND_FILE]
        yield from (failure(problem, document.role, document.name) for problem in notes.failed)
        lectures += found
        passed_over.skipped += notes.skipped
        passed_over.relabelled += notes.relabelled
        passed_over.partly_read += notes.partly_read
    yield from noted(passed_over)
    if bundle.pdf_tools:
        yield DocumentsRead(languages={}, pdf_reader=pdf_reader())
    if lectures:
        yield _stored(work, bundle, lectures)


def _stored(work: Work, bundle: LectureBundle, lectures: list[tuple[Lecture, Facts]]) -> ReadTracks:
    tracks = [sentences for lecture, _ in lectures for sentences in lecture.tracks.values()]
    packed = list(map(pack, tracks))
    stops = np.cumsum(list(map(len, packed)))
    index = pl.DataFrame(
        [
            {
                **facts,
                "paired_elsewhere": " ".join(lecture.document.paired_elsewhere),
                "language": code,
                "path": lecture.document.files[code][0].name,
                "sentences": len(sentences),
            }
            for lecture, facts in lectures
            for code, sentences in lecture.tracks.items()
        ],
        schema_overrides={name: pl.String for name, value in lectures[0][1].items() if value is None},
        infer_schema_length=None,
    ).with_columns(
        file=pl.lit(work.put(b"".join(packed), "tracks")), first_byte=np.append(0, stops[:-1]), stop_byte=stops
    )
    return ReadTracks(
        order=(bundle.documents[0].name, -1),
        role=bundle.documents[0].role,
        index=work.put_frame(index),
        sketches=work.put_frame(sketch_tracks([track["text"] for track in tracks])),
        languages=tuple(index["language"].unique(maintain_order=True)),
    )


def group_tracks(work: Work, read: ReadTracks) -> Iterator[Record]:
    """Put each track with its document. That is the one of its name, unless pairing has found it another."""
    index = work.get_frame(read.index).with_columns(home="document")
    for homes in work.all(NewHomes):
        index = work.get_frame(homes.file)
    if index.is_empty():
        return
    index = index.sort("home", pl.col("language").cast(pl.Enum(work.languages)), maintain_order=True)
    labels = index.select(document="home", language="language")[np.repeat(np.arange(len(index)), index["sentences"])]
    yield Tracks(
        order=read.order,
        sentences=work.put_frame(labels.hstack(pl.concat(load_sentences(work, index), rechunk=True))),
        lectures=work.put_frame(_facts(index, work.languages)),
    )
    languages = index.group_by("home", maintain_order=True).agg(pl.col("language").unique(maintain_order=True))
    yield DocumentsRead(languages=dict(languages.iter_rows()))


def _facts(index: pl.DataFrame, languages: tuple[str, ...]) -> pl.DataFrame:
    """A document is described by its leading track, but each track brings its own maker and licence."""

    def of_own_track(name: str, code: str) -> pl.Expr:
        return pl.col(name).sort_by(pl.col("language") != code, maintain_order=True).first()

    own = [of_own_track(name(code), code) for code in languages for name in (columns.origin, columns.translator)]
    own.append(pl.col("licence").drop_nulls().unique(maintain_order=True).str.join("; ").replace("", None))
    shared = pl.exclude(*PLACE, "document", *(column.meta.output_name() for column in own)).first()
    return index.group_by("home", maintain_order=True).agg(shared, *own).rename({"home": "document"})
