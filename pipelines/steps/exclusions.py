"""Read the test sets of `--exclude`, and take what repeats them out of every split."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

import polars as pl

from pipelines.core.place import Place
from pipelines.core.records import Part, Record
from pipelines.core.step import Map, Step
from pipelines.core.work import Work, read_frame
from pipelines.job import Job
from pipelines.steps.filter import Verdicts
from pipelines.steps.find import TestSet
from pipelines.steps.measure import PartScores
from pipelines.steps.word_lists import WordLists, words_of
from schemas.errors import UnreadableError, UserError
from transforms.read.reader import Reader
from transforms.read.test_sets import texts_of
from transforms.splits.sentences import ENTRIES, SentenceIndex, sentence_entries
from transforms.splits.verdicts import reject


class Exclusions(Record):
    """The sentences of one `--exclude` source, in whatever language."""

    file: str


def test_set_steps(job: Job) -> list[Step]:
    if not job.settings.exclude:
        return []
    task = partial(read_test_set, job.readers)
    return [Map("Read test sets", task, takes=TestSet, gives=(Exclusions,), settings=("reading",))]


def exclusion_steps(job: Job) -> list[Step]:
    if not job.settings.exclude:
        return []
    return [
        Map(
            "Exclude test sets",
            exclude,
            takes=Part,
            joins=(PartScores, WordLists, Verdicts),
            reads=(Exclusions,),
            gives=(Verdicts,),
            settings=("pairs",),
        )
    ]


def read_test_set(readers: Sequence[Reader], work: Work, test_set: TestSet) -> Iterator[Record]:
    entries = [ENTRIES.to_frame()]
    for file in test_set.files:
        try:
            for texts in texts_of(file, work.languages, work.settings.reading, readers, work.place.cache):
                entries.append(sentence_entries(texts, work.languages).unique("key", keep="first", maintain_order=True))
        except UnreadableError as error:
            raise UserError(f"cannot read {file.name}, which was given to --exclude: {error}") from None
    if not len(found := pl.concat(entries)):
        raise UserError(f"--exclude {test_set.input} has no sentence")
    yield Exclusions(file=work.put_frame(found))


def load_exclusions(work: Work) -> SentenceIndex | None:
    files = tuple(found.file for found in work.all(Exclusions))
    return _index(work.place, files) if files else None


@lru_cache(maxsize=1)
def _index(place: Place, files: tuple[str, ...]) -> SentenceIndex:
    return SentenceIndex(pl.concat(read_frame(f"{place.work}/{file}") for file in files))


def exclude(work: Work, part: Part) -> Iterator[Record]:
    rows, verdicts, index = (
        work.get_part(part, work.one(PartScores)),
        work.get_frame(work.one(Verdicts).file),
        load_exclusions(work),
    )
    assert index
    for code in work.languages:
        cells = index.find(words_of(work, rows, code)).cells
        cells = cells.filter(~rows["given"].gather(cells))
        for corpus in (corpus for corpus, members in work.settings.corpora.items() if code in members):
            verdicts = reject(verdicts, corpus, cells, "excluded", f"{code}: in a test set")
    yield work.attach(Verdicts, part, verdicts)
