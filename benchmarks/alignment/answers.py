"""Lectures whose right alignment is known: aligned by people, or laid out from translated lines."""

import json
import random
import re
from ast import literal_eval
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from transforms.align.band import Indexes
from transforms.align.lattice import Floats
from transforms.align.track import Track
from transforms.text.normalise import normalise
from transforms.text.sentences.boundaries import sentence_starts
from transforms.text.sentences.pauses import with_pause_cuts

LINES, MISSING = 40, 0.04
# Two cuts inside one line match if they are within this share of it.
SLACK = 0.3
_FLORES = {
    "en": "eng_Latn", "hi": "hin_Deva", "bn": "ben_Beng", "ta": "tam_Taml", "te": "tel_Telu", "ml": "mal_Mlym",
    "mr": "mar_Deva", "ur": "urd_Arab", "de": "deu_Latn", "ru": "rus_Cyrl", "zh": "zho_Hans", "ja": "jpn_Jpan",
}  # fmt: skip
_MARKS = re.compile(r"[,;:]+(?=\W*(\s|$))|[\"“”]")
_COMMA = re.compile(r", \w")
_STOPS = re.compile(r"[.?!।]+(?=\W*(\s|$))")

Bead = tuple[tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True)
class Answered:
    first: Track
    second: Track
    # Given the tracks as the aligner cuts them and some spans of their units: how wrong each span is, or 0.
    errors: Callable[[Track, Track, Indexes], Floats]


def by_people(folder: Path) -> tuple[list[Answered], list[set[Bead]]]:
    """A folder such as `de-fr` has `NAME.de` and `NAME.fr`, a sentence a line, and `NAME.gold` as Vecalign has it."""
    lectures, answers = [], []
    for path in sorted(folder.glob("*.gold")):
        first, second = (_track(code, _lines(path.with_suffix(f".{code}"))) for code in folder.name.split("-"))
        sides = (line.split(":") for line in _lines(path))
        answers.append({(tuple(literal_eval(ours)), tuple(literal_eval(theirs))) for ours, theirs, *_ in sides})
        lectures.append(Answered(first, second, partial(_errors_by_beads, answers[-1])))
    return lectures, answers


def strict_f1(found: list[set[Bead]], answers: list[set[Bead]]) -> float:
    """As the papers count it: a sentence left alone is a bead for precision, but not for recall."""
    right = [bead for ours, theirs in zip(found, answers, strict=True) for bead in ours & theirs]
    precision = len(right) / sum(map(len, found))
    recall = sum(map(all, right)) / sum(all(bead) for beads in answers for bead in beads)
    return 2 * precision * recall / (precision + recall)


def translated_lines(data: Path, source: str, language: str) -> list[tuple[str, str]]:
    """English lines with their translations, from FLORES-200, Pratham's stories or 3Blue1Brown's lectures."""
    if source == "stories":
        return [
            page for path in sorted(data.glob(f"documents-pratham-stories/*.{language}.md")) for page in _pages(path)
        ]
    if source == "flores":
        sides = (_lines(data / "test-flores200" / f"{_FLORES[code]}.devtest") for code in ("en", language))
        return list(zip(*sides, strict=True))
    index = pl.read_csv(data / "lectures-3b1b" / "index.tsv", separator="\t")
    # The other lectures' rows were revised apart, and many have slipped.
    sound = index.filter(pl.min_horizontal(f"{language}_srt_vs_gold", f"en_srt_vs_{language}_gold") >= 0.95)["lecture"]
    lectures = (
        json.loads((data / "lectures-3b1b" / "gold" / f"{name}.{language}.json").read_bytes()) for name in sound
    )
    whole = (rows for rows in lectures if all(row["input"].strip() and row["translatedText"].strip() for row in rows))
    return [(row["input"], row["translatedText"]) for rows in whole for row in rows]


def _pages(translation: Path) -> list[tuple[str, str]]:
    """Without the title and the credits, and only if the English has as many pages."""
    original = translation.with_suffix("").with_suffix(".en.md")
    if not original.exists():
        return []
    ours, theirs = (path.read_text(encoding="utf-8").split("##")[1:-1] for path in (original, translation))
    return (
        [page for page in zip(ours, theirs, strict=True) if all(map(str.strip, page))]
        if len(ours) == len(theirs)
        else []
    )


