"""What has been decided about each cell so far, by anyone who uses the edits file."""

from collections import defaultdict

import polars as pl

from pipelines.review.cell import ReviewCell
from schemas.edits import CELL_KEY, DECISIONS, REVIEW, CellKey, Queue, Review, StoredReview
from transforms.edits.history import in_force, still_out
from transforms.edits.store import EditStore


class Progress:
    def __init__(self, store: EditStore) -> None:
        self.store = store
        self.history = REVIEW.to_frame()
        # Of the last line read.
        self.number = 0
        self.in_force: dict[CellKey, list[StoredReview]] = {}
        self.at_vendor: dict[CellKey, str] = {}
        self.ever_decided: set[CellKey] = set()
        # For each language, source and text that a person ever wrote or accepted: the text and origin before.
        self._replaced: dict[tuple[str, str, str], tuple[str, str | None]] = {}
        self.refresh()

    def refresh(self) -> None:
        if (new := self.store.history(after=self.number)).is_empty():
            return
        self.history, self.number = pl.concat([self.history, new], rechunk=True), new["number"][-1]
        for cell in new.select(CELL_KEY).iter_rows():
            self.in_force[cell] = []
            self.at_vendor.pop(cell, None)
        changed = self.history.join(new, on=CELL_KEY, how="semi", maintain_order="left")
        self.in_force |= by_cell(in_force(changed))
        for row_id, language, vendor in still_out(changed).select(*CELL_KEY, "reviewer").iter_rows():
            self.at_vendor[row_id, language] = vendor
        self.ever_decided.update(new.filter(pl.col("decision").is_in(DECISIONS)).select(CELL_KEY).iter_rows())
        written = new.filter(pl.col("decision").is_in(["accepted", "edited"]))
        for line in written.select("language", "source", "after", "before", "origin").iter_rows():
            self._replaced.setdefault(line[:3], line[3:])

    def standing(self, cell: CellKey) -> StoredReview | None:
        return next((line for line in reversed(self.in_force.get(cell, ())) if line.decision in DECISIONS), None)

    def decision(self, cell: ReviewCell) -> StoredReview | None:
        """The decision that stands, unless a build would pass it over because the text has changed since."""
        review = self.standing(cell.key)
        return review if review and (outlasts_text(review, cell.origin) or review.before == cell.before) else None

    def draft(self, cell: ReviewCell, queue: Queue, reviewer: str, dataset: str) -> Review:
        """A review that leaves the cell as it now stands."""
        before, origin, text = cell.before, cell.origin, cell.text
        if earlier := self.decision(cell):
            before, origin, text = earlier.before, earlier.origin, earlier.after
        elif replaced := self._taken_back(cell):
            (before, origin), text = replaced, replaced[0]
        return Review(
            **{name: getattr(cell, name) for name in (*CELL_KEY, "source_language", "source", "document", "position")},
            before=before,
            origin=origin,
            after=text,
            decision="undecided",
            reviewer=reviewer,
            queue=queue,
            dataset=dataset,
        )

    def _taken_back(self, cell: ReviewCell) -> tuple[str, str | None] | None:
        """What a cell goes back to if the build applied a correction that no longer stands, here or in a copy."""
        replaced = self._replaced.get((cell.language, cell.source, cell.text))
        if cell.origin != "post-edited" or not replaced:
            return None
        copies = self.history.filter(language=cell.language, source=cell.source, after=cell.text)
        standing = filter(None, map(self.standing, copies.select(CELL_KEY).iter_rows()))
        return None if any(review.after == cell.text for review in standing) else replaced


def outlasts_text(review: Review, origin: str | None) -> bool:
    """A correction outlasts a change of translator. A rejection, or an edit of people's text, is of that text alone."""
    return review.decision != "rejected" and origin != "original"


def by_cell(history: pl.DataFrame) -> dict[CellKey, list[StoredReview]]:
    found = defaultdict(list)
    for line in history.iter_rows(named=True):
        found[line["id"], line["language"]].append(StoredReview(**line))
    return dict(found)
