"""Remove fillers and stutters from a track, keeping its line breaks.

A repeat goes only if it cannot be grammar or mathematics, so the lists name what may go, not what must stay.
"""

import re
from functools import cache

import numpy as np

from schemas.languages import Language, get_language
from transforms.text.sentences.annotations import gap
from transforms.text.sentences.marks import BREAK, starts_sentence
from transforms.text.sentences.word_lists import word_set

# Not "that", "had", "is", "it", "you", "this", "in" or "a": "what it is is", "plug it in in", "call a a constant".
_STUTTERED = word_set(
    "the an and but i we they he she my our your their if when which because it's that's there's let's i'm i'll we're "
    "we'll we've you're they're"
)
# With a comma between them these may close one clause and open the next.
_STUTTERED_WITHOUT_COMMA = word_set("to of")
_SUBJECTS = word_set("i we you they he she it there let let's i'm it's we're you're that's")
# Not "this" or "that", which a lecturer repeats while pointing: "from this to this to this".
_SMALL_WORDS = word_set(
    "the a an in on of to for with from at by is are was were will would can could should may might we you i me if so "
    "what how when have has be do just not"
)
# After these a clause may end in the words that open the next: "if you can, you can".
_SUBORDINATORS = word_set("if what whatever when whenever where wherever as once how who whoever which than that since")
_MATHS_WORDS = word_set("times plus minus over equals squared comma dot cross")
# A comma beside a filler stays where the sentence would have one anyway.
_COMMA_AFTER = word_set("so well now okay ok yes yeah no right however therefore first second here again example")
_COMMA_BEFORE = word_set("and but so or although though because which while whereas then we you i it they he she there")

# The longest phrase that a speaker restarts word for word.
REPEAT_WORDS = 4
_REPEAT = re.compile(
    rf"\s([a-z']++(?:\s++[a-z']++){{0,{REPEAT_WORDS - 1}}}?)((?:,|--?|\.\.\.)?\s++\1(?![\w'-]))++",
    re.IGNORECASE | re.ASCII,
)
# Letters become small and white space a space; anything else becomes zero.
_LETTERS_ONLY = bytes(code | 32 if chr(code).isalpha() else 32 * chr(code).isspace() for code in range(256))
_CONTEXT = 24
# Looking no further keeps the work linear where a word that may repeat does so endlessly.
_REPEAT_CHARACTERS = 200


def without_fillers(text: str, language: str) -> str:
    """Spaces may be left doubled."""
    # The patterns begin with white space, which is much quicker to find than a word boundary.
    text = " " + text
    facts = get_language(language)
    if facts.speech.fillers:
        text = _without_hesitations(text, facts)
    if never_doubled := "|".join(map(re.escape, facts.speech.never_doubled)):
        text = re.sub(rf" ({never_doubled})(?:,?\s\1(?!\S))++", _said_once, text)
    if language == "en" and (fluent := _without_stutters(text)) != text:
        # One repeat may hide another: "in the in the the".
        text = _without_stutters(fluent)
    return text[1:]


@cache
def _filler_pattern(language: Language) -> re.Pattern[str]:
    spellings = (
        f"[{re.escape(word[0] + word[0].title())}]" + re.escape(word[1:]).replace(r"\+", "+")
        for word in language.speech.fillers
    )
    filler = rf"(?:{'|'.join(spellings)})(?=[\s,?!।…]|\.(?!\w)|--|\Z)(?:,|\.\.\.|…|--)?"
    # Looking ahead passes quickly over most words.
    initials = re.escape("".join(word[0] + word[0].title() for word in language.speech.fillers))
    return re.compile(
        rf"([ \n{BREAK}])(?=[{initials}])({filler}(?:\s++{filler})*+)([.?!।]?)(?=\s*+([a-z]?)(\w{{0,9}}))"
    )


def _word_before(match: re.Match[str]) -> str:
    return "".join(match.string[max(0, match.start() - _CONTEXT) : match.start()].lower().split()[-1:])


