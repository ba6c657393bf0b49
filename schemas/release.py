"""The settings of `release`, and the records that it keeps beside datasets and models."""

import json
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, Field

from schemas.errors import UserError
from schemas.options import Section
from schemas.versions import check_format_version

RELEASE_FORMAT = 1


class ReleaseSettings(Section):
    max_fall: float = Field(0.1, ge=0, le=1)
    """Greatest share of a corpus's kept rows that may go between two datasets. It allows for refitted filters."""
    significance: float = Field(0.05, gt=0, le=1)
    """A higher score counts as a win only at this p-value or below, by paired bootstrap. 1 takes any gain."""
    min_score: float = Field(20, ge=0, le=100)
    """No model is promoted below this chrF++, not even the first: it would fill the corpus with nonsense."""
    min_sentences: int = Field(100, ge=1)
    """Fewest test sentences that a promotion may rest on."""
    keep: int = Field(5, ge=1)
    """Pruning spares this many of the newest datasets."""
    keep_days: float = Field(30, ge=0)
    """It also spares those that are younger than this, which people may still be reading."""


class Versioned(BaseModel):
    format_version: int = RELEASE_FORMAT

    @classmethod
    def parse(cls, data: bytes, where: str) -> Self:
        try:
            values = json.loads(data)
            check_format_version(values["format_version"], RELEASE_FORMAT, where)
            return cls.model_validate(values)
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{where} is damaged, or was not written by `edu-corpus release`") from None


class Release(Versioned):
    """A dated dataset. This is written before its files, and the manifest after them."""

    name: str
    published: datetime
    # Of the corpora's files.
    fingerprint: str
    # All that pruning may delete.
    files: list[str]
    # The scheduler's name for the run, by which a retry knows its own work.
    run: str | None = None
    note: str | None = None
    # Who is using it.
    holds: list[str] = []


class Decision(BaseModel):
    decided: datetime
    dataset: str
    # Hashes of the weights of the models that stood.
    candidates: list[str]
    # The winner's folder in the store, or None if the present model stayed.
    model: str | None = None
    # What the winner was trained on.
    trained_on: list[str] = []
    reason: str
    sentences: int
    # Test pairs that one of the models had trained on.
    left_out: int
    # The present model first, as `evaluate --json` gives them.
    scores: list[dict[str, Any]] = []


class Promotions(Versioned):
    """Every decision about one pair of languages, oldest first."""

    decisions: list[Decision] = []

    @property
    def present(self) -> Decision | None:
        return next((decision for decision in reversed(self.decisions) if decision.model), None)
