"""The credits that open or close a track, which name who transcribed or translated it."""

import re

from transforms.read.reader import Cue

# So many cues or lines at each end of a track are searched.
EDGE = 4
# A name, or several.
NAME_WORDS = 12

_ROLES = (
    "translators?|translation|reviewers?|review|transcribers?|transcription|proofreaders?|revisor|subtitles?|captions?|"
    "अनुवादक|अनुवाद|समीक्षक|समीक्षा|प्रतिलेखक|उपशीर्षक|অনুবাদক|অনুবাদ|পর্যালোচক|পর্যালোচনা|সাবটাইটেল|"
    "மொழிபெயர்ப்பாளர்|மொழிபெயர்ப்பு|மதிப்பாய்வாளர்|అనువాదకుడు|అనువాదం|సమీక్షకుడు|"
    "traducteur|relecteur|traductor|tradutor|übersetzung|lektorat|переводчик|редактор|المترجم|المدقّق|翻译人员|校对人员|翻訳|校正"
)
_MADE = (
    r"subtitle[sd]|subtitling|subs|caption(?:s|ed|ing)|transcri(?:pt|ption|bed)|translat(?:ion|ed)|review(?:ed)?|"
    r"sync(?:ed|hronized)?|correct(?:ed|ions)|edited|proofread|closed|english|hindi|bengali|provided|created|made"
)
_LABEL = re.compile(
    rf"(?<!\S)[\[(-]?(?:(?:{_ROLES}) ?[:：]|(?:(?:{_MADE})(?:,| and| &)? ){{1,4}}by\b:?)",
    re.IGNORECASE,
)
_TAG = re.compile(r"<[^<>]{1,80}>|\{\\[^{}]{1,80}\}")
_NAME_PARTS = frozenset({"the", "and", "for", "of", "de", "van", "von", "der", "da", "al", "community", "team"})
_HANDLE = re.compile(r".*(?:[\d@_]|\.\w).*")
_SENTENCE_END = ("?", "!", "।", ":")


def without_credits(cues: list[Cue]) -> list[Cue]:
    kept = list(cues)
    for index in _edges(len(cues)):
        start, end, text = cues[index]
        lines = text.split("\n")
        # A long name may wrap.
        wrapped = len(lines) > 1 and is_credit(" ".join(lines)) and _TAG.sub("", " ".join(lines[1:])).istitle()
        kept[index] = Cue(start, end, "" if wrapped else "\n".join(line for line in lines if not is_credit(line)))
    return [cue for cue in kept if cue.text]


def without_credit_lines(lines: list[str]) -> list[str]:
    filled = [index for index, line in enumerate(lines) if line]
    dropped = {filled[place] for place in _edges(len(filled)) if is_credit(lines[filled[place]])}
    return ["" if index in dropped else line for index, line in enumerate(lines)]


def _edges(count: int) -> set[int]:
    return {*range(count)[:EDGE], *range(count)[-EDGE:]}


def is_credit(line: str) -> bool:
    """Labels and names alone. "Reviewer: I doubt it." and "Translated by two units" are speech."""
    if len(line) > 400:
        return False
    before, *names = _LABEL.split(_TAG.sub("", line).strip())
    return bool(names) and not before and not line.lstrip()[0].islower() and all(map(_is_names, names))


def _is_names(text: str) -> bool:
    words = text.strip(" .)]").split()
    if len(words) > NAME_WORDS or text.rstrip().endswith(_SENTENCE_END):
        return False
    small = [word for word in words if word[0].islower() and word not in _NAME_PARTS and not _HANDLE.fullmatch(word)]
    # Volunteers often go by a user name, or type their own in small letters.
    is_phrase = len(words) > 2 or text.rstrip().endswith(".")
    return not (small and is_phrase) and not text.strip()[:1].isdigit()
