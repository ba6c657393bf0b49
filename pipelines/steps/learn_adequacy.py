"""Learn what the adequacy filter needs, from a sample that sees every source."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import ceil
from operator import attrgetter

import polars as pl

from pipelines.core.records import DatasetExtra, Part, Record
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps import lexicons
from pipelines.steps.sample import MOST_PARTS, choose_parts
from schemas import columns
from transforms.arrays.cores import on_two_threads
from transforms.arrays.hashing import fractions
from transforms.filters.adequacy.learning import FEWEST_PAIRS, fit_adequacy
from transforms.filters.adequacy.model import FEWEST_WORDS
from transforms.filters.adequacy.sample import quotas
from transforms.filters.adequacy.sources import group_sources, source_names
from transforms.filters.base import Filter
from transforms.filters.cells import Cells
from transforms.filters.checks import passes
from transforms.filters.part import speaks_for
from transforms.filters.scores import Pair, aligner_match, measure, pairs_of

# The columns of a cell that the filters' checks read.
_CHECKED = columns.origin, columns.match, columns.cell_reason, columns.cell_detail


class SourceCounts(Record):
    part: Part
    pair: Pair
    rows: dict[str, int]


class PairSample(Record):
    pair: Pair
    # Each part to read, and the share of each source's rows to take from it.
    parts: list[tuple[Part, dict[str, float]]]
    saved: str | None


class AdequacyLexicon(Record):
    pair: Pair
    file: str
    sample: int


def learning_steps(job: Job) -> list[Step]:
    if "adequacy" in job.settings.skip or not pairs_of(job.settings.corpora):
        return []
    return [
        Map("Count sources", count_sources, takes=Part, gives=(SourceCounts,), settings=("pairs",)),
        Gather(
            "Sample pairs",
            sample_pairs,
            reads=(SourceCounts,),
            gives=(PairSample,),
            settings=("adequacy.sample", "adequacy.lexicon"),
            cached=False,
        ),
        Map(
            "Learn adequacy",
            partial(learn, [found for found in job.filters if found.scores_first()]),
            takes=PairSample,
            gives=(AdequacyLexicon, DatasetExtra),
            settings=("pairs",),
        ),
    ]


def _teachers(pair: Pair, work: Work) -> pl.Expr:
    filled = pl.all_horizontal(pl.col(code) != "" for code in pair)
    return speaks_for(pair, work.settings.corpora) & filled


def count_sources(work: Work, part: Part) -> Iterator[Record]:
    rows = work.get_part(part)
    names = source_names(rows)
    for pair in pairs_of(work.settings.corpora):
        if len(found := names.filter(rows.select(_teachers(pair, work)).to_series())):
            yield SourceCounts(part=part, pair=pair, rows=dict(sorted(found.value_counts().iter_rows())))


def sample_pairs(work: Work) -> Iterator[Record]:
    wanted = work.settings.adequacy.sample
    by_pair: dict[Pair, dict[str, Counter[Part]]] = defaultdict(lambda: defaultdict(Counter))
    for counts in work.all(SourceCounts):
        for source, rows in counts.rows.items():
            by_pair[counts.pair][source][counts.part] = rows
    for pair, sources in by_pair.items():
        shares: dict[Part, dict[str, float]] = defaultdict(dict)
        for source, quota in quotas({name: parts.total() for name, parts in sources.items()}, wanted).items():
            most = ceil(MOST_PARTS * quota / wanted)
            chosen, share = choose_parts(list(sources[source].items()), _described, ceil(quota), most)
            for part, _ in chosen:
                shares[part][source] = share
        parts = sorted(shares.items(), key=lambda item: item[0].order)
        yield PairSample(pair=pair, parts=parts, saved=lexicons.saved_lexicon(work, "-".join(pair)))


def _described(counted: tuple[Part, int]) -> tuple[str, int]:
    return str(counted[0].order), counted[1]


def _distinct_pairs(filters: Sequence[Filter], work: Work, sample: PairSample) -> tuple[Cells, Cells, pl.DataFrame]:
    """The sampled pairs that pass the rules and are long enough to teach, in order, with their `source` and `match`."""
    pair, found = sample.pair, []
    for part, shares in sample.parts:
        rows = work.get_part(part)
        names = source_names(rows)
        share = names.replace_strict(shares, default=0.0, return_dtype=pl.Float64).to_numpy()
        chosen = rows.with_columns(source=names).filter(fractions(rows["id"].to_numpy()) < share)
        # Adding nothing copies the texts, which would otherwise keep their whole part in memory.
        wanted = "source", "given", *(name(code) for code in pair for name in _CHECKED)
        found.append(chosen.filter(_teachers(pair, work)).select(pl.col(*pair) + "", *wanted))
    rows = pl.concat(found, rechunk=True)
    first, second = (Cells(code, rows[code]) for code in pair)
    on_two_threads(attrgetter("words"), (first, second))
    rows = rows.hstack(measure([first, second], {"": pair}, filters)).with_row_index()
    telling = pl.sum_horizontal(columns.words(code) for code in pair) >= FEWEST_WORDS
    rows = rows.filter(passes(pair, filters), telling)
    rows = rows.select("index", "source", *(keys := [columns.key(code) for code in pair]), match=aligner_match(pair))
    rows = rows.unique(keys, keep="first", maintain_order=True)
    # Sources with few pairs in the sample are judged together.
    rows = rows.with_columns(pl.when(pl.len().over("source") >= FEWEST_PAIRS).then("source").fill_null(""))
    return first.take(rows["index"].to_numpy()), second.take(rows["index"].to_numpy()), rows


def learn(filters: Sequence[Filter], work: Work, sample: PairSample) -> Iterator[Record]:
    name = "-".join(sample.pair)
    first, second, rows = _distinct_pairs(filters, work, sample)
    saved = lexicons.load_model(work, sample.saved, name) if sample.saved else None
    sources, matches = group_sources(rows["source"]), rows["match"].cast(pl.Float64).to_numpy()
    model = fit_adequacy(first, second, sources, matches, saved.lexicon if saved else None)
    if saved and model.calibration.weights is None:
        # A run too small to teach a classifier borrows that of the run which saved the lexicon.
        model = replace(saved, calibration=replace(saved.calibration, noise=None))
    file = work.put(model.save(first, second), "parquet")
    yield AdequacyLexicon(pair=sample.pair, file=file, sample=model.calibration.sample)
    yield DatasetExtra(path=f"{lexicons.FOLDER}/{name}.parquet", file=file)