def _without_hesitations(text: str, language: Language) -> str:
    """Take out the fillers, and leave the commas, stop and capital that the sentence needs."""
    parts, position = [], 0
    for match in _filler_pattern(language).finditer(text):
        space, fillers, stop, letter, rest = match.groups()
        before = _word_before(match)
        # Micrometres, ampere hours and erbium.
        if (fillers.startswith(("um", "Ah")) and before[-1:].isdigit()) or fillers == "Er":
            continue
        kept, position = text[position : match.start()], match.end()
        if starts_sentence(text, match.start(2)):
            parts += [kept, space, gap(fillers)]
            if letter and fillers[0].isupper() and not _filler_pattern(language).match(text, match.start(4) - 1):
                parts += [text[position : match.start(4)], letter.upper()]
                position = match.end(4)
            continue
        if stop or (fillers.endswith(",") and fillers.isascii() and not _needs_comma(before[:-1], letter + rest)):
            kept = kept.removesuffix(",")
        parts += [kept, stop, space, gap(fillers)]
    return "".join(parts) + text[position:]


def _needs_comma(before: str, after: str) -> bool:
    if before in _COMMA_AFTER or before.endswith("ly") or before[-1:].isdigit():
        return True
    return after.lower() in _COMMA_BEFORE and before not in _SMALL_WORDS


def _without_stutters(text: str) -> str:
    parts, position = [], 0
    for offset in _possible_repeats(text):
        if (
            offset >= position
            and (match := _REPEAT.match(text, offset, offset + _REPEAT_CHARACTERS))
            and _is_stutter(match)
        ):
            parts += [text[position:offset], _said_once(match)]
            position = match.end()
    return "".join(parts) + text[position:]


def _possible_repeats(text: str) -> list[int]:
    """Find the space before each word or phrase whose first letters come again at once. A regex is much slower."""
    letters = np.frombuffer(f"{text}   ".encode("ascii", "replace").translate(_LETTERS_ONLY), np.uint8)
    spaces = np.flatnonzero((letters[:-3] == ord(" ")) & (letters[1:-2] > ord(" ")))
    second = letters[spaces + 2]
    keys = letters[spaces + 1].astype(np.uint16) << 8 | second * (second > ord(" "))
    possible = np.zeros(len(keys), bool)
    possible[:-1] = keys[:-1] == keys[1:]
    for length in range(2, REPEAT_WORDS + 1):
        same = keys[:-length] == keys[length:]
        possible[: -length - 1] |= same[:-1] & same[1:]
    return list(spaces[possible].tolist())


def _said_once(match: re.Match[str]) -> str:
    return match[0][0] + match[1] + gap(match.string[match.end(1) : match.end()])


def _is_stutter(match: re.Match[str]) -> bool:
    first, again = match[1], match[2]
    words = first.lower().split()
    # "and AND" are different words, and a small "i" is a number.
    if not again.endswith(first[1:]) or "i" in (first.split()[0], again.split()[-1]):
        return False
    if words[0] == "a" or any(word in _MATHS_WORDS or (len(word) == 1 and word not in "ai") for word in words):
        return False
    if len(words) == 1:
        broken_off = again[0] == "-" and words[0] in _SMALL_WORDS | _SUBJECTS
        return broken_off or words[0] in _STUTTERED or (words[0] in _STUTTERED_WITHOUT_COMMA and again[0] != ",")
    if len(set(words)) == 1 or (_word_before(match) in _SUBORDINATORS and words[-1] not in ("the", "a", "an", "to")):
        return False
    if words[0] in _SUBJECTS:
        # "When you run it and it runs, it runs fast" repeats a whole clause on purpose.
        return words[-1] in _SMALL_WORDS or again[0].isspace()
    return _SMALL_WORDS.issuperset(words[1:] if words[:2] == ["this", "is"] else words)
