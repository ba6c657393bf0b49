"""Tell the pages whose text layer does not say what the page shows."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING

import polars as pl

from schemas.languages import get_language
from schemas.languages.scripts import INDIC_SCRIPTS, get_script
from transforms.text.words import find_words

if TYPE_CHECKING:
    from transforms.read.pdf.glyphs import WrittenPage

INDIC_WORD = re.compile("[\u0900-\u0dff][\u0900-\u0dff\u200c\u200d]*+")
# Broken and misplaced letters for each Indic word. Typists leave under 0.002, and a wrong character map over 0.04.
MOST_FAULTS = 0.012
MOST_FAULTS_WITHOUT_SPANS = 0.005
# Shaping draws letters out of order, which no map can undo, so shaped text of this many words is wrong without spans,
# however well formed it looks. More are asked for in a file that has spans on other pages.
WORDS_NEEDING_SPANS = {False: 30, True: 150}
# Vowel signs drawn left of their consonant are over 3% of the letters of any script that has them. A map that is
# wrong in the way of Microsoft Word's calls most of them consonants, which leaves few other traces.
FEWEST_LEFT_SIGNS, LETTERS_TO_JUDGE = 0.012, 600
# Of a page's characters.
MOST_UNMAPPED = 0.2
# Of a page's lines, and of a line's words.
LEGACY_LINES, LEGACY_WORDS = 0.25, 0.25
FEWEST_LINE_WORDS = 6

# A formula's symbols are often unmapped too, but stand apart from the words.
_WORDS_AND_NEIGHBOURS = r"\S*[\u0900-\u0dff]\S*"
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1b\x80-\x9f\ue000-\uf8ff\ufffd]")
# A legacy font draws Indic letters for Latin ones, so a word reads like `fo|qr`, `gSA` or `we`¨vjq`.
_LEGACY_WORD = re.compile(r"[a-z][A-Z]|[A-Za-z][\[\]{}|;`~^+=%#<>\\\xa1-\xbf†‡ˆ‰Š‹Œƒ…][A-Za-z]|\A[,;`†‡][A-Za-z]")
_CODE = re.compile(r"\w\(.*\)| [=+] |[{}] *$")


def damaged_pages(pages: Mapping[int, "WrittenPage"]) -> set[int]:
    """A page is judged by itself, and together with the others in its font."""
    by_font = defaultdict(list)
    for number, page in pages.items():
        by_font[page.font, page.has_spans].append(number)
    words_needing_spans = WORDS_NEEDING_SPANS[any(page.has_spans for page in pages.values())]
    damaged = set()
    for (_, has_spans), numbers in by_font.items():
        texts = pl.Series([pages[number].text for number in numbers])
        words = texts.str.extract_all(_WORDS_AND_NEIGHBOURS)
        faults, counts = find_words(words.list.join(" ")).faults, words.list.len().to_numpy()
        most = MOST_FAULTS if has_spans or pages[numbers[0]].invisible else MOST_FAULTS_WITHOUT_SPANS
        # A few faults may be the typist's.
        allowed = 2 if has_spans else 0
        ligatures = {text for number in numbers for text in pages[number].ligatures}
        needs_spans = _has_left_sign(ligatures) or (ligatures and counts.sum() >= words_needing_spans)
        if faults.sum() > most * counts.sum() + allowed or (
            not has_spans and (needs_spans or _lacks_left_signs(texts))
        ):
            damaged.update(numbers)
        else:
            damaged.update(number for number, bad in zip(numbers, faults > 2 * most * counts + 2, strict=True) if bad)
    return damaged


def _has_left_sign(ligatures: set[str]) -> bool:
    """Such a glyph is the sign alone, mapped to the first syllable in which it happened to stand."""
    signs = "".join(get_script(code).left_vowel_signs for code in INDIC_SCRIPTS) if ligatures else ""
    return not set(signs).isdisjoint("".join(ligatures))


def _lacks_left_signs(texts: pl.Series) -> bool:
    for script in map(get_script, INDIC_SCRIPTS):
        letters = int(texts.str.count_matches(f"[{script.pattern}]").sum())
        if letters >= LETTERS_TO_JUDGE and script.left_vowel_signs and script.code in ("Deva", "Beng", "Guru", "Gujr"):
            return bool(texts.str.count_matches(f"[{script.left_vowel_signs}]").sum() < FEWEST_LEFT_SIGNS * letters)
    return False


def is_unmapped(text: str) -> bool:
    """Whether the page's font has no character map at all."""
    return len(_UNMAPPED.findall(text)) > MOST_UNMAPPED * (len(text) - text.count(" ") - text.count("\n"))


def seems_legacy(lines: list[str]) -> bool:
    """Whether Latin letters seem to stand for those of another script, as in Kruti Dev, Bijoy or Bamini."""
    english = frozenset(get_language("en").common_words.split()) | {"of", "to", "is", "in", "for"}

    def is_legacy(line: str) -> bool:
        words = line.split()
        if len(words) < FEWEST_LINE_WORDS or not english.isdisjoint(words) or _CODE.search(line):
            return False
        return sum(bool(_LEGACY_WORD.search(word)) for word in words) >= LEGACY_WORDS * len(words)

    return sum(map(is_legacy, lines)) > LEGACY_LINES * len(lines)
