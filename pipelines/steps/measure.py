"""Score every part by the filters, and learn from a sample what the adequacy filter needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from pipelines.core.records import Attachment, DatasetExtra, Part, Record, Reported
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps import lexicons
from pipelines.steps.sample import choose_parts
from schemas import columns
from schemas.cleaning import AdequacyFit
from schemas.part import counts_in
from transforms.arrays.hashing import combine
from transforms.filters.adequacy import FEWEST_WORDS, fit_adequacy
from transforms.filters.base import Filter
from transforms.filters.cells import Cells
from transforms.filters.checks import passes
from transforms.filters.choose import score_fingerprint
from transforms.filters.scores import measure, pairs_of


class PartScores(Attachment):
    """Each cell's duplicate key and number of words, and the filters' scores."""

    # The rows that count in each corpus, before any filter, and those that have each pair of languages.
    read: dict[str, int]
    pairs: dict[str, int]


class PairSample(Record):
    pair: str
    parts: list[tuple[Part, PartScores]]
    saved: str | None


class AdequacyLexicon(Record):
    pair: str
    file: str


@dataclass(frozen=True)
class Scorers:
    """The filters, keyed so that a changed threshold measures nothing again."""

    filters: Sequence[Filter]

    def fingerprint(self) -> str:
        return score_fingerprint(self.filters)


def measure_steps(job: Job) -> list[Step]:
    scoring = Map(
        "Measure", partial(measure_part, Scorers(job.filters)), takes=Part, gives=(PartScores,), settings=("pairs",)
    )
    if "adequacy" in job.settings.skip:
        return [scoring]
    return [
        scoring,
        Gather(
            "Sample pairs",
            sample_pairs,
            reads=(Part, PartScores),
            gives=(PairSample,),
            settings=("pairs", "adequacy.sample", "adequacy.lexicon"),
            cached=False,
        ),
        Map(
            "Learn adequacy",
            partial(learn, [found for found in job.filters if found.scores_first()]),
            takes=PairSample,
            gives=(AdequacyLexicon, DatasetExtra, Reported),
            settings=("adequacy.strictness", "adequacy.sample"),
        ),
    ]


def measure_part(scorers: Scorers, work: Work, part: Part) -> Iterator[Record]:
    rows, corpora = work.get_part(part), work.settings.corpora
    scores = measure([Cells(code, rows[code]) for code in work.languages], corpora, scorers.filters)
    read = {name: int(rows.select(counts_in(members).sum()).item()) for name, members in corpora.items()}
    pairs = {
        "-".join(pair): max(read[name] for name, members in corpora.items() if set(pair) <= set(members))
        for pair in pairs_of(corpora)
    }
    yield PartScores(address=part.address, file=work.put_frame(scores), read=read, pairs=pairs)


def sample_pairs(work: Work) -> Iterator[Record]:
    scores = {found.address: found for found in work.all(PartScores)}
    parts = [(part, scores[part.address]) for part in work.all(Part)]
    for pair in map("-".join, pairs_of(work.settings.corpora)):
        chosen, _ = choose_parts(parts, partial(_pair_rows, pair), work.settings.adequacy.sample)
        if chosen:
            yield PairSample(pair=pair, parts=chosen, saved=lexicons.saved_lexicon(work, pair))


def _pair_rows(pair: str, scored: tuple[Part, PartScores]) -> tuple[str, int]:
    part, scores = scored
    return str(part.order), scores.pairs[pair]


def _distinct_pairs(filters: Sequence[Filter], work: Work, sample: PairSample) -> pl.DataFrame:
    """The pairs with the smallest keys, less those that fail a rule or are too short to teach, in running order."""
    languages = tuple(sample.pair.split("-"))
    key_columns = [columns.key(code) for code in languages]
    keys = [
        combine(*(key.to_numpy() for key in work.get_frame(scores.file, key_columns))) for _, scores in sample.parts
    ]
    largest = pl.Series(np.concatenate(keys)).unique().bottom_k(work.settings.adequacy.sample).to_numpy().max()
    telling = pl.sum_horizontal(columns.words(code) for code in languages) >= FEWEST_WORDS
    usable = passes(languages, filters) & telling & ~pl.col("given")
    found = []
    for (part, scores), part_keys in zip(sample.parts, keys, strict=True):
        rows = work.get_part(part, scores).with_columns(key=part_keys)[np.flatnonzero(part_keys <= largest)]
        # Adding nothing copies the texts, which would otherwise keep their whole part in memory.
        found.append(rows.filter(usable).select(pl.col(languages) + "", "key"))
    return pl.concat(found).unique("key", keep="first", maintain_order=True)


def learn(filters: Sequence[Filter], work: Work, sample: PairSample) -> Iterator[Record]:
    first, second = sample.pair.split("-")
    pairs = _distinct_pairs(filters, work, sample)
    cells = Cells(first, pairs[first]), Cells(second, pairs[second])
    saved = lexicons.load_model(work, sample.saved, sample.pair) if sample.saved else None
    model = fit_adequacy(*cells, work.settings.adequacy, saved.lexicon if saved else None)
    if saved and model.calibration.weights is None:
        # A run too small to set its own threshold borrows that of the run which saved the lexicon.
        model = replace(saved, calibration=replace(saved.calibration, noise=None))
    calibration, file = model.calibration, work.put(model.save(*cells), "parquet")
    fit = AdequacyFit(sample=calibration.sample, threshold=calibration.threshold, estimated_noise=calibration.noise)
    yield AdequacyLexicon(pair=sample.pair, file=file)
    yield DatasetExtra(path=f"{lexicons.FOLDER}/{sample.pair}.parquet", file=file)
    yield Reported(field="adequacy", value={sample.pair: fit.model_dump()})
