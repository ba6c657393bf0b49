"""The rows of a queue that still have work."""

from collections.abc import Container, Iterator, Sequence
from itertools import chain

from pipelines.review.cell import ReviewCell
from pipelines.review.cells import DatasetCells
from pipelines.review.progress import Progress, outlasts_text
from pipelines.review.queues import NEVER_OFFERED, Entry
from schemas.edits import DECISIONS, CellKey, Queue, StoredReview

# Decisions from other builds are checked against the text this many at a time, so that a shard is seldom read twice.
CHECKED_AT_ONCE = 50_000


class Waiting:
    def __init__(self, cells: DatasetCells, progress: Progress) -> None:
        self._cells, self._progress = cells, progress
        # The unedited text of the cells that were decided in another build.
        self._texts: dict[CellKey, str] = {}

    def rows(
        self, queue: Queue, languages: Sequence[str] = (), left_out: Container[CellKey] = (), at_once: int = 1
    ) -> Iterator[list[ReviewCell]]:
        """Each row comes at the turn of its first cell, with all of its cells that wait."""
        given: set[CellKey] = set()
        for entries in self._batches(queue, languages, left_out, at_once):
            for row in self._cells.rows(entries, languages):
                row = [cell for cell in row if cell.key not in given and cell.key not in left_out]
                if row := [cell for cell in row if self._waits(cell, self._progress.decision(cell), queue)]:
                    given.update(cell.key for cell in row)
                    yield row

    def _batches(
        self, queue: Queue, languages: Sequence[str], left_out: Container[CellKey], size: int
    ) -> Iterator[list[Entry]]:
        gathered: list[Entry] = []
        unchecked: list[Entry] = []
        for entry in chain(self._cells.queue(queue, languages), [None]):
            if entry and entry.key not in left_out:
                if self._needs_text(entry):
                    unchecked.append(entry)
                    gathered.append(entry)
                elif self._waits(entry, self._decision(entry), queue):
                    gathered.append(entry)
            if not entry or len(gathered) - len(unchecked) >= size or len(unchecked) >= CHECKED_AT_ONCE:
                self._texts |= self._cells.unedited_texts(unchecked)
                waiting = [found for found in gathered if self._waits(found, self._decision(found), queue)]
                yield from (waiting[start : start + size] for start in range(0, len(waiting), size))
                gathered, unchecked = [], []

    def _needs_text(self, entry: Entry) -> bool:
        review = self._progress.standing(entry.key)
        if not review or review.dataset == self._cells.checksum or entry.key in self._texts:
            return False
        return entry.reason != "reviewer" and not outlasts_text(review, entry.origin)

    def _decision(self, entry: Entry) -> StoredReview | None:
        review = self._progress.standing(entry.key)
        lapsed = review and self._texts.get(entry.key, review.before) != review.before
        return None if review and lapsed and not outlasts_text(review, entry.origin) else review

    def _waits(self, cell: ReviewCell | Entry, decision: StoredReview | None, queue: Queue) -> bool:
        if (cell.reason is not None) != (queue == "rejected") or cell.reason in NEVER_OFFERED:
            return False
        lines = self._progress.in_force.get(cell.key)
        if queue == "sample":
            # Leaving out the corrected rows would give a false picture of the corpus.
            return not any(map(_sampled, lines or ())) and not (decision and decision.decision == "rejected")
        # The build applied a decision. If it was made for this cell and is gone now, it was taken back.
        applied = cell.reason == "reviewer" or (queue == "need" and cell.origin == "post-edited")
        return not decision and (not applied or cell.key in self._progress.ever_decided)


def _sampled(review: StoredReview) -> bool:
    return review.queue == "sample" and (review.decision in DECISIONS or review.rated or review.seconds is not None)
