"""Read the picture of a page as lines of text."""

import re
from itertools import groupby
from typing import NamedTuple

from transforms.read.pdf.latin_words import FIGURE, with_latin_words
from transforms.read.pdf.skipped_lines import with_skipped_lines
from transforms.read.pdf.strips import recognise_each
from transforms.read.pdf.tesseract import ANY_LAYOUT, ENGLISH, MARGIN, Picture, Word, installed_models, recognise
from transforms.read.prose import HOLE

# Confidences run from 0 to 100. A page in its model's script averages about 90, and in another about 40.
SURE_PAGE, LEGIBLE_PAGE = 75, 60
SURE_ENGLISH_LINE = 85
# Below these a word is a gap: one with digits or symbols, and any other.
LEGIBLE_FIGURE, LEGIBLE_WORD = 50, 5
# Lines below this are what Tesseract makes of drawings and formulas.
LEGIBLE_LINE, FEWEST_LINE_WORDS = 45, 4

# What the models write for a letter or a mark, and no language does.
_MISREADINGS = ((re.compile("আ্য"), "অ্য"), (re.compile("(?<!र)्[\u200c\u200d]्?"), "्"))


class RecognisedPage(NamedTuple):
    lines: list[str]
    model: str
    confidence: float


def read_picture(picture: Picture, models: list[str], cache: str | None) -> RecognisedPage:
    """Try each model until one is sure. A page that none can read has no lines."""
    tried = []
    for model in models:
        words = with_skipped_lines(recognise(picture, model, ANY_LAYOUT, cache), picture, model, cache)
        if model != ENGLISH and ENGLISH in installed_models():
            words = _with_english_lines(words, picture, cache)
            if sum(word.confidence >= SURE_PAGE for word in words) > len(words) / 3:
                words = with_latin_words(words, picture, cache)
        tried.append(RecognisedPage(_lines(words), model, _confidence(words)))
        if not words or (tried[-1].confidence >= SURE_PAGE and not _lacks_lines(tried[-1])):
            break
    best = max(tried, key=lambda page: page.confidence)
    return best if best.confidence >= LEGIBLE_PAGE else best._replace(lines=[])


def _with_english_lines(words: list[Word], picture: Picture, cache: str | None) -> list[Word]:
    """A bilingual page has whole lines that only the English model can read."""
    lines = [list(line) for _, line in groupby(words, lambda word: word.line)]
    doubtful = [line for line in lines if _confidence(line) < SURE_PAGE and len(line) > 1]
    edges = [(min(word.top for word in line), max(word.bottom for word in line)) for line in doubtful]
    lefts = [max(line[0].left - MARGIN, 0) for line in doubtful]
    strips = [
        picture[top:bottom, left : max(word.right for word in line) + MARGIN]
        for line, left, (top, bottom) in zip(doubtful, lefts, edges, strict=True)
    ]
    for line, left, reading in zip(doubtful, lefts, recognise_each(strips, ENGLISH, cache), strict=True):
        if _confidence(reading) >= SURE_ENGLISH_LINE:
            line[:] = [
                line[0]._replace(left=word.left + left, right=word.right + left, confidence=100, text=word.text)
                for word in reading
            ]
    return [word for line in lines for word in line]


def _lacks_lines(page: RecognisedPage) -> bool:
    """The English model is sure of a bilingual page's English, and makes nothing of the rest."""
    return page.model == ENGLISH and 4 * page.lines.count(HOLE) > len(page.lines)


def _confidence(words: list[Word]) -> float:
    return sum(word.confidence for word in words) / max(len(words), 1)


def _lines(words: list[Word]) -> list[str]:
    lines = []
    for _, group in groupby(words, lambda word: word.line):
        line = list(group)
        if _confidence(line) >= LEGIBLE_LINE:
            text = " ".join(word.text if _is_legible(word) else HOLE for word in line)
            for misread, right in _MISREADINGS:
                text = misread.sub(right, text)
            lines.append(text)
        elif len(line) >= FEWEST_LINE_WORDS:
            lines.append(HOLE)
    return lines


def _is_legible(word: Word) -> bool:
    return word.confidence >= (LEGIBLE_FIGURE if FIGURE.search(word.text) else LEGIBLE_WORD)
