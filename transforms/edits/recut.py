"""Follow edits into the rows of a lecture that has been aligned differently since: cut finer, joined, or both."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import polars as pl
from rapidfuzz.fuzz import ratio

from transforms.edits.passages import Overlap, Passage, PassageIndex
from transforms.text.segment import join_text

# Fewer words recur by chance, so they count only near the edit's own place.
TELLING_WORDS = 4
NEAR_SENTENCES = 4
# From 0 to 100. A text that was rewritten more than this had the wrong source, and may be right beside another.
LEAST_LIKENESS = 50
MACHINE_ORIGINS = ("machine", "auto-edited")
MISFIT = "its text is now cut or joined differently, and the correction does not fit all of the new rows"

Line = Mapping[str, Any]


class RecutCell(NamedTuple):
    row: int
    # The edits that met the row.
    numbers: list[int]
    text: str | None = None
    # Whether a person has seen all of `text`.
    reviewed: bool = False
    # Why the cell is rejected, if it is.
    detail: str | None = None
    # Why the edits were not applied, if they were not.
    obstacle: str | None = None


class _Text:
    """An edit or a row, with its source and its unedited translation."""

    def __init__(self, line: Line, translation: str, source_language: str, language: str) -> None:
        self.line, self.translation = line, Passage(translation, language)
        self.source = Passage(line["source"] or "", source_language)


@dataclass(frozen=True)
class _Match:
    row: _Text
    edit: _Text
    # In the translations, or else in the sources: the row then has another translation than the one that was edited.
    overlap: Overlap
    in_translation: bool
    # How many words bear it out.
    length: int

    @property
    def number(self) -> int:
        return int(self.edit.line["number"])


def follow_edits(cells: pl.DataFrame, edits: pl.DataFrame, source_language: str, language: str) -> Iterator[RecutCell]:
    """Take one lecture's cells, and its edits in one direction.

    `cells` has `row`, `position`, `source`, `text`, `origin`, and `applied`: the edit that fitted it whole, or 0.
    The source is null in the rows of another pair, such as Hindi beside Bengali, which go by their text alone.
    """
    rows = [_Text(line, line["text"], source_language, language) for line in cells.iter_rows(named=True)]
    by_source = PassageIndex({row: row.source for row in rows})
    by_text = PassageIndex({row: row.translation for row in rows if row.line["source"] is None})
    by_row: dict[_Text, list[_Match]] = defaultdict(list)
    for line in edits.sort("number").iter_rows(named=True):
        edit = _Text(line, line["before"], source_language, language)
        with_source = [_match(row, edit, overlap) for row, overlap in by_source.overlaps(edit.source)]
        overlaps = by_text.overlaps(edit.translation) if ratio(line["before"], line["after"]) >= LEAST_LIKENESS else ()
        without = [_Match(row, edit, overlap, True, len(overlap.here)) for row, overlap in overlaps]
        for match in _believable(list(filter(None, with_source))) + _believable(without):
            by_row[match.row].append(match)
    for row, matches in by_row.items():
        if matches[-1].number > row.line["applied"] and (outcome := _outcome(row, matches)):
            yield outcome


def _match(row: _Text, edit: _Text, source: Overlap) -> _Match | None:
    translation = row.translation.overlap(edit.translation)
    if translation and translation.shape == source.shape:
        return _Match(row, edit, translation, True, len(source.here))
    # A person's translation of the source also beats a machine's, and other sentences that are now aligned with it.
    realigned = all(source.shape) and translation and _by_whole_sentences(translation, row, edit)
    if edit.line["decision"] != "rejected" and (realigned or row.line["origin"] in MACHINE_ORIGINS):
        return _Match(row, edit, source, False, len(source.here))
    return None


def _by_whole_sentences(overlap: Overlap, row: _Text, edit: _Text) -> bool:
    """A word more or less at one end is a change to the file, and not to the alignment."""
    sides = (overlap.here, row.translation), (overlap.there, edit.translation)
    return all(passage.can_be_cut_at(cut) for words, passage in sides for cut in (words.start, words.stop))


def _believable(matches: list[_Match]) -> list[_Match]:
    """Of one edit's matches, those that are long, and those near a long one or near where the edit was made."""
    positions = [match.row.line["position"] for match in matches]
    anchors = [place for match, place in zip(matches, positions, strict=True) if match.length >= TELLING_WORDS]
    if matches and not anchors:
        reviewed_at = matches[0].edit.line["position"]
        one_place = max(positions) - min(positions) <= NEAR_SENTENCES
        anchors = [reviewed_at] if reviewed_at is not None else positions * one_place
    return [
        match
        for match, place in zip(matches, positions, strict=True)
        if any(abs(place - anchor) <= NEAR_SENTENCES for anchor in anchors)
    ]


def _outcome(row: _Text, matches: list[_Match]) -> RecutCell | None:
    """Each word of the row goes by the latest edit that covers it."""
    by_translation = [match for match in matches if match.in_translation]
    words = row.translation if by_translation else row.source
    owners: list[_Match | None] = [None] * len(words)
    for match in by_translation or matches:
        for place in match.overlap.here:
            owners[place] = match
    used = sorted({match for match in owners if match}, key=lambda match: match.number)
    met, language = RecutCell(row.line["row"], [match.number for match in used]), row.translation.language
    if rejections := [match.edit.line for match in used if match.edit.line["decision"] == "rejected"]:
        return met._replace(detail=f"{language}: part of it was rejected in row {rejections[-1]['reviewed']}")

    runs = [(match, list(places)) for match, places in groupby(range(len(words)), owners.__getitem__)]
    pieces = [
        _corrected(match, range(run[0], run[-1] + 1)) if match else words.part(range(run[0], run[-1] + 1))
        for match, run in runs
    ]
    whole = all(owners)
    if None not in pieces and (whole or (by_translation and not row.line["applied"])):
        return met._replace(text=join_text(list(filter(None, pieces)), language), reviewed=whole)
    if row.line["applied"]:
        return None
    # The text that was corrected is known to be bad, which a new translation is not.
    detail = f"{language}: corrected in row {used[-1].edit.line['reviewed']}, across this row's edge"
    return met._replace(obstacle=MISFIT, detail=detail if by_translation else None)


def _corrected(match: _Match, words: range) -> str | None:
    shift = match.overlap.there.start - match.overlap.here.start
    reviewed = match.edit.translation if match.in_translation else match.edit.source
    correction = Passage(match.edit.line["after"], match.edit.translation.language)
    return reviewed.counterpart(range(words.start + shift, words.stop + shift), correction)
