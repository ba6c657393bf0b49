"""People's decisions about cells. An edits file keeps every one; the latest for a cell is the one that counts."""

from datetime import UTC, datetime
from typing import Annotated, Literal

import polars as pl
from pydantic import BaseModel, Field

FORMAT_VERSION = 2
# What `review` calls the file that it keeps in a dataset's folder.
EDITS = "edits.sqlite"

# `withdrawn` takes back a reviewer's earlier lines, and `undone` those of an import. The last two decide nothing: a
# cell was only rated, or came back from a vendor untouched; or it went to one.
Decision = Literal["accepted", "edited", "rejected", "withdrawn", "undone", "undecided", "sent"]
DECISIONS = ("accepted", "edited", "rejected")
# How the row reached its reviewer. Only `sample` is a fair picture of the corpus.
Queue = Literal["need", "sample", "rejected"]
Rating = Annotated[int, Field(ge=1, le=5)]
# A row's id and a language.
CellKey = tuple[str, str]
CELL_KEY = ("id", "language")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Review(BaseModel):
    """A line of the table `reviews`."""

    id: str
    language: str
    # The row's text in the first language, or in the first that it has.
    source_language: str
    source: str
    # The cell before any edit, and the origin that it had when it was first reviewed.
    before: str
    origin: str | None = None
    # The cell as the reviewer left it.
    after: str
    decision: Decision
    # The ratings are of the text that the reviewer was shown.
    adequacy: Rating | None = None
    fluency: Rating | None = None
    seconds: float | None = None
    keystrokes: int | None = None
    # HTER's numerator: the words inserted, deleted, replaced or shifted between `before` and `after`.
    word_edits: int | None = None
    comment: str | None = None
    reviewer: str = ""
    queue: Queue = "need"
    made: str = Field(default_factory=now)

    # The rest are null in lines of version 1.
    document: str | None = None
    position: int | None = None
    # A checksum of the dataset in which the cell was seen.
    dataset: str | None = None
    # The vendor's batch in which the cell went out or came back.
    batch: str | None = None
    # The start of the checksum of the file that came back.
    import_id: str | None = None
    # The reviewer whose lines are `withdrawn`. Null withdraws everyone's.
    withdraws: str | None = None

    @property
    def cell(self) -> CellKey:
        return self.id, self.language

    @property
    def rated(self) -> bool:
        return bool(self.adequacy or self.fluency)


class StoredReview(Review):
    # Grows with every line.
    number: int


REVIEW = pl.Schema(
    {"number": pl.Int64}
    | dict.fromkeys(Review.model_fields, pl.String)
    | {"adequacy": pl.Int8, "fluency": pl.Int8, "seconds": pl.Float64}
    | dict.fromkeys(("keystrokes", "word_edits", "position"), pl.Int64)
)
