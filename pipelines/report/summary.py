"""What the report needs to know about one shard. Summaries add up to the same total however the rows were cut."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import BaseModel

from pipelines.report.picks import Pick, lowest
from pipelines.report.thresholds import Mask, ThresholdSummary, try_thresholds
from schemas import columns
from schemas.corpora import Corpora
from transforms.filters.base import Filter

KEPT = "kept"
EXAMPLES = 5
SCORE_BINS = 50
# Longer cells share the last bin.
MOST_WORDS = 80


class RowProvenance(NamedTuple):
    document: str
    source: str | None
    domain: str | None
    title: str | None
    kind: Literal["subtitles", "transcript", "bitext"]


class FateCounts(BaseModel):
    """The rows of one fate, which is `kept` or a reason, as columns with a line for each provenance that has any."""

    provenance: list[int]
    rows: list[int]
    # The lowest id among them, and its place in the shard.
    id: list[int]
    row: list[int]
    # In each language, of kept rows.
    words: dict[str, list[int]] = {}


class CorpusSummary(BaseModel):
    counts: dict[str, FateCounts]
    examples: dict[str, list[Pick]]
    # Histograms: of the words in each language's kept cells, and of the scores of `kept` and `adequacy` rows.
    lengths: dict[str, list[int]]
    scores: dict[str, list[int]]
    thresholds: dict[str, ThresholdSummary]
    # Kept rows with a cell that was read from a picture.
    recognised: int


class Summary(BaseModel):
    provenances: list[RowProvenance]
    # Where the rows of each lecture begin and end.
    lectures: dict[str, tuple[int, int]]
    corpora: dict[str, CorpusSummary]


def summarise(rows: pl.DataFrame, corpora: Corpora, filters: Sequence[Filter]) -> bytes:
    """`rows` are laid out as a part, with their scores and verdicts."""
    starts = _run_starts(rows)
    runs = _runs(rows, starts)
    known = runs.select(RowProvenance._fields).unique(maintain_order=True)
    numbered = runs.join(known.with_row_index(), on=RowProvenance._fields, nulls_equal=True, maintain_order="left")
    provenance = np.repeat(numbered["index"].to_numpy().astype(np.intp), np.diff(starts, append=len(rows)))
    spans = runs.filter(pl.col("kind") != "bitext").group_by("document", maintain_order=True)
    lectures = {name: (start, end) for name, start, end in spans.agg(pl.min("start"), pl.max("end")).iter_rows()}
    summaries = {
        name: _corpus(rows, name, members, fates, provenance, filters)
        for name, members in corpora.items()
        if (fates := _fates(rows, name))
    }
    provenances = list(map(RowProvenance._make, known.iter_rows()))
    return Summary(provenances=provenances, lectures=lectures, corpora=summaries).model_dump_json().encode()


def _run_starts(rows: pl.DataFrame) -> NDArray[np.intp]:
    """Where the provenance changes. Hashing each row's strings would be most of a summary's cost."""
    keys = [*rows["document", "source", "domain", "lecture"]]
    if rows["lecture"].any():
        keys += [rows["title"], rows["start"].is_null()]
    changes = np.zeros(len(rows), np.bool_)
    changes[:1] = True
    for key in keys:
        if key.null_count() < len(key):
            changes[1:] |= key.tail(-1).ne_missing(key.head(-1)).to_numpy()
    return np.flatnonzero(changes)


def _runs(rows: pl.DataFrame, starts: NDArray[np.intp]) -> pl.DataFrame:
    """The provenance of each run of rows, with its `start` and `end`."""
    of_lecture = pl.when(pl.col("start").is_null()).then(pl.lit("transcript")).otherwise(pl.lit("subtitles"))
    return rows["document", "source", "domain", "title", "lecture", "start"][starts].with_columns(
        title=pl.when("lecture").then("title"),
        kind=pl.when("lecture").then(of_lecture).otherwise(pl.lit("bitext")),
        start=starts,
        end=np.append(starts, len(rows))[1:],
    )


def _fates(rows: pl.DataFrame, corpus: str) -> dict[str, Mask]:
    kept, reasons = rows[columns.kept(corpus)].fill_null(False), rows[columns.reason(corpus)]
    fates = {KEPT: kept.to_numpy()} if kept.any() else {}
    return fates | {reason: reasons.eq_missing(reason).to_numpy() for reason in reasons.drop_nulls().unique().sort()}


def _corpus(
    rows: pl.DataFrame,
    name: str,
    members: tuple[str, ...],
    fates: dict[str, Mask],
    provenance: NDArray[np.intp],
    filters: Sequence[Filter],
) -> CorpusSummary:
    ids, scores = rows["id"].to_numpy(), rows[columns.score(name)].to_numpy()
    places = {fate: np.flatnonzero(marks) for fate, marks in fates.items()}
    places = {fate: at[np.argsort(provenance[at], kind="stable")] for fate, at in places.items()}
    kept = places.get(KEPT, np.zeros(0, np.intp))
    words = {code: rows[columns.words(code)].to_numpy()[kept] for code in members}
    recognised = pl.any_horizontal(map(columns.recognised, members)) & pl.col(columns.kept(name))
    return CorpusSummary(
        counts={fate: _counts(at, provenance, ids, words if fate == KEPT else {}) for fate, at in places.items()},
        examples={fate: lowest(at, ids, EXAMPLES) for fate, at in places.items()},
        lengths={code: _histogram(counts, MOST_WORDS + 1) for code, counts in words.items()},
        scores={
            fate: _histogram(scores[places[fate]] * SCORE_BINS, SCORE_BINS)
            for fate in (KEPT, "adequacy")
            if fate in places
        },
        thresholds=try_thresholds(rows, members, fates, filters),
        recognised=rows.select(recognised.sum()).item(),
    )


def _counts(
    places: NDArray[np.intp], provenance: NDArray[np.intp], ids: NDArray[np.uint64], words: dict[str, NDArray[Any]]
) -> FateCounts:
    """`places` are in the order of their provenances."""
    provenance, ids = provenance[places], ids[places]
    starts = np.flatnonzero(np.append(True, provenance[1:] != provenance[:-1]))
    sizes, least = np.diff(starts, append=len(places)), np.minimum.reduceat(ids, starts)
    holders = np.flatnonzero(ids == np.repeat(least, sizes))
    return FateCounts(
        provenance=provenance[starts].tolist(),
        rows=sizes.tolist(),
        id=least.tolist(),
        row=places[holders[np.searchsorted(holders, starts)]].tolist(),
        words={code: np.add.reduceat(counts, starts, dtype=np.int64).tolist() for code, counts in words.items()},
    )


def _histogram(values: NDArray[Any], bins: int) -> list[int]:
    places = np.minimum(values[~np.isnan(values)], bins - 1).clip(0).astype(np.intp)
    return list(np.bincount(places, minlength=bins).tolist())
