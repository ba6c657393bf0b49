"""Turn what a reviewer did to a cell into a line of the edits file."""

from typing import Literal

import polars as pl
from pydantic import BaseModel, Field

from pipelines.review.cells import MOST_LETTERS
from schemas.edits import Rating, Review
from schemas.errors import UserError
from transforms.text.normalise import normalise

# A day, and more keys than anyone presses in one.
_MOST_SECONDS, _MOST_KEYSTROKES = 86_400, 1_000_000


class Answer(BaseModel):
    text: str = Field(max_length=MOST_LETTERS)
    # A changed text is a correction unless it is rejected.
    verdict: Literal["accept", "reject", "withdraw"] | None = None
    adequacy: Rating | None = None
    fluency: Rating | None = None
    seconds: float | None = Field(None, ge=0, le=_MOST_SECONDS)
    keystrokes: int | None = Field(None, ge=0, le=_MOST_KEYSTROKES)
    comment: str | None = None


def decide(draft: Review, answer: Answer) -> Review:
    """`draft.after` is the text that the reviewer was shown."""
    shown, text = draft.after, answer.text
    if text != shown:
        # Cleaning stored text again could change it, so an untouched text is kept as it was.
        cleaned, text = normalise(pl.Series([shown, text]))
        text = shown if text == cleaned else text
    facts = answer.model_dump(exclude={"text", "verdict"})
    if answer.verdict in ("reject", "withdraw"):
        facts["decision"] = "rejected" if answer.verdict == "reject" else "withdrawn"
    elif shown and not text:
        raise UserError("the translation is empty: reject it, or write one")
    elif text and (text != shown or answer.verdict == "accept"):
        decision = "accepted" if text == draft.before else "edited"
        facts |= {"decision": decision, "after": text, "word_edits": word_edits(draft.before, text)}
    return draft.model_copy(update=facts)


def word_edits(before: str, after: str) -> int:
    """As sacreBLEU's TER counts them, with its default settings."""
    from sacrebleu.metrics.ter import TER

    return 0 if before == after else int(TER().sentence_score(before, [after]).num_edits)
