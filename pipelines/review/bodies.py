"""What the review page sends."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from pipelines.review.decide import Answer
from pipelines.review.queues import MOST_LETTERS
from schemas.edits import Queue


class Visit(BaseModel):
    # Tells one browser tab from another.
    tab: str = Field(min_length=1, max_length=64)
    reviewer: Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)] = ""
    queue: Queue = "need"
    languages: list[str] = Field([], max_length=1000)
    # A row to show again, in place of the next one.
    id: str | None = Field(None, max_length=100)


class CellAction(Answer):
    version: str
    # The text that the ratings are of.
    shown: str | None = Field(None, max_length=MOST_LETTERS)
    # In a sample: it was read, and left as it was.
    read: bool = False


class Submission(Visit):
    id: str = Field(max_length=100)
    actions: dict[str, CellAction]
    # The reviewer has been told that someone else has the row.
    despite_hold: bool = False


class Withdrawal(Visit):
    id: str = Field(max_length=100)
    # For each language, the reviewer whose decision and ratings go.
    owners: dict[str, str]


class DecisionQuery(BaseModel):
    text: str = Field("", max_length=500)
    count: int = Field(20, ge=1, le=5000)
