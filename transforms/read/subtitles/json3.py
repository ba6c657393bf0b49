"""YouTube's json3 captions."""

import json
import re

from schemas.errors import UnreadableError
from transforms.read.reader import Cue
from transforms.read.subtitles.base import SubtitleReader

_JSON_START = re.compile(r'\s*+\{\s*+"\w++"\s*+:')


class Json3Reader(SubtitleReader):
    suffixes = ("json3",)

    def looks_like(self, text: str) -> bool:
        return bool(_JSON_START.match(text))

    def parse(self, text: str) -> list[Cue]:
        """The words' times stay, as WebVTT's tags."""
        return _json3_cues(text, word_times=True)

    def shown(self, text: str) -> list[Cue]:
        return _json3_cues(text, word_times=False)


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
    return cues
