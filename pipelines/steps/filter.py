"""Decide each row's fate in each corpus, as far as the row alone can tell."""

from collections.abc import Iterator, Sequence
from functools import partial

from pipelines.core.records import Attachment, Part, Record
from pipelines.core.step import Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.encoder import EncoderVersion
from pipelines.steps.lexicons import load_model
from pipelines.steps.measure import AdequacyLexicon, PartScores
from transforms.filters.base import Filter
from transforms.filters.cells import Cells
from transforms.filters.meaning import judge_pair
from transforms.filters.scores import pairs_of
from transforms.filters.verdict import decide


class Verdicts(Attachment):
    """For each row of a part and each corpus: whether it is kept, its reason and detail if not, and its score."""


def filter_steps(job: Job) -> list[Step]:
    return [
        Map(
            "Filter",
            partial(filter_part, job.filters),
            takes=Part,
            joins=(PartScores,),
            reads=(AdequacyLexicon, EncoderVersion),
            gives=(Verdicts,),
            settings=("pairs", "adequacy.threshold", "adequacy.model", "adequacy.model_threshold"),
        )
    ]


def filter_part(filters: Sequence[Filter], work: Work, part: Part) -> Iterator[Record]:
    corpora, lexicons = work.settings.corpora, {found.pair: found.file for found in work.all(AdequacyLexicon)}
    rows = work.get_part(part, work.one(PartScores))
    cells = {code: Cells(code, rows[code]) for code in work.languages}
    for first, second in pairs_of(corpora):
        pair = f"{first}-{second}"
        model = load_model(work, lexicons[pair], pair) if pair in lexicons else None
        rows = rows.hstack(judge_pair(rows, cells[first], cells[second], model, work.settings.adequacy, filters))
    yield work.attach(Verdicts, part, decide(rows, corpora, filters))
