"""Tell which languages a file holds, and part them if it holds several."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from schemas.languages import get_language, language_code
from transforms.pair.passages import label_passages
from transforms.read.names import OTHER
from transforms.read.track import Contents
from transforms.text.identify import identify, likely_language

# A file is judged by this many runs of cues or blocks, of this length, spread evenly over it.
SAMPLE_RUNS, RUN_LENGTH, SAMPLE_CHARACTERS = 10, 6, 1000
# A translation is about as long as its source. Much less of a second language is quotation, or was left untranslated.
LEAST_SECOND_SHARE = 0.35
# Some sentences are always taken for a language's neighbour.
LEAST_IN_ONE_SCRIPT = 0.6
# A paragraph with less than this of a second language is all in the first.
LEAST_SHARE_OF_PARAGRAPH = 0.2
# A column is in one language if this much of it is.
COLUMN_SHARE = 0.8
# Fewer words cannot overrule a file's name within one script.
FEWEST_WORDS = 20

# A passage, its language if that is clear, and its weight.
Labelled = tuple[str, str | None, int]

_MARKUP = re.compile(r"</?[A-Za-z\d][^<>]{0,200}>|\{\\[^{}]{0,200}\}|&#?\w{2,8};|\\h")
_PASSAGE_END = re.compile(r"\n|\t|\\N|<br ?/?>|(?<=[.?!।॥৷۔؟])\s+|(?<=[.?!।॥৷۔؟][\"'”’)])\s+|(?<=[。？！])| / ")


def by_language(contents: Contents, languages: Sequence[str]) -> dict[str, Contents]:
    """Each language's part of a file. `languages` are those that it may be in, the likeliest first.

    A key is `OTHER`, or another language's code, for text in none of them. Parts keep the places of the blocks.
    """
    texts = [cue.text for cue in contents.cues] or [block.text for block in contents.blocks]
    kinds = ["cue"] * len(contents.cues) or [block.kind for block in contents.blocks]
    shown = _languages_in([text for text, kind in zip(texts, kinds, strict=True) if kind != "comment"], languages)
    commented = _languages_in([text for text, kind in zip(texts, kinds, strict=True) if kind == "comment"], languages)
    # Translators keep the source in comments. Any other comment is a note that no reader was meant to see.
    source = [code for code in commented if code in languages and code not in shown][:1] if shown else []
    found = [*(shown or languages[:1]), *source]
    if len(found) == 1:
        return {found[0]: contents}
    parts = _parted(texts, [block.column for block in contents.blocks], found)
    if contents.cues:
        cues = {
            code: [
                cue._replace(text=part[code]) for cue, part in zip(contents.cues, parts, strict=True) if code in part
            ]
            for code in found
        }
        return {code: replace(contents, cues=cues[code]) for code in found}
    return {code: _with_texts(contents, [part.get(code, "") for part in parts], code in source) for code in found}


def _with_texts(contents: Contents, texts: list[str], in_comments: bool) -> Contents:
    blocks = [
        block._replace(text=text, kind="paragraph" if in_comments and block.kind == "comment" else block.kind)
        for block, text in zip(contents.blocks, texts, strict=True)
    ]
    return replace(contents, blocks=blocks)


def _languages_in(texts: list[str], languages: Sequence[str]) -> list[str]:
    """Those that make up much of the texts, the greatest first."""
    if len(texts) > SAMPLE_RUNS * RUN_LENGTH:
        starts = np.linspace(0, len(texts) - RUN_LENGTH, SAMPLE_RUNS).astype(int)
        texts = [text for start in starts for text in texts[start : start + RUN_LENGTH]]
    longest = SAMPLE_CHARACTERS * SAMPLE_RUNS * RUN_LENGTH // max(len(texts), 1)
    passages = [_plain(piece) for text in texts for piece in _PASSAGE_END.split(text[:longest])]
    if not passages:
        return []
    labelled = list(zip(passages, *label_passages(passages, languages), strict=True))
    totals = _sizes(labelled).most_common()
    found = [label for label, size in totals if size >= _least_share(label, totals[0][0]) * totals[0][1]]
    named = (_named(" ".join(text for text, own, _ in labelled if own == label), label, languages) for label in found)
    return list(dict.fromkeys(named))


def _least_share(label: str, main: str) -> float:
    one_script = OTHER not in (label, main) and get_language(label).script == get_language(main).script
    return LEAST_IN_ONE_SCRIPT if one_script else LEAST_SECOND_SHARE


def _plain(passage: str) -> str:
    """A cue's tags are in Latin letters, whatever its language."""
    return unicodedata.normalize("NFC", _MARKUP.sub("", passage))


def _named(text: str, label: str, languages: Sequence[str]) -> str:
    """A passage goes by its script, but all of them together may prove to be a look-alike."""
    if label == OTHER:
        guess = likely_language(text)
        return guess if guess and guess not in languages else OTHER
    sharing = [code for code in languages if get_language(code).script == get_language(label).script]
    if get_language(label).spaced and len(text.split()) < FEWEST_WORDS:
        return sharing[0]
    return identify(text, sharing) or likely_language(text) or label


def _parted(texts: list[str], columns: list[int | None], languages: list[str]) -> list[dict[str, str]]:
    """For each text, its part in each language."""
    pieces = [[piece for piece in _PASSAGE_END.split(text) if piece.strip()] for text in texts]
    known = [code for code in languages if code != OTHER]
    labels = iter(label_passages([_plain(piece) for own in pieces for piece in own], known).languages)
    labelled = [[(piece, next(labels), len(piece)) for piece in own] for own in pieces]
    by_column = _column_languages(labelled, columns)
    parts: list[dict[str, str]] = []
    for at, (text, own) in enumerate(zip(texts, labelled, strict=True)):
        sizes = _sizes(own)
        main, most = (sizes.most_common(1) or [(None, 0)])[0]
        column = by_column.get(columns[at]) if columns else None
        if language_code(text, known):
            parts.append({})  # A column's header, or a label.
        elif not main:
            parts.append({column or _next_in_turn(parts, languages): text})
        elif not columns or most < (1 - LEAST_SHARE_OF_PARAGRAPH) * sizes.total():
            parts.append(_joined(own, main, " " if columns else "\n"))
        else:
            parts.append({main: text})
    return parts


def _sizes(passages: list[Labelled]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for _, label, size in passages:
        if label:
            sizes[label] += size
    return sizes


def _column_languages(labelled: list[list[Labelled]], columns: list[int | None]) -> dict[int | None, str]:
    sizes: dict[int | None, Counter[str]] = {}
    for own, column in zip(labelled, columns, strict=False):
        if column is not None:
            sizes.setdefault(column, Counter()).update(_sizes(own))
    return {
        column: label
        for column, counts in sizes.items()
        for label, size in counts.items()
        if size >= COLUMN_SHARE * counts.total()
    }


def _next_in_turn(parts: list[dict[str, str]], languages: list[str]) -> str:
    """Where languages alternate, a text that could be in either is in the one that did not come last."""
    last = next((list(part)[-1] for part in reversed(parts[-3:]) if part), None)
    return next(code for code in languages if code != last)


def _joined(passages: list[Labelled], main: str, separator: str) -> dict[str, str]:
    """A passage of no clear language goes with the one before it."""
    labels = [label for _, label, _ in passages]
    for at, label in enumerate(labels):
        labels[at] = label or (labels[at - 1] if at else main)
    pairs = sorted(zip(map(str, labels), (text for text, _, _ in passages), strict=True), key=lambda pair: pair[0])
    return {label: separator.join(text for _, text in own) for label, own in groupby(pairs, lambda pair: pair[0])}
