"""Notice translations that stand beside the wrong source, as after sorting or shifting one column of a sheet."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz, process

from pipelines.review.batch import unit_id
from schemas.edits import Review

# Two sentences of this many words do not get the same translation by chance.
TELLING_WORDS = 5
# Likeness from 0 to 100. A correction is at least this like the text it came from, and this much less like others.
LIKE, MARGIN = 70, 20
# Each is compared with every text that left its line, and this many are ample to show a sorted column.
MOST_COMPARED = 500
# Mending a misalignment also moves a translation, but a queue scatters such rows. Sorting moves a run, or many.
RUN_LINES, MOVED_IN_RUN, MOVED_SHARE = 5, 3, 0.2
# Translations in the order of their first letters, with this many letters, were sorted.
TELLING_INITIALS = 8


class SheetLine(NamedTuple):
    translation: str
    sent: Review
    # Its place among the lines that were sent.
    order: int


class Misplaced(NamedTuple):
    # For the lines that must be left out, by their place: the id whose translation each holds.
    lines: dict[int, str]
    # Why no line can be trusted, if none can.
    whole_sheet: str | None


def find_misplaced(lines: Sequence[SheetLine]) -> Misplaced:
    """Take one language's lines, in the file's order."""
    changed = [place for place, line in enumerate(lines) if line.translation != line.sent.after]
    owners = {line.sent.after: place for place, line in enumerate(lines) if line.sent.after}
    held = {place: owners[lines[place].translation] for place in changed if lines[place].translation in owners}
    held = {place: owner for place, owner in held.items() if lines[owner].sent.source != lines[place].sent.source}
    moved = _moved(lines, changed, held)

    def name(place: int) -> str:
        return unit_id(*lines[place].sent.cell)

    if _in_a_block(sorted(moved), len(lines)):
        place, owner = min(moved.items())
        return Misplaced(
            {}, f"{len(moved):,} lines hold another line's translation, as {name(place)} does {name(owner)}'s"
        )
    if _alphabetical(lines):
        return Misplaced({}, "the translations are in alphabetical order, and the ids are in the order that was sent")
    swapped = {place for place, owner in moved.items() if owner in moved}
    long = {place for place in held if len(lines[place].translation.split()) >= TELLING_WORDS}
    return Misplaced({place: name((moved | held)[place]) for place in swapped | long}, None)


def _moved(lines: Sequence[SheetLine], changed: list[int], held: dict[int, int]) -> dict[int, int]:
    """Each line that holds a text, corrected or not, that has left another line. A copy has not left."""
    likeness = {place: fuzz.ratio(lines[place].translation, lines[place].sent.after) for place in changed}
    moved = {place: owner for place, owner in held.items() if owner in likeness}
    unlike = {place: lines[place].sent.after for place in changed if likeness[place] <= 100 - MARGIN}
    suspects = [place for place in unlike if place not in moved and lines[place].translation]
    for place in suspects[:MOST_COMPARED]:
        least = max(LIKE, likeness[place] + MARGIN)
        if best := process.extractOne(lines[place].translation, unlike, scorer=fuzz.ratio, score_cutoff=least):
            _, score, owner = best
            if score >= likeness[owner] + MARGIN and lines[owner].sent.source != lines[place].sent.source:
                moved[place] = owner
    return moved


def _in_a_block(places: list[int], lines: int) -> bool:
    in_a_run = any(last - first < RUN_LINES for first, last in zip(places, places[MOVED_IN_RUN - 1 :], strict=False))
    return in_a_run or len(places) >= max(2, MOVED_SHARE * lines)


def _alphabetical(lines: Sequence[SheetLine]) -> bool:
    """The only sign where translations were written from nothing. Sorting whole rows would have moved the ids too."""
    in_order_sent = all(first.order < second.order for first, second in pairwise(lines))
    return (
        in_order_sent
        and _sorted([line.translation for line in lines])
        and not _sorted([line.sent.after for line in lines])
    )


def _sorted(texts: list[str]) -> bool:
    # Each program has its own alphabet, but any keeps equal first letters together.
    initials = [text[0].casefold() for text in texts if text[:1].isalpha()]
    letters = len(set(initials))
    runs = 1 + sum(first != second for first, second in pairwise(initials))
    return letters >= TELLING_INITIALS and len(initials) >= 2 * letters and runs <= 1.2 * letters
