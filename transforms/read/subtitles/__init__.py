"""Timed text. The content decides the format, whatever the file's name."""

from schemas.errors import UnreadableError
from transforms.read.reader import Cue
from transforms.read.subtitles.base import SubtitleReader, checked
from transforms.read.subtitles.json3 import Json3Reader
from transforms.read.subtitles.srt import SrtReader
from transforms.read.subtitles.substation import SubStationReader
from transforms.read.subtitles.ttml import TtmlReader
from transforms.read.subtitles.whisper import StampedLinesReader, WhisperJsonReader, WhisperTsvReader

_SRT, _JSON3 = SrtReader(), Json3Reader()
_OTHERS = (SubStationReader(), TtmlReader(), WhisperJsonReader(), WhisperTsvReader(), StampedLinesReader())
# In order of preference, where a track comes in several formats.
SUBTITLE_READERS: tuple[SubtitleReader, ...] = (_SRT, _JSON3, *_OTHERS)
# In the order in which they are tried: the first two take any JSON, and any text with a timing line.
BY_CONTENT: tuple[SubtitleReader, ...] = (*_OTHERS, _JSON3, _SRT)


def parse_cues(text: str, suffix: str) -> list[Cue]:
    """Return the cues that have text. `suffix` only names the format in an error."""
    text = text.lstrip("\ufeff")
    reader = next((reader for reader in BY_CONTENT if reader.looks_like(text)), _SRT)
    if cues := checked(reader.shown(text)):
        return cues
    raise UnreadableError(f"no subtitle cues with text in this .{suffix.lstrip('.')} file")
