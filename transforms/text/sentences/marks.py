"""The marks that may end a sentence, and the bars and letters that are typed for a danda."""

import re
import unicodedata
from collections import Counter
from functools import cache

from schemas.languages import ALL_SENTENCE_MARKS, Language, Script

# Ends a sentence whatever stands around it: a new paragraph or a new speaker. It counts as white space.
BREAK = "\u2029"
# Characters looked at on each side of a mark, which keeps the work linear.
CONTEXT = 40

OPENING = "\"'“‘„«([¿¡「『（"
CLOSING = "\"'”’)]»」』）》】"
BARS = "|│ǀ"
DANDA_LETTERS = "Il"
# These also end abbreviations.
FULL_STOPS = ".۔"
# These have other uses too, or may stand inside a sentence. The other marks, such as the danda, are sure.
UNSURE_MARKS = FULL_STOPS + "?!؟;:…" + BARS + DANDA_LETTERS

# Of the lone letters in a text. If fewer follow a last word, they are a variable, which may follow any word.
DANDA_LETTER_SHARE = 0.5

_OPEN_BRACKET = re.compile(r"[({⟨][^)}⟩]*\Z")


@cache
def letters_of(script: Script) -> str:
    """Its letters and vowel signs, for use inside a character class."""
    characters = (chr(point) for block in script.letters for point in block)
    return "".join(character for character in characters if unicodedata.category(character)[0] in "LM")


def possible_ends(text: str, language: Language) -> list[re.Match[str]]:
    """Each run of marks, with the closing quotes and the white space after it."""
    return list(_mark_pattern(language.sentence_marks, language.script).finditer(text))


@cache
def _mark_pattern(marks: str, script: Script) -> re.Pattern[str]:
    has_danda = "|" in marks
    marks = re.escape(marks + "…" + BARS * has_danda)
    first = f"[{marks}{BREAK}]"
    if has_danda:
        first = rf"[{marks}{BREAK}{DANDA_LETTERS}](?:(?<![{DANDA_LETTERS}])|{_after_word(script)})"
    # German closes a quotation with the signs that open one in English, and French leaves a space before its own.
    closing = rf"(?:[{re.escape(CLOSING)}]|(?:[“‘«]| »)(?!\S))*+"
    # Stray stops go with the sentence before them.
    return re.compile(rf"({first}[{marks}]*+(?: [.।۔](?!\S))*+)({closing})(\s*+)")


def _after_word(script: Script) -> str:
    """Holds after a lone letter that follows a word of this script."""
    letters = letters_of(script)
    return rf"(?:(?<=[{letters}].)|(?<=[{letters}] .))(?![^\s\"”]| [.।۔])"


def letters_typed_for_danda(text: str, language: Language) -> set[int]:
    """Where I or l is a danda: all over a text that has no other mark, or where it plainly follows a last word."""
    places = [found.start() for found in re.finditer(f"[{DANDA_LETTERS}]{_after_word(language.script)}", text)]
    dandas = "".join(mark for mark in language.sentence_marks if mark not in UNSURE_MARKS)
    marked = [found.start() for found in re.finditer(f"[{dandas}]", text)]
    if not marked and len(places) > max(1, text.count(".") + text.count("|")):
        return set(places)
    before_dandas = Counter(_word_before(text, place) for place in marked)
    last_words = {word for word, count in before_dandas.items() if count > 1} | language.speech.likely_last
    apart = {place for place in places if text[place - 1] == " "}
    closing = {place for place in apart if _word_before(text, place) in last_words}
    return set(places) - apart | (closing if len(closing) >= DANDA_LETTER_SHARE * len(apart) else set())


def _word_before(text: str, place: int) -> str:
    return "".join(text[max(0, place - CONTEXT) : place].split()[-1:])


def is_typed_danda(match: re.Match[str], before: str, letters: str) -> bool:
    """Tell a bar that stands for a danda from those in `|x|`, `P(A|B)` and `a | b`."""
    ahead = match.string[match.end() : match.end() + CONTEXT]
    _, closing, space = match.groups()
    if _OPEN_BRACKET.search(before) and not closing:
        return False
    last = before.rstrip().rstrip(CLOSING)[-1:]
    if not last or last not in letters:
        formula = re.split(f"[{letters}]", before)[-1]
        return "|" not in formula and bool(space) and ahead[0] in letters
    if ahead[0] in letters:
        return bool(space) or not re.match(r"[^\s|]+\|\s", ahead) or not before.endswith(" ")
    return bool(space) and not re.match(rf"[^|{letters}]+(?<! )\||[^|{letters}]{{1,8}} \|", ahead)


def starts_sentence(text: str, offset: int) -> bool:
    """A quick guess, for edits that are made before the text is cut."""
    before = text[max(0, offset - CONTEXT) : offset].rstrip(" \n\0\"'”’")
    return not before or before[-1] in ALL_SENTENCE_MARKS + "…" + BREAK
