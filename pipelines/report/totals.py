"""Add up the shards' summaries as they are read. What is held grows with the documents, and not with their rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pipelines.report.picks import Pick
from pipelines.report.summary import EXAMPLES, CorpusSummary, RowProvenance, Summary
from pipelines.report.thresholds import NEAREST, ThresholdSummary
from transforms import storage

# Counts wait to be merged until they are this many, and as many as the merged ones.
FEWEST_WAITING = 2000

_COUNTS = pl.Schema({"provenance": pl.UInt32, "rows": pl.Int64, "id": pl.UInt64, "row": pl.UInt32, "shard": pl.UInt32})


class SummarisedShard(Protocol):
    def summary(self) -> bytes: ...

    def rows_at(self, places: NDArray[np.intp]) -> pl.DataFrame:
        """Some of the rows that were summarised, in order."""


class CorpusTotal:
    def __init__(self, members: Sequence[str]) -> None:
        self.members = tuple(members)
        self.examples: dict[str, list[Pick]] = {}
        self.lengths: dict[str, list[int]] = {}
        self.scores: dict[str, list[int]] = {}
        self.thresholds: dict[str, ThresholdSummary] = {}
        self.recognised = 0
        self._schema = pl.Schema({"fate": pl.Categorical(), **_COUNTS, **dict.fromkeys(members, pl.Int64())})
        self._merged = self._schema.to_frame()
        self._waiting: dict[str, list[object]] = defaultdict(list)

    def add(self, summary: CorpusSummary, shard: int, provenances: Sequence[int]) -> None:
        self.recognised += summary.recognised
        for totals, histograms in ((self.lengths, summary.lengths), (self.scores, summary.scores)):
            totals |= {name: _added(totals.get(name), counts) for name, counts in histograms.items()}
        for fate, picks in summary.examples.items():
            self.examples[fate] = _best(self.examples.get(fate, []), picks, shard, EXAMPLES)
        for setting, found in summary.thresholds.items():
            blank = ThresholdSummary(lost=[], regained=[], nearest_kept=[], nearest_rejected=[])
            total = self.thresholds.setdefault(setting, blank)
            total.lost, total.regained = _added(total.lost, found.lost), _added(total.regained, found.regained)
            total.nearest_kept = _best(total.nearest_kept, found.nearest_kept, shard, NEAREST)
            total.nearest_rejected = _best(total.nearest_rejected, found.nearest_rejected, shard, NEAREST)
        for fate, counts in summary.counts.items():
            lines = len(counts.rows)
            self._waiting["provenance"] += [provenances[number] for number in counts.provenance]
            self._waiting["fate"] += [fate] * lines
            self._waiting["shard"] += [shard] * lines
            for name in ("rows", "id", "row"):
                self._waiting[name] += getattr(counts, name)
            for code in self.members:
                self._waiting[code] += counts.words.get(code, [0] * lines)
        if len(self._waiting["rows"]) > max(FEWEST_WAITING, len(self._merged) // 4):
            self.counts()

    def counts(self) -> pl.DataFrame:
        """For each `provenance` and `fate`: its `rows`, their words by language, and the place of an example."""
        if self._waiting["rows"]:
            waiting = pl.DataFrame({name: self._waiting[name] for name in self._schema}, self._schema)
            self._merged = merge_counts(pl.concat([self._merged, waiting]), "fate", "provenance", words=self.members)
            self._merged = self._merged.select(*self._schema)
            self._waiting.clear()
        return self._merged


def merge_counts(counts: pl.DataFrame, *keys: str, words: Sequence[str] = ()) -> pl.DataFrame:
    """The example with the lowest id stands for a group."""
    groups = counts.sort("id", maintain_order=True).group_by(keys)
    return groups.agg(pl.col("rows", *words).sum(), pl.col("id", "row", "shard").first())


class Totals:
    def __init__(self, corpora: Iterable[str], shards: Sequence[SummarisedShard]) -> None:
        self.corpora = {name: CorpusTotal(name.split("-")) for name in corpora}
        # For each lecture: a shard, and where the lecture's rows begin and end in it.
        self.lectures: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
        known: dict[RowProvenance, int] = {}
        for first in range(0, len(shards), storage.REQUESTS_AT_ONCE):
            batch = storage.each(lambda shard: shard.summary(), shards[first : first + storage.REQUESTS_AT_ONCE])
            for shard, summary in enumerate(map(Summary.model_validate_json, batch), first):
                numbers = [known.setdefault(found, len(known)) for found in summary.provenances]
                for name, found in summary.corpora.items():
                    self.corpora[name].add(found, shard, numbers)
                for document, span in summary.lectures.items():
                    self.lectures[document].append((shard, *span))
        schema = dict.fromkeys(RowProvenance._fields, pl.String)
        self.provenances = pl.DataFrame(list(known), schema, orient="row").with_row_index("provenance")


def _added(total: list[int] | None, counts: list[int]) -> list[int]:
    return [first + second for first, second in zip(total, counts, strict=True)] if total else counts


def _best(best: list[Pick], picks: list[Pick], shard: int, count: int) -> list[Pick]:
    contenders = [*best, *(Pick(pick.rank, pick.id, pick.row, shard) for pick in picks)]
    return sorted(contenders, key=lambda pick: pick[:2])[:count]
