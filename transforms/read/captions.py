"""Turn what was shown on screen into what was said when: each word once, as exactly timed as the cues allow."""

import re
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from transforms.read.prose import ends_sentence
from transforms.read.reader import Cue
from transforms.read.subtitles.base import clock_seconds

# In rolling captions nearly every cue repeats the one before it; in speech hardly any does.
ROLLING_SHARE = 0.3
# No caption shows more lines than this at once.
ROLLING_LINES = 6
# Word timings give only starts. What lies beyond a slowly spoken word is silence.
WORD_SECONDS = 0.25
CHARACTER_SECONDS = 0.07

_CLASS_TAG = re.compile(r"</?c(?:\.[\w.-]{0,80})?>")
_STYLE = re.compile(r"</?(?:[biu]|font|span|c|em|strong)(?:[ .][^<>]{0,80})?>|\{\\[^{}]{0,80}\}", re.IGNORECASE)
# SubStation's hard space and line break, which converters leave in. Paths and LaTeX's commands match so that they stay.
_ESCAPE = re.compile(r"\b[A-Z]:\\\S++|\\(?:h(?:at|bar|line|space|ref|uge|fill|box|om)|Nu)(?![a-z])|\\([hN])")
# After a comma, as in "1, 2, ...", dots are part of what is said.
_LINK_OUT = re.compile(r"(?<![,+.\s-]) ?(?:\.\.\.?|\. \. \.|…|--)\Z")
_LINK_IN = re.compile(r"(?:\.\.\.?|\. \. \.|…|--) ?(?=[^\s.,-])")
_TIME_TAG = re.compile(r"<((?:\d{1,4}:)?\d{1,6}:\d\d\.\d{1,3})>")


class Pieces(NamedTuple):
    """One-line texts that do not overlap in time."""

    texts: list[str]
    # A row of start and end for each.
    times: NDArray[np.float64]


def spoken_pieces(cues: list[Cue]) -> list[Cue]:
    return _as_cues(spoken_columns(cues))


def spoken_columns(cues: list[Cue]) -> Pieces:
    """A piece is a cue, or a single word where the track times its words."""
    # Most tracks need none of these treatments, which one look at the whole text shows.
    whole = "\n".join([cue.text for cue in cues])
    timed_words = bool(_TIME_TAG.search(whole))
    if "\\" in whole:
        cues = [Cue(start, end, _unescaped(text) if "\\" in text else text) for start, end, text in cues]
    if timed_words:
        cues = [Cue(start, end, _CLASS_TAG.sub("", text).strip()) for start, end, text in cues]
    elif "<" in whole or "{" in whole:
        cues = _without_highlights(cues)
    shown = [_TIME_TAG.sub("", cue.text) for cue in cues] if timed_words else [cue.text for cue in cues]
    if _is_rolling(shown):
        cues = _unrolled(cues, shown)
    pieces = _in_turn(cues)
    if not timed_words:
        return pieces
    return _as_columns([word for piece in _as_cues(pieces) for word in _words(piece)])


def _as_cues(pieces: Pieces) -> list[Cue]:
    return [Cue(start, end, text) for (start, end), text in zip(pieces.times.tolist(), pieces.texts, strict=True)]


def _as_columns(cues: list[Cue]) -> Pieces:
    times = np.array([[cue.start for cue in cues], [cue.end for cue in cues]], np.float64).T
    return Pieces([cue.text.replace("\n", " ") for cue in cues], times)


def _in_turn(cues: list[Cue]) -> Pieces:
    """A cue that is written twice counts once. One that overlaps the next, or has no length, lasts until the next."""
    texts, times = _as_columns([cue for cue, _ in groupby(cues)])
    starts, ends, following = times[:-1, 0], times[:-1, 1], times[1:, 0]
    times[:-1, 1] = np.where(((starts < following) & (following < ends)) | (ends <= starts), following, ends)
    times[:, 1] = np.maximum(times[:, 0], times[:, 1])
    return Pieces(texts, times)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: {"h": " ", "N": "\n"}.get(escape[1], escape[0]), text).strip()


def _without_highlights(cues: list[Cue]) -> list[Cue]:
    """A line that is shown again with another word highlighted is said once."""
    merged: list[Cue] = []
    words: list[str] = []
    forms: set[str] = set()
    for cue in cues:
        plain = _STYLE.sub("", cue.text)
        # Between two words the line may be shown with no highlight. A highlight that comes again is a repetition.
        is_new_form = cue.text not in forms or (plain == cue.text and len(forms) > 1)
        if plain.split() == words and is_new_form and merged:
            merged[-1] = Cue(merged[-1].start, max(merged[-1].end, cue.end), plain)
        else:
            merged.append(cue)
            words, forms = plain.split(), set()
        forms.add(cue.text)
    return merged


def without_links(texts: list[str]) -> list[str]:
    """Remove the dots or dashes that only say that a sentence goes on in the next cue."""
    whole = "\n".join(["", *texts, ""])
    if not any(link in whole and (f"{link}\n" in whole or f"\n{link}" in whole) for link in ("..", ". .", "…", "--")):
        return texts
    tails = [_LINK_OUT.search(text[-8:]) if text.endswith((".", "…", "-")) else None for text in texts]
    heads = [_LINK_IN.match(text) for text in texts]
    if not any(tails) and not any(heads):
        return texts
    # A track that marks only the first of the two cues does so wherever a sentence goes on.
    unmarked = sum(not tail and not ends_sentence(text) for text, tail in zip(texts, tails, strict=True))
    is_habit = sum(bool(tail and "-" not in tail[0]) for tail in tails) > max(unmarked, 1)
    linked = list(texts)
    for index, (tail, head) in enumerate(zip(tails, heads[1:], strict=False)):
        dots_out, dots_in = tail and "-" not in tail[0], head and "-" not in head[0]
        following = texts[index + 1][head.end() if head else 0 :]
        runs_on = not following[:1].isupper() or following.startswith(("I ", "I'"))
        if tail and ((head and (dots_in or runs_on)) or (dots_out and is_habit and runs_on)):
            linked[index] = linked[index][: -len(tail[0])]
            linked[index + 1] = following
        elif dots_in and not ends_sentence(texts[index]):
            linked[index + 1] = following
    return linked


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
            starts.append(max(clock_seconds(stamp), starts[-1]))
            words.append("")
        words[-1] += word
    ends = [*starts[1:], max(cue.end, starts[-1])]
    return [
        Cue(start, min(end, start + WORD_SECONDS + CHARACTER_SECONDS * len(word)), word.strip())
        for start, end, word in zip(starts, ends, words, strict=True)
    ]
