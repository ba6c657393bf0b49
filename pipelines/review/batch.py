"""What the vendor formats have in common."""

import secrets
from dataclasses import dataclass

from pipelines.review.cell import ReviewCell

BATCH_PATTERN = r"batch-[0-9a-f]{8}"


def new_batch_name() -> str:
    """It travels with each line, so that a cell that was sent twice comes back under the right name."""
    return f"batch-{secrets.token_hex(4)}"


def unit_id(row_id: str, language: str) -> str:
    """The language comes first, so that no spreadsheet can take an id such as `12e45…` for a number."""
    return f"{language}-{row_id}"


def context(cell: ReviewCell) -> str:
    return " ".join([*cell.previous, "[…]", *cell.following]) if cell.previous or cell.following else ""


@dataclass(frozen=True)
class Returned:
    """A cell as it came back, not yet checked."""

    id: str
    source: str
    translation: str
    decision: str = ""
    adequacy: str = ""
    fluency: str = ""
    comment: str = ""
    batch: str = ""
