"""Rescue a right pair that has a sentence, a clause or a note too many on one side."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.languages import ALL_SENTENCE_MARKS, Language
from transforms.filters.adequacy.features import Floats, length_mismatch, sides
from transforms.filters.adequacy.model import FEWEST_WORDS, AdequacyModel, surface_log_odds
from transforms.filters.adequacy.score import Mask, PairScores
from transforms.filters.adequacy.surface import ends_with_stop
from transforms.filters.cells import Cells
from transforms.lexicon.evidence import evidence
from transforms.text.sentences import split_sentences

# Rows with a lower chance are tried, if one cell is too long by this many standard deviations.
DOUBTFUL, TOO_LONG = 0.9, 0.7
# What is left must be so much likelier right than wrong, in log-odds, and the whole so much less likely than that.
SURE, GAIN = 1.5, 3.0
# The other cell may lose this much of its evidence with the piece, and what is left must fit its length this well.
MOST_LOSS, FITTING = 2.0, 1.6
# The odds that a trim is wrong, before its evidence is seen.
PRIOR_ODDS = 0.25
# A cell that falls into more pieces is not a pair with a piece too many.
MOST_PIECES = 6
FEWEST_PIECE_WORDS = 3

TRIMS = pl.Schema({"row": pl.UInt32, "side": pl.UInt8, "text": pl.String, "chance": pl.Float64})
_OPTIONS = pl.Schema({"row": pl.UInt32, "text": pl.String, "piece": pl.String, "share": pl.Float64})
_NOTE = re.compile(r"\s*(?:\([^()]*\)|\[[^\[\]]*\]|（[^（）]*）)")
_CLAUSE_END = re.compile(r"[;:,،؛]\s+|\s+[-–—]\s+|[，；]")
_INNER_STOP = re.compile(f"[{ALL_SENTENCE_MARKS}|].{{4}}")


def find_trims(model: AdequacyModel, first: Cells, second: Cells, scores: PairScores, allowed: Mask) -> pl.DataFrame:
    """For each allowed row that can be rescued: the side to trim, what is left of it, and its chance then."""
    rows = np.flatnonzero(allowed & (scores.chance < DOUBTFUL))
    pair = first.take(rows), second.take(rows)
    mismatch = length_mismatch(pair[0].words.letters, pair[1].words.letters, scores.stretch[rows])
    found = [TRIMS.to_frame()]
    for side, explained in enumerate(_evidence(model, *pair)):
        # All of the shorter cell must be in the longer one.
        hopeful = ((mismatch if side else -mismatch) > TOO_LONG) & (explained > 0)
        tried = _fitting_options(pair, side, np.flatnonzero(hopeful), scores.stretch[rows])
        if len(tried):
            places = rows[tried["row"].to_numpy()]
            tried = tried.with_columns(
                side=side, row=places, explained=explained[tried["row"].to_numpy()], stretch=scores.stretch[places]
            )
            found.append(_best(model, (first, second), side, tried, -scores.log_odds[:, places].max(axis=0)))
    return pl.concat(found).sort("row")


def _fitting_options(pair: tuple[Cells, Cells], side: int, rows: NDArray[np.intp], stretch: Floats) -> pl.DataFrame:
    """The ways to trim these rows that leave about the right length."""
    long = pair[side]
    options = [
        (row, rest, piece, len(rest) / len(text))
        for row, text in zip(rows.tolist(), long.texts.gather(rows), strict=True)
        for rest, piece in _options(text, long.language)
    ]
    tried = pl.DataFrame(options, _OPTIONS, orient="row")
    places = tried["row"].to_numpy()
    lengths = [cells.words.letters[places] * 1.0 for cells in pair]
    lengths[side] *= tried["share"].to_numpy()
    return tried.filter(np.abs(length_mismatch(lengths[0], lengths[1], stretch[places])) < FITTING)


def _best(
    model: AdequacyModel, pair: tuple[Cells, Cells], side: int, tried: pl.DataFrame, before: Floats
) -> pl.DataFrame:
    other = pair[1 - side].take(tried["row"].to_numpy())
    rest, piece = (Cells(pair[side].code, tried[name]) for name in ("text", "piece"))
    with_rest, with_piece = ((other, cells) if side else (cells, other) for cells in (rest, piece))
    # The piece must translate nothing: the other cell does not explain it, and needs no explaining by it.
    needless = _evidence(model, *with_piece)[1 - side] < 0
    needless &= _evidence(model, *with_rest)[side] > tried["explained"].to_numpy() - MOST_LOSS
    needless &= (piece.words.counts >= FEWEST_PIECE_WORDS) & (rest.words.counts + other.words.counts >= FEWEST_WORDS)
    # A translation that breaks off lacks its own end, and no trim of the other cell mends that.
    needless &= ends_with_stop(other.texts) | ~ends_with_stop(rest.texts)
    if not needless.any():
        return TRIMS.to_frame()
    stretch = tried["stretch"].to_numpy()
    after = -(model.log_odds(*with_rest, stretch) + surface_log_odds(*with_rest, stretch)).max(axis=0)
    tried = tried.with_columns(log_odds=after, chance=1 / (1 + PRIOR_ODDS * np.exp(-after)))
    tried = tried.filter(needless & (after > SURE) & (after > before + GAIN))
    return tried.sort("log_odds", maintain_order=True).unique("row", keep="last").select(*TRIMS).cast(TRIMS)


def _evidence(model: AdequacyModel, first: Cells, second: Cells) -> tuple[Floats, Floats]:
    """For the second cell given the first, and for the first given the second."""
    ours, theirs = sides(model.lexicon, first, second)
    forward, backward = model.lexicon.tables
    return (
        evidence(forward, ours.bags, theirs.bags, ours.spans, theirs.spans),
        evidence(backward, theirs.bags, ours.bags, theirs.spans, ours.spans),
    )


def _options(text: str, language: Language) -> Iterator[tuple[str, str]]:
    """Each way to take a piece off a text: what is left, and the piece."""
    for note in list(_NOTE.finditer(text))[:MOST_PIECES]:
        yield (text[: note.start()] + text[note.end() :]).strip(), note[0]
    sentences = split_sentences(text, language.code) if _INNER_STOP.search(text) else [text]
    at = 0
    for sentence in sentences[:-1] if len(sentences) <= MOST_PIECES else ():
        at = text.find(sentence, at) + len(sentence)
        head, tail = text[:at].strip(), text[at:].strip()
        yield from ((head, tail), (tail, head))
    if len(sentences) == 1 and len(clauses := list(_CLAUSE_END.finditer(text))) < MOST_PIECES:
        # The stop belongs to the sentence, not to its last clause.
        stop = text[-1] if text[-1] in language.sentence_marks else ""
        yield from ((text[: end.start()] + stop, text[end.end() :]) for end in clauses)
