"""What Whisper and the programs built on it write: JSON, TSV, and lines that start with their times."""

import json
import re
from typing import Any

from schemas.errors import UnreadableError
from transforms.read.reader import Cue
from transforms.read.subtitles.base import SubtitleReader, clock_seconds

# OpenAI's and WhisperX's, whisper.cpp's, and that of Hugging Face's pipeline.
_LISTS = ("segments", "transcription", "chunks")
_LIST = re.compile(rf'"(?:{"|".join(_LISTS)})"\s*+:\s*+\[\s*+\{{|\A\s*+\[\s*+\{{')
_TIMES = re.compile(r'"(?:start|offsets|timestamp)"\s*+:\s*+[\[{]?\s*+(?:"from"\s*+:\s*+)?"?\d')
_TEXT = re.compile(r'"text"\s*+:\s*+"')
_TSV_HEADER = re.compile(r'"?start ?"?\t"?end ?"?\t"?text ?"?\t?[\r\n]', re.IGNORECASE)

_STAMP = r"((?>(?:\d{1,4}+:){1,2}\d\d?(?:[.,]\d{1,9})?|\d{1,6}+\.\d{1,9}(?=s)))s?"
_BETWEEN = r"[ \t\xa0]*+(?:[-–—]{1,2}>|[-–—→])[ \t\xa0]*+"
# A pattern that starts with a line break is found far sooner than one that starts with `^`.
_BRACKETED = re.compile(rf"\n[ \t\xa0]*+[\[(]\s?{_STAMP}{_BETWEEN}{_STAMP}\s?[\])]:?")
# After an SRT or WebVTT time there can be settings such as `align:start`, but no speech.
_BARE = re.compile(rf"\n[ \t\xa0]*+(?=\d++[:.]){_STAMP}{_BETWEEN}{_STAMP}:?(?=[ \t\xa0]++(?!\w+:\S)\S)")
# SRT and WebVTT show at their first cue, which spares searching them. Its text is on the line after its times.
_FIRST_CUE = re.compile(r"(?s).{0,200}?\n[\d:,.]++ --> [\d:,.]++(?: \w++:\S++)*+\r?\n(?![\d\[(\s])")
# Of the lines that hold something. Text may run on below its times, and a timetable is no transcript.
STAMPED_SHARE = 0.3
_FILLED_LINE = re.compile(r"\S.*")


class WhisperJsonReader(SubtitleReader):
    suffixes = ("json",)

    def looks_like(self, text: str) -> bool:
        is_json = text[:1024].lstrip().startswith(("{", "["))
        return is_json and bool(
            (found := _LIST.search(text)) and _TIMES.search(text, found.end()) and _TEXT.search(text)
        )

    def parse(self, text: str) -> list[Cue]:
        try:
            whole = json.loads(text)
            segments = whole if isinstance(whole, list) else next(whole[key] for key in _LISTS if key in whole)
            cues: list[Cue] = []
            for segment in segments:
                if (segment.get("text") or "").strip():
                    cues.append(_cue(segment, cues[-1].end if cues else 0))
        except json.JSONDecodeError as error:
            raise UnreadableError(f"broken JSON: {error}") from None
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError, StopIteration):
            raise UnreadableError("JSON, but not Whisper's segments") from None
        return cues


def _cue(segment: dict[str, Any], previous_end: float) -> Cue:
    if "offsets" in segment:
        start, end = segment["offsets"]["from"] / 1000, segment["offsets"]["to"] / 1000
    elif "timestamp" in segment:
        start, end = segment["timestamp"]
    else:
        start, end = segment.get("start"), segment.get("end")
    # A segment that could not be timed lacks either, and youtube-transcript-api gives a duration.
    start = float(previous_end if start is None else start)
    end = start + float(segment.get("duration", 0)) if end is None else float(end)
    return Cue(start, end, segment["text"].strip().encode(errors="replace").decode())


class WhisperTsvReader(SubtitleReader):
    suffixes = ("tsv",)

    def looks_like(self, text: str) -> bool:
        return bool(_TSV_HEADER.match(text))

    def parse(self, text: str) -> list[Cue]:
        cues = []
        for number, line in enumerate(re.split(r"\r\n?|\n", text)[1:], 2):
            start, end, words = [cell.strip() for cell in [*line.split("\t", 2), "", ""]][:3]
            # A spreadsheet may have quoted every cell.
            if start.startswith('"'):
                start, end, words = start[1:-1], end[1:-1], words[1:-1].replace('""', '"')
            try:
                cues += [Cue(float(start) / 1000, float(end) / 1000, words)] if words else []
            except ValueError:
                raise UnreadableError(f"line {number} does not start with two times in milliseconds") from None
        return cues


class StampedLinesReader(SubtitleReader):
    """Lines such as `[00:01.000 --> 00:05.500] text`, which only their content tells from prose."""

    suffixes = ()

    def looks_like(self, text: str) -> bool:
        return not _FIRST_CUE.match(text) and _stamps("\n" + text.replace("\r", "\n")) is not None

    def parse(self, text: str) -> list[Cue]:
        text = "\n" + re.sub(r"\r\n?", "\n", text)
        pieces = (_stamps(text) or _BRACKETED).split(text)
        cues = [
            Cue(clock_seconds(start), clock_seconds(end), _spoken(rest))
            for start, end, rest in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True)
        ]
        return [cue for cue in cues if cue.text]


def _stamps(text: str) -> re.Pattern[str] | None:
    for stamps in (_BRACKETED, _BARE):
        if (count := len(stamps.findall(text))) and count >= STAMPED_SHARE * len(_FILLED_LINE.findall(text)):
            return stamps
    return None


def _spoken(rest: str) -> str:
    """Leave out the log that whisper.cpp prints below the last line."""
    return re.split(r"\n(?:whisper_|output_)\w+: ", rest)[0].strip()