def laid_out(
    lines: list[tuple[str, str]],
    language: str,
    paragraphs: bool = False,
    recut: float = 0.02,
    spoken: int | None = None,
    stops: float = 0,
    differing: int = 0,
) -> Iterator[Answered]:
    """Lectures in which each side lacks a few lines, and joins or splits the share `recut`.

    Side `spoken` keeps only the share `stops` of its stops.
    At one place each side has up to `differing` lines of its own.
    """
    chance = random.Random(0)
    for start in range(0, len(lines) - LINES + 1, LINES):
        present = np.array([[chance.random() > MISSING for _ in range(LINES)] for _ in range(2)])
        if differing:
            at, count = chance.randrange(LINES - 2 * differing), chance.randint(1, differing)
            present[0, at : at + count] = present[1, at + count : at + 2 * count] = False
        blocks = np.cumsum([chance.random() < 0.25 for _ in range(LINES)])
        tracks, places = [], []
        for side, code in enumerate(("en", language)):
            numbers = np.flatnonzero(present[side])
            texts = normalise(pl.Series(" ".join(lines[start + n][side].split()) for n in numbers)).to_list()
            if side == spoken:
                texts = [_as_speech(text, stops, chance) for text in texts]
            else:
                texts = _recut(texts, blocks[numbers], recut, chance)
            text, line_starts = " ".join(texts), np.cumsum([0, *(len(text) + 1 for text in texts)])
            cuts = np.array(with_pause_cuts(text, sentence_starts(text, code), {}, code))
            pieces = [text[a:b].strip() for a, b in pairwise([*cuts, len(text)])]
            sentences = pl.DataFrame({"text": pieces})
            if paragraphs and side != spoken:
                sentences = sentences.with_columns(
                    paragraph=blocks[numbers][np.searchsorted(line_starts, cuts, "right") - 1]
                )
            tracks.append(Track(code, sentences))
            places.append((_track(code, texts).letters, present[1 - side][numbers]))
        yield Answered(tracks[0], tracks[1], partial(_errors_by_lines, places))


def _recut(texts: list[str], blocks: Indexes, share: float, chance: random.Random) -> list[str]:
    for number, text in enumerate(texts[:-1]):
        stop, commas = text[-1], list(_COMMA.finditer(text, 15, len(text) - 15))
        if stop in ".।" and commas and chance.random() < share:
            at = chance.choice(commas).start()
            text = f"{text[:at]}{stop} {text[at + 2].upper()}{text[at + 3 :]}"
        if stop in ".।" and blocks[number] == blocks[number + 1] and chance.random() < share:
            text, texts[number + 1] = f"{text[:-1]},", texts[number + 1][0].lower() + texts[number + 1][1:]
        texts[number] = text
    return texts


def _as_speech(text: str, stops: float, chance: random.Random) -> str:
    """A recogniser that writes some stops also writes a few where none belongs."""
    text = _STOPS.sub(lambda stop: stop[0] * (chance.random() < stops), _MARKS.sub("", text)).lower()
    return " ".join(word + "." * (word.isalpha() and chance.random() < stops / 100) for word in text.split())


def _errors_by_beads(beads: set[Bead], first: Track, second: Track, spans: Indexes) -> Floats:
    errors = []
    for start, stop, their_start, their_stop in spans.tolist():
        ours, theirs = tuple(range(start, stop)), tuple(range(their_start, their_stop))
        parts = [(ours, theirs)] if ours and theirs else [((n,), ()) for n in ours] + [((), (n,)) for n in theirs]
        errors.append(sum(len(part[0]) + len(part[1]) for part in parts if part not in beads) / 2)
    return np.array(errors)


def _errors_by_lines(places: list[tuple[Indexes, Indexes]], first: Track, second: Track, spans: Indexes) -> Floats:
    """`places` has, for each side, the letters before each line and whether the other side has that line."""
    shared, alone, whole = [], [], []
    for side, track in enumerate((first, second)):
        letters, is_shared = places[side]
        # Each boundary's place, counted in the lines that both sides have and in those that they do not.
        both, only = (
            np.interp(track.letters, letters, np.append(0, np.cumsum(kind))) for kind in (is_shared, ~is_shared)
        )
        edges = spans[:, 2 * side : 2 * side + 2]
        shared.append(both[edges])
        alone.append(np.diff(only[edges]).ravel())
        whole.append(both[both % 1 == 0])
    ours, theirs = shared
    inside_one_line = (ours % 1 > 0) & (theirs % 1 > 0) & (ours // 1 == theirs // 1) & (np.abs(ours - theirs) <= SLACK)
    miscut = (~((ours == theirs) | inside_one_line)).sum(axis=1) / 2
    common = np.intersect1d(*whole)
    uncut = np.maximum(np.searchsorted(common, ours[:, 1], "left") - np.searchsorted(common, ours[:, 0], "right"), 0)
    lost = np.diff(ours).ravel() + np.diff(theirs).ravel()
    matched = (spans[:, 1] > spans[:, 0]) & (spans[:, 3] > spans[:, 2])
    errors: Floats = np.where(matched, miscut + uncut / 2 + (alone[0] + alone[1] > 0), np.ceil(lost) / 2)
    return errors


def _track(language: str, sentences: list[str]) -> Track:
    return Track(language, pl.DataFrame({"text": sentences}))


def _lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text(encoding="utf-8").rstrip("\n").split("\n")]
