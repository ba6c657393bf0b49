"""SubStation Alpha: ASS and SSA."""

import re
import warnings
from typing import Any

from transforms.read.reader import Cue
from transforms.read.subtitles.base import SubtitleReader

_START = re.compile(r"(?:\s|;.*+)*+\[(?:Script Info|V4\+? Styles|Events)\]", re.IGNORECASE)
_DIALOGUE = re.compile(r"(?<![^\r\n])[ \t]*+(Dialogue:[^\r\n]*)")
_DRAWING = re.compile(r"\{(?=[^{}]*?\\p[1-9])[^{}]*+\}[^{]*+")
# Styles, and notes that are not shown. An escaped brace is text.
_OVERRIDE = re.compile(r"(?<!\\)\{[^{}]*+\}")
_ESCAPES = {"N": "\n", "n": "\n", "h": " ", "{": "{", "}": "}"}
# It stays where a style began, which shows a line that is repeated to highlight each word in turn.
_STYLE_MARK = "<span>"


class SubStationReader(SubtitleReader):
    suffixes = ("ass", "ssa")

    def looks_like(self, text: str) -> bool:
        return bool(_START.match(text))

    def parse(self, text: str) -> list[Cue]:
        # Only the events are parsed, so a broken style or an embedded font costs nothing.
        lines = _DIALOGUE.findall(text)
        events = _events(lines) or [event for line in lines for event in _events([line])]
        cues = [Cue(event.start / 1000, event.end / 1000, _text(event.text)) for event in events]
        # Events may stand in any order, and often stand by style.
        return sorted((cue for cue in cues if cue.text.replace(_STYLE_MARK, "").strip()), key=lambda cue: cue.start)


def _events(lines: list[str]) -> list[Any]:
    """There are none if a line is broken."""
    import pysubs2

    try:
        with warnings.catch_warnings(action="ignore"):
            return list(pysubs2.SSAFile.from_string("\n".join(["[Events]", *lines]), "ass"))
    except (pysubs2.Pysubs2Error, ValueError):
        return []


def _text(written: str) -> str:
    text = _OVERRIDE.sub(_STYLE_MARK, _DRAWING.sub("", written))
    return re.sub(r"\\([Nnh{}])", lambda escape: _ESCAPES[escape[1]], text).strip()
