"""What each character is, as tables that compiled code can index. They are derived from the language table."""

import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from schemas.languages import LANGUAGES, LATIN

# Kinds. Those from LETTER up belong to words.
SPACE, PUNCTUATION, OPERATOR, SYMBOL, BROKEN, JOINER, DIGIT, LETTER, MARK, VOWEL_SIGN, LEFT_VOWEL_SIGN = range(11)
# Scripts. Greek counts as none, because it is maths in every language.
NO_SCRIPT, NUMBER, OTHER_SCRIPT = range(3)
SCRIPT_IDS = {
    script: number
    for number, script in enumerate(dict.fromkeys([LATIN, *(row.script for row in LANGUAGES.values())]), 3)
}
LATIN_ID = SCRIPT_IDS[LATIN]
# Above this lie East Asian scripts, private use and emoji, which need no table.
TABLE_SIZE = 0x3000
KIND, FOLDED, SCRIPT, SOUND = range(4)

# Consonants that transliteration confuses share a class. The Indic blocks of Unicode have one layout, so the
# Devanagari letters stand for those of every Indic script.
_SOUNDS = ("ckqgxकखगघ", "tdटठडढतथदध", "pfपफ", "bvwबभव", "mम", "nणनऩञं", "rरऱृऋ", "lलळऴ", "szjचछजझशषस")
_INDIC = range(0x900, 0xD80)
_GREEK = range(0x370, 0x400)


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character.isspace():
        return SPACE
    if character in "\u200c\u200d":
        return JOINER
    if character in "-−–:":
        return OPERATOR
    if category == "Cn":
        return BROKEN
    if category == "Nd":
        return DIGIT
    if category[0] == "L":
        return LETTER
    if category[0] == "M":
        if any(character in script.left_vowel_signs for script in SCRIPT_IDS):
            return LEFT_VOWEL_SIGN
        return VOWEL_SIGN if any(part in unicodedata.name(character) for part in ("VOWEL SIGN", "VIRAMA")) else MARK
    # `|` and the Bengali currency mark are typed for a danda.
    return SYMBOL if character in "*/%" or (category[0] in "SN" and character not in "|৷`´") else PUNCTUATION


@cache
def character_table() -> NDArray[np.uint16]:
    """A row for each code point: its kind, the character it folds to, its script and its sound."""
    table = np.zeros((TABLE_SIZE, 4), np.uint16)
    characters = [chr(point) for point in range(TABLE_SIZE)]
    table[:, KIND] = [_kind(character) for character in characters]
    table[:, FOLDED] = [ord(str(unicodedata.decimal(character, character.casefold()))[0]) for character in characters]
    table[[ord("−"), ord("–")], FOLDED] = ord("-")
    table[:, SCRIPT] = OTHER_SCRIPT
    table[_GREEK, SCRIPT] = NO_SCRIPT
    for script, number in SCRIPT_IDS.items():
        for block in script.letters:
            table[block, SCRIPT] = number
    table[table[:, KIND] == DIGIT, SCRIPT] = NUMBER
    for sound, letters in enumerate(_SOUNDS, 1):
        for point in map(ord, letters + letters.upper()):
            table[_INDIC[point % 0x80 :: 0x80] if point in _INDIC else point, SOUND] = sound
    return table
