"""What has been decided about each cell so far, by anyone who uses the edits file."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

import polars as pl

from pipelines.review.cells import Cell, Cells
from schemas.edits import DECISIONS, REVIEW, Queue, Review
from transforms.edits.store import EditStore

Key = tuple[str, str]


class Progress:
    def __init__(self, store: EditStore) -> None:
        self.store = store
        self.history = REVIEW.to_frame()
        # Of the last line read.
        self.number = 0
        self.last: dict[Key, Review] = {}
        self.sent: dict[Key, list[Review]] = {}
        self.standing: dict[Key, Review] = {}
        self.decided_since_sent: set[Key] = set()
        self._sampled: set[Key] = set()
        self.refresh()

    def refresh(self) -> None:
        new = self.store.history(after=self.number)
        self.history = pl.concat([self.history, new], rechunk=True) if len(new) else self.history
        for line in new.iter_rows(named=True):
            self.number, review = line["number"], Review(**line)
            self.last[review.cell] = review
            if review.decision == "sent":
                self.sent.setdefault(review.cell, []).append(review)
                self.decided_since_sent.discard(review.cell)
            elif review.decision == "withdrawn":
                self.standing.pop(review.cell, None)
                self._sampled.discard(review.cell)
            elif review.decision in DECISIONS:
                self.standing[review.cell] = review
                self.decided_since_sent.add(review.cell)
            if review.queue == "sample" and (review.decision in DECISIONS or review.adequacy or review.fluency):
                self._sampled.add(review.cell)

    def decision(self, cell: Cell) -> Review | None:
        """The decision that stands, unless a build would pass it over because the text has changed since."""
        return self._applicable((cell.id, cell.language), cell.before, cell.origin)

    def draft(self, cell: Cell, queue: Queue, reviewer: str) -> Review:
        """A review that leaves the cell as it now stands."""
        earlier = self.decision(cell)
        return Review(
            id=cell.id,
            language=cell.language,
            source_language=cell.source_language,
            source=cell.source,
            before=(earlier or cell).before,
            origin=(earlier or cell).origin,
            after=earlier.after if earlier else cell.text,
            decision="undecided",
            reviewer=reviewer,
            queue=queue,
        )

    def waiting(
        self, cells: Cells, queue: Queue, wanted: Sequence[str], *, resend: bool = False
    ) -> Iterator[list[Cell]]:
        """Each row of the queue that still has work, with the cells that do. Those at a vendor's have none."""
        for row, queued in groupby(cells.queue(queue).iter_rows(), itemgetter(0)):
            languages = [
                language
                for _, row_id, language, before, origin in queued
                if language in wanted
                and (resend or not self._is_out((row_id, language)))
                and self._waits((row_id, language), before, origin, queue)
            ]
            if languages:
                yield [cell for cell in cells.of_row(row) if cell.language in languages]

    def _is_out(self, key: Key) -> bool:
        return key in self.last and self.last[key].decision == "sent"

    def _waits(self, key: Key, before: str, origin: str | None, queue: Queue) -> bool:
        review = self._applicable(key, before, origin)
        if queue == "sample":
            # Leaving out the corrected rows would give a false picture of the corpus.
            return key not in self._sampled and not (review and review.decision == "rejected")
        return not review

    def _applicable(self, key: Key, before: str, origin: str | None) -> Review | None:
        review = self.standing.get(key)
        outlasts = review and review.decision != "rejected" and origin != "original"
        return review if review and (outlasts or review.before == before) else None
