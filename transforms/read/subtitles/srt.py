"""SRT, WebVTT and SBV, which are often mixed in one file."""

import re

import numpy as np

from transforms.read.reader import Cue
from transforms.read.subtitles.base import SubtitleReader

# Hours are optional in WebVTT. Editors also leave out milliseconds, or put a colon before them.
_TIME_FIELDS = re.compile(r"\A(?:(\d{1,4}):)?(\d{1,3}):(\d\d?)(?:[.,:] ?(\d{1,9}))?\Z")
_TIME = r"(\d\d:\d\d:\d\d[.,]\d{3}(?!\d)|(?:\d{1,4}:)?\d{1,3}:\d\d?(?:[.,:] ?\d{1,9})?)"
# Looking ahead for a colon passes quickly over the other lines.
_TIMING_LINE = re.compile(
    rf"\n(?=[\d \t\ufeff-]*+:)[ \t\ufeff]*+(?:\d{{1,9}}[ \t]++)?-?{_TIME}[ \t]*+[-–—]{{1,3}} ?>[ \t]*+-?{_TIME}.*"
)
# Times in the standard form are read all at once.
_STANDARD, _AS_STANDARD = b"00:00:00,000 ", bytes.maketrans(b"123456789.", b"000000000,")
_SBV_TIME = r"(\d{1,4}:\d\d?:\d\d?(?:\.\d{1,9})?)"
_SBV_LINE = re.compile(rf"\n[ \t]*+{_SBV_TIME} ?, ?{_SBV_TIME}[ \t]*+(?=\n|\Z)")
_SBV_SIGN = re.compile(",00?:")
_VTT_START = re.compile(r"\s*+WEBVTT", re.IGNORECASE)
_VTT_BLOCK = re.compile(r"\n[ \t]*+\n(?:NOTE|STYLE|REGION)(?=\s|\Z).*(?:\n.+)*+")
_BROKEN_TIMING = re.compile(r"\n(?:\d++[ \t]*+\n)?[\d:.,? -]{4,30}-->.*")


class SrtReader(SubtitleReader):
    suffixes = ("srt", "vtt", "webvtt", "sbv")

    def looks_like(self, text: str) -> bool:
        text = "\n" + text.replace("\r", "\n")
        return bool(_TIMING_LINE.search(text) or _SBV_LINE.search(text))

    def parse(self, text: str) -> list[Cue]:
        # Cues are found by their timing lines alone, because blank lines and numbers are so often missing.
        text = "\n" + text.lstrip("\ufeff")
        if "\r" in text:
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        is_vtt = bool(_VTT_START.match(text))
        if "\nNOTE" in text or is_vtt:
            text = _VTT_BLOCK.sub("\n", text)
        # Some SRT files have SBV's timing lines mixed in.
        if "-->" not in text or _SBV_SIGN.search(text):
            text = _SBV_LINE.sub(r"\n\1 --> \2", text)
        pieces = _TIMING_LINE.split(text)
        bodies = _without_identifiers(pieces[::3], is_vtt)
        if text.count("-->") > len(bodies):
            bodies = [_BROKEN_TIMING.sub("", body) for body in bodies]
        starts, ends = _seconds(pieces[1::3]), _seconds(pieces[2::3])
        return [cue for cue in map(Cue, starts, ends, map(str.strip, bodies)) if cue.text]


def _seconds(times: list[str]) -> list[float]:
    written = " ".join([*times, ""]).encode()
    if written.translate(_AS_STANDARD) == _STANDARD * len(times):
        digits = np.frombuffer(written, np.uint8).reshape(len(times), len(_STANDARD)) - ord("0")
        minutes, milliseconds = digits[:, :5] @ (600, 60, 0, 10, 1), digits[:, 6:12] @ (10_000, 1000, 0, 100, 10, 1)
        return list((minutes * 60 + milliseconds / 1000).tolist())
    return [
        int(hour or 0) * 3600 + int(minute) * 60 + float(f"{second}.{fraction or 0}")
        for time in times
        for hour, minute, second, fraction in _TIME_FIELDS.findall(time)
    ]


def _without_identifiers(blocks: list[str], is_vtt: bool) -> list[str]:
    """Take the next cue's number or name off the end of the text between two timing lines."""
    numbered = blocks[0].rstrip().rpartition("\n")[2].strip().isdecimal()
    parted = [block.rpartition("\n") for block in blocks[1:-1]]
    if numbered and all(last.isdecimal() for _, _, last in parted):
        return [body for body, _, _ in parted] + blocks[1:][-1:]
    bodies: list[str] = []
    for block, (body, _, last) in zip(blocks[1:-1], parted, strict=True):
        # Some editors put a blank line between the number and the times.
        if not last and numbered and block.rstrip().rpartition("\n\n")[2] == str(len(bodies) + 2):
            body, _, last = block.rstrip().rpartition("\n")
        set_apart = not body.rpartition("\n")[2].strip() and "\n" in body
        is_number = last.strip(" \t\ufeff").isdecimal() and (numbered or set_apart)
        is_name = is_vtt and set_apart and (body.endswith("\n") or not body.isspace())
        bodies.append(body if is_number or is_name else block)
    return bodies + blocks[1:][-1:]
