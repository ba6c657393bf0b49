"""Translate subtitles by the sentence, and spread each translation over the cues that its source filled."""

import html
import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, islice, pairwise

import polars as pl
import regex

from schemas.languages import ALL_SENTENCE_MARKS
from transforms.read.captions import spoken_pieces
from transforms.read.reader import Cue
from transforms.text.normalise import normalise
from transforms.text.segment import join_text
from transforms.text.sentences import sentence_starts

# The usual limit of broadcasters' style guides. A vowel sign takes no column of its own.
LINE_COLUMNS = 42
# Captions without punctuation are divided at pauses, and at the latest here, so that no word drifts far from its time.
PAUSE_SECONDS = 3.0
LONGEST_SENTENCE = 400
# A cue may end this many characters off its share, to end at a comma.
PUNCTUATION_PULL = 8
# Rolling captions shrink to half or less once each line is said once.
ROLLING_SHRINKAGE = 0.8

# What `write_cues` can write.
WRITTEN_FORMATS = ("srt", "vtt", "webvtt", "sbv")

_WIDE = r"\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff01-\uff60"
# A word and the space after it. Chinese and Japanese may break after any character, but not before a mark.
_WORD = regex.compile(rf"(?:[{_WIDE}]\p{{Po}}*|[^\s{_WIDE}]+)[、。，！？」）]*\s*")
_WIDE_CHARACTER = regex.compile(rf"[{_WIDE}\p{{Hangul}}]")
_PAUSE_MARKS = tuple(",;:،，、" + ALL_SENTENCE_MARKS)
_COLUMN = regex.compile(r"[^\p{Mn}\p{Cf}]")


class Transcript:
    """The text of a subtitle file, as sentences that remember their cues."""

    def __init__(self, cues: Sequence[Cue], language: str) -> None:
        self._cues = _plain(cues)
        text = join_text((cue.text for cue in self._cues), language)
        self._offsets, end = [], 0
        for cue in self._cues:
            self._offsets.append(text.index(cue.text, end))
            end = self._offsets[-1] + len(cue.text)
        self._offsets.append(end + 1)
        starts = sorted(set(sentence_starts(text, language)))
        cuts = sorted({*starts, *self._forced_cuts(starts), self._offsets[-1]})
        self._spans = [(start, end) for start, end in pairwise(cuts) if text[start:end].strip()]
        self.sentences = [text[start:end].strip() for start, end in self._spans]

    @property
    def lines(self) -> list[list[str]]:
        """Each sentence as a line of its own."""
        return [[sentence] for sentence in self.sentences]

    def translated(self, translations: Sequence[str], language: str) -> list[Cue]:
        """Return the same cues, with the same times, holding the translations."""
        texts: list[list[str]] = [[] for _ in self._cues]
        for (start, end), translation in zip(self._spans, translations, strict=True):
            first, last = bisect_right(self._offsets, start) - 1, bisect_left(self._offsets, end)
            shares = [(offset - start) / (end - start) for offset in self._offsets[first + 1 : last]]
            shown = translation
            for place, piece in enumerate(_divide(_WORD.findall(translation), shares, PUNCTUATION_PULL), first):
                # With fewer words than cues, the last words stay on the screen.
                shown = piece or shown
                texts[place].append(shown)
        return [
            cue._replace(text=_wrap(join_text(text, language))) for cue, text in zip(self._cues, texts, strict=True)
        ]

    def _forced_cuts(self, starts: list[int]) -> list[int]:
        cuts = [0]
        for (before, cue), offset in zip(pairwise(self._cues), self._offsets[1:], strict=False):
            start = max(cuts[-1], starts[bisect_right(starts, offset) - 1])
            if cue.start - before.end >= PAUSE_SECONDS or offset - start >= LONGEST_SENTENCE:
                cuts.append(offset)
        return cuts


def _plain(cues: Sequence[Cue]) -> list[Cue]:
    """One line of text without markup in each cue. Rolling captions, which show each line twice, give it once."""
    lines = iter(normalise(pl.Series([line for cue in cues for line in cue.text.split("\n")], dtype=pl.String)))
    shown = [cue._replace(text="\n".join(filter(None, islice(lines, cue.text.count("\n") + 1)))) for cue in cues]
    shown = [cue for cue in shown if cue.text]
    spoken = spoken_pieces(shown)
    if sum(len(cue.text) for cue in spoken) < ROLLING_SHRINKAGE * sum(len(cue.text) for cue in shown):
        return spoken
    return [cue._replace(text=cue.text.replace("\n", " ")) for cue in shown]


def write_cues(cues: Sequence[Cue], suffix: str) -> str:
    """WebVTT or SBV if the suffix says so, and otherwise SRT."""
    if suffix in ("vtt", "webvtt"):
        blocks = [f"{_clock(c.start)} --> {_clock(c.end)}\n{html.escape(c.text, quote=False)}\n" for c in cues]
        return "\n".join(["WEBVTT\n", *blocks])
    if suffix == "sbv":
        return "\n".join(f"{_clock(cue.start, 1)},{_clock(cue.end, 1)}\n{cue.text}\n" for cue in cues)
    times = (f"{_clock(cue.start)} --> {_clock(cue.end)}".replace(".", ",") for cue in cues)
    return "\n".join(f"{n}\n{time}\n{cue.text}\n" for n, (time, cue) in enumerate(zip(times, cues, strict=True), 1))


def _clock(seconds: float, hour_digits: int = 2) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:0{hour_digits}}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def _divide(words: list[str], shares: Sequence[float], pull: int) -> list[str]:
    """Cut near each share of the length, leaving each piece a word while they last."""
    ends = [0, *accumulate(map(_columns, words))]
    cuts = [0]
    for done, share in enumerate(shares):
        lowest = min(cuts[-1] + 1, len(words))
        highest = max(lowest, len(words) - (len(shares) - done))
        goal = share * (ends[-1] + 1)
        near = bisect_left(ends, goal)
        places = {min(max(place, lowest), highest) for place in range(near - 3, near + 3)}
        misses = (
            (abs(ends[place] - goal) - pull * (place > 0 and words[place - 1].rstrip().endswith(_PAUSE_MARKS)), place)
            for place in places
        )
        cuts.append(min(misses)[1])
    return ["".join(words[start:end]).strip() for start, end in pairwise([*cuts, len(words)])]


def _wrap(text: str) -> str:
    """Lines of like length, as few as fit."""
    words = _WORD.findall(text)
    fewest = math.ceil(_columns(text) / LINE_COLUMNS)
    for count in range(fewest, fewest + 3):
        lines = list(filter(None, _divide(words, [line / count for line in range(1, count)], pull=0)))
        if all(_columns(line) <= LINE_COLUMNS or _WORD.fullmatch(line) for line in lines):
            break
    return "\n".join(lines)


def _columns(text: str) -> int:
    return len(_COLUMN.findall(text)) + len(_WIDE_CHARACTER.findall(text))
