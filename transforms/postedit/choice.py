"""Make the best of a row's edits that go together."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import polars as pl
import regex

from transforms.postedit.guards import Guard
from transforms.postedit.tokens import LETTERS, Sentences
from transforms.text.terms import Glossary

_WORD = regex.compile(LETTERS)
_PIECE = regex.compile(rf"{LETTERS}+|\S")


class Edit(NamedTuple):
    start: int
    end: int
    old: str
    new: str
    gain: float


def edit_steps(rows: pl.DataFrame, edits: pl.DataFrame, languages: tuple[str, str], glossary: Glossary) -> pl.DataFrame:
    """Each row's `text` after each edit that is made, from the greatest expected `gain` down.

    A higher threshold only ends this list sooner, so one pass serves to try them all.
    """
    tokens, steps = Sentences(rows["machine"]).lists, []
    ranked = edits.sort("row", "gain", "start", "end", "new", descending=[False, True, False, False, False])
    # Each choice depends on those before it, and the guards are patterns on the whole sentence.
    for row, *columns in ranked.group_by("row", maintain_order=True).agg(Edit._fields).iter_rows():
        guard = Guard(rows["source"][row], rows["machine"][row], languages, glossary)
        pieces, made = tokens[row].to_list(), list[Edit]()
        for edit in map(Edit, *columns):
            if any(_clash(edit, other) for other in made):
                continue
            if (text := _edited(pieces, [*made, edit])) and guard.allows(text):
                made.append(edit)
                steps.append((row, edit.gain, text))
    return pl.DataFrame(steps, {"row": pl.UInt32, "gain": pl.Float64, "text": pl.String}, orient="row")


def texts_at(machine: pl.Series, steps: pl.DataFrame, threshold: float) -> pl.Series:
    last = steps.filter(pl.col("gain") >= threshold).unique("row", keep="last")
    return machine.clone().scatter(last["row"], last["text"])


def _clash(one: Edit, other: Edit) -> bool:
    if one.start < other.end and other.start < one.end:
        return True
    touching = one.start <= other.end and other.start <= one.end
    if touching and ((one.start == one.end and other.start == other.end) or (not one.new and not other.new)):
        return True
    # The gate judged each alone, so two that supply the same missing word would both count on it.
    shared = _added(one.old, one.new) & _added(other.old, other.new)
    if touching:
        return bool(shared)
    same_correction = one.old and one.old == other.old
    return not same_correction and any(_WORD.match(piece) for piece in shared)


@lru_cache(maxsize=1024)
def _added(old: str, new: str) -> frozenset[str]:
    return frozenset(_PIECE.findall(new)).difference(_PIECE.findall(old))


def _edited(tokens: list[str], edits: Sequence[Edit]) -> str:
    tokens = tokens.copy()
    for edit in sorted(edits, reverse=True):
        tokens[edit.start : edit.end] = [edit.new]
    return "".join(tokens).strip()
