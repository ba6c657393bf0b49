"""Replace speaker labels and the marks of a new turn with a sentence break."""

import re
from collections import Counter
from typing import NamedTuple

from transforms.text.sentences.marks import BREAK, starts_sentence
from transforms.text.sentences.word_lists import word_set

# A name that could also be a word or an acronym is a speaker's once it has opened this many turns.
NAMED_TURNS = 3
LABEL_CHARACTERS = 48

ROLES = word_set(
    "professor prof instructor lecturer teacher student students audience speaker narrator presenter host moderator "
    "interviewer guest प्रोफेसर प्रोफ़ेसर प्राध्यापक शिक्षक छात्र छात्रा विद्यार्थी दर्शक श्रोता वक्ता "
    "অধ্যাপক প্রফেসর শিক্ষক ছাত্র ছাত্রী শিক্ষার্থী দর্শক শ্রোতা বক্তা "
    "ਵਿਦਿਆਰਥੀ ਪ੍ਰੋਫੈਸਰ વિદ્યાર્થી પ્રોફેસર ଛାତ୍ର மாணவர் மாணவன் மாணவி பேராசிரியர் ஆசிரியர் విద్యార్థి ప్రొఫెసర్ "
    "ವಿದ್ಯಾರ್ಥಿ ಪ್ರೊಫೆಸರ್ വിദ്യാർത്ഥി പ്രൊഫസർ"
)
_HEADINGS = word_set(
    "note example question answer step theorem lemma proof definition rule case hint warning remember important "
    "problem solution exercise input output tip summary first second third finally option part fact claim law error"
)

_COLON = re.compile(r":(?!\S)")
_CAPITALS = re.compile(
    r"(?<![\w'’])(?:(?:DR|MRS?|MS|PROF)\. )?(?:[A-Z][A-Z'’-]++ (?:[A-Z]\. )*){0,3}[A-Z][A-Z'’-]++"
    r"(?: \d\d?)?(?: \([^()]++\))?\Z"
)
_NAME = re.compile(rf"(?:\A|[\n\0{BREAK}]|[.?!।] ) ?((?:Dr\. |Prof\. )?[^\s\0:,.?!।]++(?: [^\s:,.?!।]++){{0,2}}) ?\Z")
_TURN_MARK = re.compile(
    r"[-–—•>](?<!\S.)(?:(?<=>)>++(?! ?\d) ?|(?<!>)-?(?: (?=[^\s\d])|(?=[A-Z][a-z'])|(?<=--)(?=[a-z])))"
)


class _Label(NamedTuple):
    text: str
    start: int
    colon: int
    opens_turn: bool


def without_speakers(text: str) -> str:
    text = _TURN_MARK.sub(_turn, text)
    labels = [label for colon in _COLON.finditer(text) if (label := _label_before(text, colon.start()))]
    turns = Counter(label.text for label in labels)
    speakers = {label.text for label in labels if _is_speaker(label, turns[label.text], text)}
    kept, position = [], 0
    for label in labels:
        if label.text in speakers:
            kept.append(text[position : label.start] + "\n" * label.text.count("\n"))
            position = label.colon + 1
    return BREAK.join([*kept, text[position:]])


def _turn(mark: re.Match[str]) -> str:
    """A dash or `>>` marks a new speaker where it cannot be a minus or a shift."""
    text, start, end = mark.string, mark.start(), mark.end()
    opens_cue = text[start - 1 : start] == "\n" and (mark[0][0] == ">" or text[end : end + 2].istitle())
    return BREAK if opens_cue or starts_sentence(text, start) else mark[0]


def _label_before(text: str, colon: int) -> _Label | None:
    earliest = max(0, colon - LABEL_CHARACTERS)
    if capitals := _CAPITALS.search(text, earliest, colon):
        start = capitals.start()
        cut_short = text[max(0, start - 3) : start].rstrip(" ").endswith(("\n", "-"))
        return _Label(capitals[0], start, colon, cut_short or starts_sentence(text, start))
    name = _NAME.search(text, earliest, colon)
    return _Label(name[1], name.start(1), colon, starts_sentence(text, name.start(1))) if name else None


def _is_speaker(label: _Label, turns: int, text: str) -> bool:
    words = label.text.lower().replace(".", " ").split()
    if words[0] in ROLES or label.text.startswith("Dr. "):
        caseless = label.text.lower() == label.text.upper()
        return label.text.isupper() or label.text.istitle() or (caseless and label.opens_turn and len(words) <= 2)
    if not label.opens_turn or words[0] in _HEADINGS or words[-1] in _HEADINGS or len(label.text) <= 2:
        return False
    if label.text.isupper() and turns < NAMED_TURNS:
        # "DNA: the molecule of life" explains an acronym.
        explained = text[label.colon + 1 : label.colon + 4].lstrip()[:1].islower()
        return len(words) > 1 or (not explained and (turns > 1 or len(label.text) > 3))
    return turns >= NAMED_TURNS and (label.text.isupper() or label.text.istitle())
