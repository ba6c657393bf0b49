"""The rows that the page shows. They are asked for first, and then read with one visit to each shard."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from pipelines.report.masking import shorten
from pipelines.report.totals import SummarisedShard
from schemas import columns
from transforms import storage

Example = dict[str, Any]


class _Request(NamedTuple):
    corpus: str
    start: int
    end: int
    # Where the rows go, and how many of them.
    found: list[Example]
    most: int = 1
    document: str | None = None


class Excerpts:
    def __init__(self, shards: Sequence[SummarisedShard]) -> None:
        self._shards = shards
        self._requests: dict[int, list[_Request]] = defaultdict(list)

    def row(self, corpus: str, shard: int, row: int) -> list[Example]:
        """A list that will have the row after `read`."""
        self._requests[shard].append(request := _Request(corpus, row, row + 1, []))
        return request.found

    def lecture(self, corpus: str, document: str, span: tuple[int, int, int], most: int) -> list[Example]:
        """A list that will have the first rows that a lecture has in this corpus and this span of a shard."""
        shard, start, end = span
        self._requests[shard].append(request := _Request(corpus, start, end, [], most, document))
        return request.found

    def read(self) -> None:
        storage.each(self._read_shard, self._requests)

    def _read_shard(self, shard: int) -> None:
        requests = self._requests[shard]
        places = np.unique(np.concatenate([np.arange(request.start, request.end) for request in requests]))
        rows = self._shards[shard].rows_at(places)
        by_corpus = {corpus: _in_corpus(rows, corpus) for corpus in {request.corpus for request in requests}}
        for corpus, start, end, found, most, document in requests:
            own = by_corpus[corpus].slice(int(np.searchsorted(places, start)), end - start)
            if document is not None:
                own = own.filter("counts", document=document).head(most)
            found += examples(own, corpus)


def _in_corpus(rows: pl.DataFrame, corpus: str) -> pl.DataFrame:
    members, reason = corpus.split("-"), pl.col(columns.reason(corpus))
    return rows.select(
        *("id", "document", "position", "url", "start", "split", *members, *map(columns.recognised, members)),
        reason=reason,
        detail=columns.detail(corpus),
        score=columns.score(corpus),
        counts=pl.col(columns.kept(corpus)) | reason.is_not_null(),
    )


def examples(rows: pl.DataFrame, corpus: str) -> list[Example]:
    """Rows with their `reason` and `detail`, as the templates take them."""
    members, found = corpus.split("-"), rows.to_dicts()
    for row in found:
        row["texts"] = {code: shorten(text) for code in members if (text := row.pop(code))}
        row["recognised"] = [code for code in members if row.pop(columns.recognised(code))]
    return found
