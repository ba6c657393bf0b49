"""Turn what a reviewer did to a cell into a line of the edits file."""

from collections import Counter
from typing import Literal

import polars as pl
from pydantic import BaseModel, Field
from rapidfuzz.distance import Levenshtein

from pipelines.review.queues import MOST_LETTERS
from schemas.edits import Rating, Review
from schemas.errors import UserError
from transforms.text.normalise import normalise
from transforms.text.segment import with_word_spaces

# A day, and more keys than anyone presses in one.
_MOST_SECONDS, _MOST_KEYSTROKES = 86_400, 1_000_000
# sacreBLEU searches a beam, which may miss the best of more edits than this.
_MOST_EXACT_EDITS = 12


class Answer(BaseModel):
    # Null if it was left as it was shown. A changed text is a correction unless it is rejected.
    text: str | None = Field(None, max_length=MOST_LETTERS)
    verdict: Literal["accept", "reject"] | None = None
    adequacy: Rating | None = None
    fluency: Rating | None = None
    seconds: float | None = Field(None, ge=0, le=_MOST_SECONDS)
    keystrokes: int | None = Field(None, ge=0, le=_MOST_KEYSTROKES)
    comment: str | None = None


def decide(draft: Review, answer: Answer) -> Review:
    """`draft.after` is the text that the reviewer was shown."""
    shown = draft.after
    text = shown if answer.text is None else answer.text
    if text != shown:
        # Cleaning stored text again could change it, so an untouched text is kept as it was.
        cleaned, text = normalise(pl.Series([shown, text]))
        text = shown if text == cleaned else text
    facts = answer.model_dump(include=set(Answer.model_fields) - {"text", "verdict"})
    if answer.verdict == "reject":
        facts["decision"] = "rejected"
    elif shown and not text:
        raise UserError("the translation is empty: reject it, or write one")
    elif text and (text != shown or answer.verdict == "accept"):
        edits = word_edits(draft.before, text)
        facts |= {"decision": "accepted" if text == draft.before else "edited", "after": text, "word_edits": edits}
    return draft.model_copy(update=facts)


def withdrawal(review: Review, reviewer: str, owner: str) -> Review:
    """The line by which `reviewer` takes back all that `owner` said about the cell of `review`."""
    about = review.model_dump(include={"id", "language", "source_language", "source", "before", "origin", "after"})
    return Review(**about, decision="withdrawn", reviewer=reviewer, withdraws=owner, queue=review.queue)


def word_edits(before: str, after: str) -> int:
    """As sacreBLEU's TER counts them, with its default settings."""
    before, after = with_word_spaces(before), with_word_spaces(after)
    old, new = before.lower().split(), after.lower().split()
    # Where no order of the words would need fewer edits, TER's slow search for shifts finds none.
    fewest = max(len(old), len(new)) - (Counter(old) & Counter(new)).total()
    if Levenshtein.distance(old, new) == fewest <= _MOST_EXACT_EDITS:
        return fewest
    from sacrebleu.metrics.ter import TER

    return int(TER().sentence_score(before, [after]).num_edits)
