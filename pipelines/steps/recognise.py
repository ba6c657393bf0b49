"""Tell which lectures are one talk, and which an earlier dataset had, under this name or another."""

from collections.abc import Iterator

import polars as pl

from pipelines.core.records import Record, Reported
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.find import DocumentsRead
from pipelines.steps.read_lectures import Tracks
from pipelines.steps.recall import EarlierDataset, remembered
from schemas.manifest import DocumentHistory
from transforms import storage
from transforms.splits.near_duplicates import SIGNATURES, sign
from transforms.splits.recognise import EarlierLecture, EarlierLectures, Recognised, recognise


class LectureSignatures(Record):
    file: str


class KnownTalks(Record):
    talks: list[list[str]]
    splits: dict[str, str]
    # What earlier datasets called the lectures that are here.
    earlier_names: list[str]


class IdNames(Record):
    """The lectures whose ids are made from another name than their own."""

    names: dict[str, str]


class Newcomers(Record):
    """For each document that the first build did not have, the number of builds before it came."""

    since: dict[str, int]


def recognise_steps(job: Job) -> list[Step]:
    return [
        Map("Sign lectures", sign_lectures, takes=Tracks, gives=(LectureSignatures,)),
        Gather(
            "Recognise lectures",
            recognise_lectures,
            reads=(LectureSignatures, DocumentsRead, EarlierDataset),
            gives=(KnownTalks, IdNames, Newcomers, Reported),
            settings=("split.forget", "split.near_duplicate"),
        ),
    ]


def sign_lectures(work: Work, bundle: Tracks) -> Iterator[Record]:
    tracks = work.get_frame(bundle.sentences).partition_by("language", as_dict=True)
    signatures = pl.concat(sign(own["document"], own["text"], code) for (code,), own in tracks.items())
    yield LectureSignatures(file=work.put_frame(signatures))


def recognise_lectures(work: Work) -> Iterator[Record]:
    files = [found.file for found in work.all(LectureSignatures)]
    signatures = pl.concat([SIGNATURES.to_frame(), *storage.each(work.get_frame, files)]).sort("name", "language")
    earlier = [EarlierLectures(_lectures(dataset), work.get_frame(dataset.signatures)) for dataset in remembered(work)]
    found = recognise(signatures, earlier, work.settings.split.near_duplicate)
    earlier_names = sorted(lecture.name for lecture in found.same.values())
    yield KnownTalks(talks=found.talks, splits=found.splits, earlier_names=earlier_names)
    yield IdNames(names=found.id_names)
    history = _history(work, found)
    yield Newcomers(since={name: known.since for name, known in history.items() if known.since})
    yield Reported(field="history", value={name: known.model_dump() for name, known in history.items()})
    yield Reported(field="documents.near_duplicates", value=[talk for talk in found.talks if len(talk) > 1])


def _lectures(dataset: EarlierDataset) -> dict[str, EarlierLecture]:
    lectures = {}
    for name, split in dataset.lectures.items():
        known = dataset.found.history.get(name, DocumentHistory())
        is_input = dataset.found.role == "input"
        lectures[name] = EarlierLecture(name, split, known.id_name or name, 0 if is_input else known.since, is_input)
    return lectures


def _history(work: Work, found: Recognised) -> dict[str, DocumentHistory]:
    since: dict[str, int] = {}
    history: dict[str, DocumentHistory] = {}
    for dataset in reversed(remembered(work)):
        if dataset.found.role == "input":
            history |= {name: DocumentHistory(lecture=True) for name in dataset.lectures}
        else:
            since |= dict.fromkeys(dataset.documents, 0) | {
                name: own.since for name, own in dataset.found.history.items()
            }
    this_build = max(since.values(), default=0) + bool(remembered(work))
    lectures = {name for talk in found.talks for name in talk}
    for name in (name for read in work.all(DocumentsRead) for name in read.languages):
        if name in lectures:
            came = found.same[name].since if name in found.same else this_build
            history[name] = DocumentHistory(lecture=True, since=came, id_name=found.id_names.get(name))
        else:
            history[name] = DocumentHistory(since=since.get(name, this_build))
    return dict(sorted(history.items()))
