"""What the readers of timed text share."""

import math
from abc import abstractmethod

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.plain_text import plain_text
from transforms.read.reader import Cue, RawFile, Reader


class SubtitleReader(Reader):
    speech = True

    @abstractmethod
    def looks_like(self, text: str) -> bool: ...

    @abstractmethod
    def parse(self, text: str) -> list[Cue]:
        """Return the cues that have text."""

    def shown(self, text: str) -> list[Cue]:
        """The cues without anything that `parse` adds for the aligner."""
        return self.parse(text)

    def recognises(self, file: RawFile) -> bool:
        may_be_text = len(file.data) <= limits.TRACK_BYTES and not file.data.startswith(b"%PDF-")
        return may_be_text and self.looks_like(file.text.lstrip("\ufeff"))

    def read(self, file: RawFile) -> list[Cue]:
        if cues := checked(self.parse(plain_text(file))):
            return cues
        raise UnreadableError("no subtitle cues with text")


def checked(cues: list[Cue]) -> list[Cue]:
    if not math.isfinite(sum(cue.start + cue.end for cue in cues)):
        raise UnreadableError("a caption's time is not a number")
    return cues


def clock_seconds(stamp: str) -> float:
    """`1:02:03.5`, `02:03,500` or `123.5`."""
    parts = reversed(stamp.replace(",", ".").split(":"))
    return float(sum(float(part) * 60**power for power, part in enumerate(parts)))
