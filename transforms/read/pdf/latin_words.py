"""Read numbers and Latin words again with the English model.

Indic models cannot read Latin letters, and take 1 for 4 or for nothing. Giving Tesseract both models at once does not
mend the digits, and turns good words into Latin ones.
"""

import re
from itertools import groupby, pairwise
from statistics import median

from transforms.read.pdf.strips import recognise_each
from transforms.read.pdf.tesseract import ENGLISH, INK, Picture, Word

# Confidences, from 0 to 100. A word below these is read again.
DOUBTFUL_WORD, DOUBTFUL_FIGURE = 50, 90
# The English reading must be this sure. It is fairly sure of some short Indic words too, such as "at" for को.
SURE_FOR_A_FIGURE, SURE_FOR_A_WORD = 70, 88
# So many times a word's height is read on each side of it.
CONTEXT = 2
# How many pixels a box may lie from the ink.
SLACK = 4
MOST_DIGITS = 16

# A Latin word is misread as digits and symbols.
FIGURE = re.compile(r"[\d/\\&$€\[\]॥]")
_NATIVE_NUMBER = re.compile(r"(?:(?![0-9])[\d.,।-])+")
_NUMBER = re.compile(r"[(\[\"“‘$£€₹]*[0-9][0-9.,:/%–-]*[A-Za-z]{0,2}[)\]\"”’.,;:?!|]*")
_LATIN_WORD = re.compile(r"[(\[\"“‘]*(?=[A-Za-z]|\d\w*[A-Za-z]{2})\w[\w.&$'’/-]+[)\]\"”’.,;:?!|]*")


def with_latin_words(words: list[Word], picture: Picture, cache: str | None) -> list[Word]:
    if not words:
        return words
    height = round(median(word.bottom - word.top for word in words))
    runs = _runs(_with_skipped_ink(words, picture, height))
    # The box of a misread word is not exact, so it is read twice: with its surroundings, and between its neighbours.
    places = [
        (index, span) for index, run in enumerate(runs) if _is_doubtful(run[0]) for span in _spans(runs, index, height)
    ]
    readings = recognise_each([_strip(picture, runs[index], span) for index, span in places], ENGLISH, cache)
    choices: dict[int, list[Word]] = {}
    for (index, (left, _)), reading in zip(places, readings, strict=True):
        on_page = (word._replace(left=word.left + left, right=word.right + left) for word in reading)
        found = [word for word in on_page if _lies_at(word, runs, index)]
        if _may_replace(runs[index], found) and len(_text(found)) > len(_text(choices.get(index, []))):
            choices[index] = found
    return [
        word
        for index, run in enumerate(runs)
        for word in ([_in_place_of(run, choices[index])] if index in choices else run)
        if word.text
    ]


def _is_figure(word: Word) -> bool:
    return not word.text or bool(FIGURE.search(word.text))


def _is_doubtful(word: Word) -> bool:
    may_be_latin = _is_figure(word) and not _NATIVE_NUMBER.fullmatch(word.text)
    return word.confidence < (DOUBTFUL_FIGURE if may_be_latin else DOUBTFUL_WORD)


def _runs(words: list[Word]) -> list[list[Word]]:
    """Each word by itself, but doubtful figures together: a number may have been read in pieces."""
    runs: list[list[Word]] = []
    for (_, together), group in groupby(words, lambda word: (word.line, _is_figure(word) and _is_doubtful(word))):
        run = list(group)
        runs += [run] if together else [[word] for word in run]
    return runs


def _neighbours(runs: list[list[Word]], index: int) -> list[Word | None]:
    others = [runs[index - 1][-1] if index else None, runs[index + 1][0] if index + 1 < len(runs) else None]
    return [other if other and other.line == runs[index][0].line else None for other in others]


def _spans(runs: list[list[Word]], index: int, height: int) -> list[tuple[int, int]]:
    start, end, (before, after) = runs[index][0].left, max(word.right for word in runs[index]), _neighbours(runs, index)
    left, right = max(start - CONTEXT * height, 0), end + CONTEXT * height
    near_left = max(left, min(start, before.right + SLACK)) if before else left
    near_right = min(right, max(end, after.left - SLACK)) if after else right
    return list(dict.fromkeys([(left, right), (near_left, near_right)]))


def _strip(picture: Picture, run: list[Word], span: tuple[int, int]) -> Picture:
    top, bottom = min(word.top for word in run), max(word.bottom for word in run)
    return picture[max(top - SLACK, 0) : bottom + SLACK, slice(*span)]


def _lies_at(word: Word, runs: list[list[Word]], index: int) -> bool:
    def shared(other: Word) -> int:
        return min(word.right, other.right) - max(word.left, other.left)

    def is_mostly_shared(other: Word) -> bool:
        return 2 * shared(other) > min(other.right - other.left, word.right - word.left)

    on_neighbour = any(other and 2 * shared(other) > other.right - other.left for other in _neighbours(runs, index))
    return any(map(is_mostly_shared, runs[index])) and not on_neighbour


def _text(words: list[Word]) -> str:
    return " ".join(word.text for word in words)


def _may_replace(run: list[Word], english: list[Word]) -> bool:
    least = SURE_FOR_A_FIGURE if _is_figure(run[0]) else SURE_FOR_A_WORD
    if not english or min(word.confidence for word in english) < max(least, min(word.confidence for word in run)):
        return False
    if all(_NUMBER.fullmatch(word.text) for word in english):
        # The two must agree but for the ones, which guards against a piece that was cut off or taken in.
        digits, first_reading = (re.sub("[^0-9]", "", _text(words)) for words in (english, run))
        return len(digits) <= MOST_DIGITS and bool(re.fullmatch(digits.replace("1", "[147]?"), first_reading))
    is_latin = all(_NUMBER.fullmatch(word.text) or _LATIN_WORD.fullmatch(word.text) for word in english)
    return is_latin and bool(_text(run).strip())


def _in_place_of(run: list[Word], english: list[Word]) -> Word:
    text = _text(english)
    # The English model takes a danda for a bar.
    if text.endswith("|") or (run[-1].text.endswith("।") and not text.endswith(("1", "."))):
        text = text.rstrip("|") + "।"
    return run[0]._replace(text=text, confidence=min(word.confidence for word in english))


def _with_skipped_ink(words: list[Word], picture: Picture, height: int) -> list[Word]:
    """Add an empty word wherever something narrow is printed between two words, such as a lone 1."""
    filled = words[:1]
    for before, after in pairwise(words):
        top, bottom = min(before.top, after.top), max(before.bottom, after.bottom)
        left, right = before.right + SLACK, after.left - SLACK
        if before.line == after.line and right - left > height / 2:
            ink = picture[top:bottom, left:right] < INK
            if ink.any(axis=1).sum() > height / 2 and not ink[:, [0, -1]].any():
                filled.append(Word(before.line, left, top, right, bottom, 0, ""))
        filled.append(after)
    return filled
