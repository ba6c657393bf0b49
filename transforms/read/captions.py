"""Turn what was shown on screen into what was said when: each word once, as exactly timed as the cues allow."""

import re
from itertools import pairwise

from transforms.read.reader import Cue

# In rolling captions nearly every cue repeats the one before it; in speech hardly any does.
ROLLING_SHARE = 0.3
# No caption shows more lines than this at once.
ROLLING_LINES = 6
# Word timings give only starts. What lies beyond a slowly spoken word is silence.
WORD_SECONDS = 0.25
CHARACTER_SECONDS = 0.07

_CLASS_TAG = re.compile(r"</?c(?:\.[\w.-]{0,80})?>")
_TIME_TAG = re.compile(r"<((?:\d{1,4}:)?\d{1,6}:\d\d\.\d{1,3})>")


def spoken_pieces(cues: list[Cue]) -> list[Cue]:
    """Return one-line pieces that do not overlap in time: single words where the track times them."""
    if not cues:
        return []
    timed_words = any("<" in cue.text and _TIME_TAG.search(cue.text) for cue in cues)
    if timed_words:
        cues = [Cue(start, end, _CLASS_TAG.sub("", text).strip()) for start, end, text in cues]
    shown = [_TIME_TAG.sub("", cue.text) for cue in cues] if timed_words else [cue.text for cue in cues]
    if _is_rolling(shown):
        cues = _unrolled(cues, shown)
    pieces = []
    for cue, following in zip(cues, [*cues[1:], None], strict=False):
        start, end, text = cue
        if cue == following:
            continue
        if following and (start < following.start < end or end <= start):
            end = following.start
        piece = Cue(start, max(start, end), text.replace("\n", " "))
        pieces += _words(piece) if timed_words else [piece]
    return pieces


def _is_rolling(shown: list[str]) -> bool:
    repeats = [old != new for old, new in pairwise(shown) if new.startswith(old.rpartition("\n")[2].strip())]
    if len(repeats) < ROLLING_SHARE * len(shown):
        # With three lines on screen, the last line moves to the middle.
        repeats = [True for old, new in pairwise(shown) if "\n" in new and new.partition("\n")[0] + "\n" in old]
    return any(repeats) and len(repeats) >= ROLLING_SHARE * len(shown)


def _unrolled(cues: list[Cue], shown: list[str]) -> list[Cue]:
    """Keep of each cue what the one before it did not show."""
    fresh = []
    old: list[str] = []
    for cue, text in zip(cues, shown, strict=True):
        new = [" ".join(line.split()) for line in text.split("\n") if line.strip()]
        lines = [line for line in cue.text.split("\n") if _TIME_TAG.sub("", line).strip()]
        for count in range(min(len(old), len(new), ROLLING_LINES), 0, -1):
            # The last line may have grown by some words.
            if old[-count:-1] == new[: count - 1] and f"{new[count - 1]} ".startswith(f"{old[-1]} "):
                grown = new[count - 1].removeprefix(old[-1])
                if not grown or not _TIME_TAG.search(lines[count - 1]):
                    lines = [grown, *lines[count:]]
                break
        old = new
        if words := " ".join(lines).strip():
            fresh.append(Cue(cue.start, cue.end, words))
    return fresh


def _words(cue: Cue) -> list[Cue]:
    first, *rest = _TIME_TAG.split(cue.text)
    if not rest:
        return [cue]
    starts, words = [cue.start], [first]
    for stamp, word in zip(rest[::2], rest[1::2], strict=True):
        if word[:1].isspace() or not words[-1][-1:].strip():
            seconds = sum(float(part) * 60**power for power, part in enumerate(reversed(stamp.split(":"))))
            starts.append(max(seconds, starts[-1]))
            words.append("")
        words[-1] += word
    ends = [*starts[1:], max(cue.end, starts[-1])]
    return [
        Cue(start, min(end, start + WORD_SECONDS + CHARACTER_SECONDS * len(word)), word.strip())
        for start, end, word in zip(starts, ends, words, strict=True)
    ]
