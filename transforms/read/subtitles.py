"""Parse SRT, WebVTT, SBV and YouTube's json3 into cues. The content decides the format, whatever the file's name."""

import json
import re

import numpy as np

from schemas.errors import UnreadableError
from transforms.read.plain_text import head_text, plain_text
from transforms.read.reader import Cue, RawFile, Reader

# Hours are optional in WebVTT. Editors also leave out milliseconds, or put a colon before them.
_TIME = r"(?:(\d{1,4}):)?(\d{1,3}):(\d\d?)(?:[.,:] ?(\d{1,9}))?"
_TIMING_LINE = re.compile(rf"\n[ \t\ufeff]*+(?:\d{{1,9}}[ \t]++)?-?{_TIME}[ \t]*+[-–—]{{1,3}} ?>[ \t]*+-?{_TIME}.*")
_SBV_TIME = r"(\d{1,4}:\d\d?:\d\d?(?:\.\d{1,9})?)"
_SBV_LINE = re.compile(rf"\n[ \t]*+{_SBV_TIME} ?, ?{_SBV_TIME}[ \t]*+(?=\n|\Z)")
_PIECES_PER_CUE = 9
_JSON_START = re.compile(r'\s*+\{\s*+"\w++"\s*+:')
_VTT_START = re.compile(r"\s*+WEBVTT", re.IGNORECASE)
_VTT_BLOCK = re.compile(r"\n[ \t]*+\n(?:NOTE|STYLE|REGION)(?=\s|\Z).*(?:\n.+)*+")
_BROKEN_TIMING = re.compile(r"\n(?:\d++[ \t]*+\n)?[\d:.,? -]{4,30}-->.*")


class SubtitleReader(Reader):
    suffixes = ("srt", "vtt", "webvtt", "sbv")
    speech = True

    def recognises(self, file: RawFile) -> bool:
        if file.data.startswith(b"%PDF-") or _is_json(head_text(file)):
            return False
        text = "\n" + file.text.replace("\r", "\n")
        return bool(_TIMING_LINE.search(text) or _SBV_LINE.search(text))

    def read(self, file: RawFile) -> list[Cue]:
        if cues := _line_cues(plain_text(file)):
            return cues
        raise UnreadableError("no subtitle cues with text")


class Json3Reader(Reader):
    suffixes = ("json3",)
    speech = True

    def recognises(self, file: RawFile) -> bool:
        return _is_json(head_text(file))

    def read(self, file: RawFile) -> list[Cue]:
        if cues := parse_timed_cues(plain_text(file)):
            return cues
        raise UnreadableError("no subtitle cues with text")


def parse_cues(text: str, suffix: str) -> list[Cue]:
    """Return the cues that have text, in the file's order. `suffix` only names the format in an error."""
    cues = _json3_cues(text, word_times=False) if _is_json(text) else _line_cues(text)
    if not cues:
        raise UnreadableError(f"no subtitle cues with text in this .{suffix.lstrip('.')} file")
    return cues


def parse_timed_cues(text: str) -> list[Cue]:
    """Like `parse_cues`, but json3's word times stay, as WebVTT's tags, and other text gives no cues."""
    return _json3_cues(text, word_times=True) if _is_json(text) else _line_cues(text)


def _is_json(text: str) -> bool:
    return bool(_JSON_START.match(text))


def _line_cues(text: str) -> list[Cue]:
    # Cues are found by their timing lines alone, because blank lines and numbers are so often missing.
    text = "\n" + text.lstrip("\ufeff")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    is_vtt = bool(_VTT_START.match(text))
    if "\nNOTE" in text or is_vtt:
        text = _VTT_BLOCK.sub("\n", text)
    # Some SRT files have SBV's timing lines mixed in.
    if "-->" not in text or ",0:" in text or ",00:" in text:
        text = _SBV_LINE.sub(r"\n\1 --> \2", text)
    pieces = _TIMING_LINE.split(text)
    bodies = _without_identifiers(pieces[::_PIECES_PER_CUE], is_vtt)
    if text.count("-->") > len(bodies):
        bodies = [_BROKEN_TIMING.sub("", body) for body in bodies]
    starts, ends = _seconds(pieces, 1), _seconds(pieces, 5)
    return [cue for cue in map(Cue._make, zip(starts, ends, map(str.strip, bodies), strict=True)) if cue.text]


def _seconds(pieces: list[str], first: int) -> list[float]:
    hours, minutes, seconds, fractions = (pieces[first + field :: _PIECES_PER_CUE] for field in range(4))
    return [
        int(hour or 0) * 3600 + int(minute) * 60 + float(f"{second}.{fraction or 0}")
        for hour, minute, second, fraction in zip(hours, minutes, seconds, fractions, strict=True)
    ]


def _without_identifiers(blocks: list[str], is_vtt: bool) -> list[str]:
    """Take the next cue's number or name off the end of the text between two timing lines."""
    numbered = blocks[0].rstrip().rpartition("\n")[2].strip().isdecimal()
    bodies: list[str] = []
    for block in blocks[1:-1]:
        body, _, last = block.rpartition("\n")
        # Some editors put a blank line between the number and the times.
        if not last and numbered and block.rstrip().rpartition("\n\n")[2] == str(len(bodies) + 2):
            body, _, last = block.rstrip().rpartition("\n")
        set_apart = not body.rpartition("\n")[2].strip() and "\n" in body
        is_number = last.strip(" \t\ufeff").isdecimal() and (numbered or set_apart)
        is_name = is_vtt and set_apart and (body.endswith("\n") or not body.isspace())
        bodies.append(body if is_number or is_name else block)
    return bodies + blocks[1:][-1:]


def _json3_cues(text: str, word_times: bool) -> list[Cue]:
    cues = []
    try:
        for event in json.loads(text)["events"]:
            start = float(event.get("tStartMs", 0)) / 1000
            words = ""
            for segment in event.get("segs") or ():
                if word_times and (offset := segment.get("tOffsetMs")):
                    minutes, seconds = divmod(start + float(offset) / 1000, 60)
                    words += f"<{minutes:02.0f}:{seconds:06.3f}>"
                words += segment.get("utf8") or ""
            if words.strip():
                end = start + float(event.get("dDurationMs") or 0) / 1000
                cues.append(Cue(start, end, words.strip().encode(errors="replace").decode()))
    except json.JSONDecodeError as error:
        raise UnreadableError(f"broken JSON: {error}") from None
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError):
        raise UnreadableError("JSON, but not YouTube's json3 captions") from None
    if not np.isfinite([cue.end for cue in cues]).all():
        raise UnreadableError("a caption's time is not a number")
    return cues
