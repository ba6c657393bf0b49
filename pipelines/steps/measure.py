"""Score every part by the rules, and learn from a sample what the adequacy filter needs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import polars as pl

from pipelines.core.records import Part
from pipelines.core.step import Gather, Record, Step
from pipelines.core.work import Work, cached_map
from pipelines.job import Job
from pipelines.steps.lexicons import load_model, saved_lexicon
from pipelines.steps.sample import choose_parts
from schemas.languages import corpora
from schemas.manifest import AdequacyFit
from schemas.part import counts_in
from schemas.settings import Settings
from transforms.arrays.hashing import combine
from transforms.filters.adequacy import FEWEST_WORDS, fit_adequacy
from transforms.filters.base import Cells
from transforms.filters.rules import measure, passes
from transforms.splits.assign import census
from transforms.splits.near_duplicates import signatures

# The settings that decide whether a row passes the rules.
RULE_SETTINGS = {"skip", "length", "ratio", "script", "untranslated", "glyphs", "loop", "language"}


class Measured(Record):
    part: Part
    scores: str
    census: str
    # A MinHash signature for each language of each lecture.
    signatures: str | None
    # The rows that count in each corpus.
    read: dict[str, int]


class PairSample(Record):
    pair: str
    parts: list[Measured]
    saved: str | None


class Learnt(Record):
    pair: str
    file: str
    fit: AdequacyFit


def measure_steps(job: Job) -> list[Step]:
    settings = job.settings
    steps: list[Step] = [cached_map(job, "Measure", Part, measure_part, "language" in settings.skip)]
    if "adequacy" not in settings.skip and len(job.languages) > 1:
        adequacy = settings.adequacy.model_dump(include={"strictness", "sample"})
        steps += [
            Gather("Sample pairs", Measured, partial(sample_pairs, job)),
            cached_map(job, "Learn adequacy", PairSample, learn, rule_settings(settings), adequacy),
        ]
    return steps


def rule_settings(settings: Settings) -> dict[str, object]:
    return settings.model_dump(include=RULE_SETTINGS)


def measure_part(work: Work, part: Part) -> Iterator[Record]:
    languages = work.job.languages
    rows = work.get_part(part)
    cells = [Cells(code, rows[code]) for code in languages]
    yield Measured(
        part=part,
        scores=work.put_frame(measure(cells, work.job.settings.skip)),
        census=work.put_frame(census(rows, languages)),
        signatures=work.put_frame(_signatures(rows, cells)) if rows["lecture"].any() else None,
        read=rows.select(**{name: counts_in(members).sum() for name, members in corpora(languages).items()}).row(
            0, named=True
        ),
    )


def _signatures(rows: pl.DataFrame, cells: list[Cells]) -> pl.DataFrame:
    names = rows["document"].unique().sort()
    lectures = names.search_sorted(rows["document"]).to_numpy()
    return pl.concat(
        pl.DataFrame({"name": names, "signature": signatures(column.words, lectures, len(names))}) for column in cells
    )


def scored_rows(work: Work, measured: Measured) -> pl.DataFrame:
    return work.get_part(measured.part).hstack(work.get_frame(measured.scores))


def sample_pairs(job: Job, parts: list[Measured]) -> Iterator[Record]:
    yield from parts
    work = Work(job)
    parts = sorted(parts, key=lambda measured: measured.part.order)
    for pair in map("-".join, combinations(job.languages, 2)):
        chosen, _ = choose_parts(parts, partial(_pair_rows, pair), job.settings.adequacy.sample)
        if chosen:
            yield PairSample(pair=pair, parts=chosen, saved=saved_lexicon(work, pair))
    yield work.used()


def _pair_rows(pair: str, measured: Measured) -> tuple[str, int]:
    return str(measured.part.order), measured.read[pair]


def _distinct_pairs(work: Work, parts: list[Measured], languages: tuple[str, ...]) -> pl.DataFrame:
    """The pairs with the smallest keys, less those that fail a rule or are too short to teach, in running order."""
    settings, columns = work.job.settings, [f"{code}.key" for code in languages]
    keys = [combine(*(column.to_numpy() for column in work.get_frame(part.scores, columns))) for part in parts]
    largest = pl.Series(np.concatenate(keys)).unique().bottom_k(settings.adequacy.sample).to_numpy().max()
    telling = pl.sum_horizontal(f"{code}.words" for code in languages) >= FEWEST_WORDS
    usable = passes(languages, settings) & telling & ~pl.col("given")
    found = []
    for measured, part_keys in zip(parts, keys, strict=True):
        rows = scored_rows(work, measured).with_columns(key=part_keys)[np.flatnonzero(part_keys <= largest)]
        # Adding nothing copies the texts, which would otherwise keep their whole part in memory.
        found.append(rows.filter(usable).select(pl.col(languages) + "", "key"))
    return pl.concat(found).unique("key", keep="first", maintain_order=True)


def learn(work: Work, sample: PairSample) -> Iterator[Record]:
    settings = work.job.settings
    first, second = languages = tuple(sample.pair.split("-"))
    pairs = _distinct_pairs(work, sample.parts, languages)
    cells = Cells(first, pairs[first]), Cells(second, pairs[second])
    saved = load_model(work.job, sample.saved, sample.pair) if sample.saved else None
    model = fit_adequacy(*cells, settings.adequacy, saved.lexicon if saved else None)
    if saved and model.calibration.weights is None:
        # A run too small to set its own threshold borrows that of the run which saved the lexicon.
        model = replace(saved, calibration=replace(saved.calibration, noise=None))
    calibration = model.calibration
    fit = AdequacyFit(sample=calibration.sample, threshold=calibration.threshold, estimated_noise=calibration.noise)
    yield Learnt(pair=sample.pair, file=work.put(model.save(*cells), "parquet"), fit=fit)
