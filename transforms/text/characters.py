"""What each character is, as a table that compiled code can index. It is the same whatever a run's languages are.

Unicode is large and a run meets little of it, so the table is filled a page at a time.
"""

import unicodedata
from functools import cache

import numpy as np
import regex
from anyascii import anyascii
from numpy.typing import NDArray

from schemas.languages.scripts import INDIC_SCRIPTS, UNSPACED_SCRIPTS, Script

# Kinds. Those from DIGIT up belong to words.
UNKNOWN, JOINER, SPACE, PUNCTUATION, OPERATOR, SYMBOL, BROKEN = range(7)
DIGIT, LETTER, MARK, VOWEL_SIGN, LEFT_VOWEL_SIGN = range(7, 12)
# The table's columns.
KIND, FOLDED, SCRIPT, SOUND = range(4)
PAGE_SIZE = 128

NO_SCRIPT, NUMBER, OTHER_SCRIPT = range(3)
# The scripts in everyday use, and India's regional ones. The last are cut into words before they are scanned.
_SCRIPTS = (
    "Latn", *INDIC_SCRIPTS, "Arab", "Olck", "Mtei", "Grek", "Cyrl", "Hebr", "Armn", "Geor", "Ethi", "Thaa", "Syrc",
    "Tibt", "Mong", "Tfng", "Cans", "Cher", "Nkoo", "Adlm", "Limb", "Lepc", "Cakm", "Newa", "Tirh", "Sylo", "Saur",
    "Wara", "Hang", *UNSPACED_SCRIPTS,
)  # fmt: skip
SCRIPT_NUMBERS = {code: number for number, code in enumerate(_SCRIPTS, OTHER_SCRIPT + 1)}
LATIN_ID, GREEK_ID, HANGUL_ID = (SCRIPT_NUMBERS[code] for code in ("Latn", "Grek", "Hang"))

# Consonants that transliteration confuses share a class. The Indic blocks of Unicode have one layout, so the
# Devanagari letters stand for those of every Indic script.
_SOUNDS = ("ckqgxकखगघ", "tdटठडढतथदध", "pfपफ", "bvwबभव", "mम", "nणनऩञं", "rरऱृऋ", "lलळऴ", "szjचछजझशषस")
_SOUND_OF = {letter: sound for sound, letters in enumerate(_SOUNDS, 1) for letter in letters}
_SHARED_LAYOUT = range(0x900, 0xD80)
# Letters outside that layout, or whose usual romanisation misleads, and a letter that sounds like each.
_SOUNDS_LIKE = dict(zip("ৰৱੰੜୱൺൻർൽൾൿංذضظثᱶᱝꯪو", "rbnrbnnrllknssssbnn-", strict=True))
# Keyboards for Arabic and for Urdu or Persian give different code points for what a reader takes as one letter.
_SAME_LETTER = dict(zip("−–يىك", "--ییک", strict=True))
_LIGATURES = range(0xFB00, 0xFB07)
_FULL_WIDTH = range(0xFF01, 0xFF5F)
_PLANE_SIZE = 0x10000


def script_numbers(script: Script) -> list[int]:
    """What `Words.scripts` holds for a word in this script."""
    return [SCRIPT_NUMBERS.get(code, OTHER_SCRIPT) for code in script.unicode_scripts]


@cache
def character_table() -> NDArray[np.uint32]:
    """A row for each code point, of kind `UNKNOWN` until `describe_characters` has seen its page."""
    return np.zeros((0x110000, 4), np.uint32)


def describe_characters(text: str) -> None:
    """Fill in each character's kind, the character that it folds to, its script and its sound."""
    table = character_table()
    for first in {ord(character) // PAGE_SIZE * PAGE_SIZE for character in set(text)}:
        page = table[first : first + PAGE_SIZE]
        if not page[:, KIND].all():
            rows = np.array([_describe(chr(point)) for point in range(first, first + PAGE_SIZE)])
            # The kind comes last, since another thread may be reading.
            page[:, FOLDED:] = rows[:, FOLDED:]
            page[:, KIND] = rows[:, KIND]


def _describe(character: str) -> tuple[int, int, int, int]:
    if ord(character) in _FULL_WIDTH:
        character = unicodedata.normalize("NFKC", character)
    kind, script = _kind(character), _script(character)
    if ord(character) >= _PLANE_SIZE and (kind < DIGIT or script == NO_SCRIPT):
        return SYMBOL, _symbol_value(character), NO_SCRIPT, 0
    if ord(character) in _LIGATURES:
        return kind, ord(character), OTHER_SCRIPT, 0
    folded = _SAME_LETTER.get(character) or str(unicodedata.decimal(character, character.casefold()))[0]
    return kind, ord(folded), NUMBER if kind == DIGIT else script, _sound(folded) if kind >= LETTER else 0


def _symbol_value(character: str) -> int:
    """What an emoji or a mathematical letter adds to a key. Splits depend on keys, so this must not change."""
    _, second, third, fourth = character.encode()
    return _PLANE_SIZE + (second << 12 | third << 6) + fourth


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character.isspace():
        return SPACE
    # The third only stretches an Arabic word.
    if character in "\u200c\u200d\u0640":
        return JOINER
    if character in "-−–:":
        return OPERATOR
    if category in ("Cn", "Co", "Cs") or character == "\ufffd":
        return BROKEN
    if category == "Nd":
        return DIGIT
    # Sindhi writes "and" and "in" with signs of their own, and Chinese its zero.
    if category[0] == "L" or character in "۽۾〇":
        return LETTER
    if category[0] == "M":
        return _kind_of_mark(character)
    # `|` and the Bengali currency mark are typed for a danda.
    return SYMBOL if character in "*/%" or (category[0] in "SN" and character not in "|৷`´") else PUNCTUATION


def _kind_of_mark(character: str) -> int:
    name = unicodedata.name(character)
    if name.startswith("VARIATION SELECTOR"):
        return SYMBOL
    if not any(part in name for part in ("VOWEL SIGN", "VIRAMA", "AL-LAKUNA")):
        return MARK
    # Burmese and Khmer stack several signs on a consonant, in an order that typists vary.
    left = ord(character) < 0xE00 and regex.match(r"\p{Indic_Positional_Category=Left}", character)
    return LEFT_VOWEL_SIGN if left else VOWEL_SIGN


def _script(character: str) -> int:
    if ord(character) < 0x250:
        return LATIN_ID
    # The mark that lengthens a vowel belongs to neither Japanese syllabary alone.
    found = _script_pattern().match(character.replace("ー", "ア"))
    return SCRIPT_NUMBERS.get(found.lastgroup, NO_SCRIPT) if found else OTHER_SCRIPT


@cache
def _script_pattern() -> regex.Pattern[str]:
    return regex.compile("|".join(rf"(?P<{code}>\p{{sc={code}}})" for code in (*_SCRIPTS, "Common")))


def _sound(letter: str) -> int:
    letter = _SOUNDS_LIKE.get(letter, letter)
    if ord(letter) in _SHARED_LAYOUT:
        return _SOUND_OF.get(chr(_SHARED_LAYOUT.start + ord(letter) % PAGE_SIZE), 0)
    if letter.isascii():
        return _SOUND_OF.get(letter, 0)
    romanised = anyascii(letter).lower()
    if romanised.startswith(("ch", "ts", "dz")) or (
        romanised[:1] in "cqx" and _script(letter) == SCRIPT_NUMBERS["Hani"]
    ):
        return _SOUND_OF["s"]
    return next((_SOUND_OF[part] for part in romanised if part in _SOUND_OF), 0)
