"""Decide each row's fate in each corpus, as far as the row alone can tell."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from pipelines.core.records import Attachment, Part, Record, Reported
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.learn_adequacy import AdequacyLexicon
from pipelines.steps.measure import PartScores
from schemas.cleaning import AdequacyFit, SourceFit
from transforms.filters.adequacy.decide import pooled, thresholds, trimmed_rows
from transforms.filters.base import Filter
from transforms.filters.scores import Pair, pairs_of
from transforms.filters.verdict import decide


class Verdicts(Attachment):
    """For each row of a part and each corpus: whether it is kept, its reason and detail if not, and its score."""


class PartFit(Record):
    """What the adequacy filter found in one part."""

    address: int
    pair: Pair
    sources: list[SourceFit]
    trimmed: int


def filter_steps(job: Job) -> list[Step]:
    return [
        Map(
            "Filter",
            partial(filter_part, job.filters),
            takes=Part,
            joins=(PartScores,),
            gives=(Verdicts, PartFit),
            settings=("pairs", *(f"adequacy.{key}" for key in ("strictness", "threshold", "model", "model_threshold"))),
        ),
        Gather("Sum up adequacy", sum_up, reads=(AdequacyLexicon, PartFit), gives=(Reported,), cached=False),
    ]


def filter_part(filters: Sequence[Filter], work: Work, part: Part) -> Iterator[Record]:
    corpora, adequacy = work.settings.corpora, work.settings.adequacy
    rows = work.get_part(part, work.one(PartScores))
    for pair in pairs_of(corpora):
        columns, fits = thresholds(rows, pair, adequacy)
        rows = rows.hstack(columns)
        if fits:
            yield PartFit(address=part.address, pair=pair, sources=fits, trimmed=trimmed_rows(rows, pair))
    yield work.attach(Verdicts, part, decide(rows, corpora, filters, adequacy))


def sum_up(work: Work) -> Iterator[Record]:
    parts = defaultdict(list)
    for part in work.all(PartFit):
        parts[part.pair].append(part)
    for lexicon in work.all(AdequacyLexicon):
        by_source = defaultdict(list)
        for found in (found for part in parts[lexicon.pair] for found in part.sources):
            by_source[found.source].append(found)
        sources = sorted(map(pooled, by_source.values()), key=lambda found: (-found.estimated_noise, found.source))
        whole = pooled(sources) if sources else None
        fit = AdequacyFit(
            sample=lexicon.sample,
            threshold=whole.threshold if whole else None,
            estimated_noise=whole.estimated_noise if whole else None,
            sources=sources,
            trimmed=sum(part.trimmed for part in parts[lexicon.pair]),
        )
        yield Reported(field="adequacy", value={"-".join(lexicon.pair): fit.model_dump()})
