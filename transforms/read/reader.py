"""What a format's reader is given, and what it yields. Ours and users' readers are written alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

from schemas import limits
from schemas.reading import Reading
from transforms.read.files import decode

BlockKind = Literal["paragraph", "heading", "cell", "comment", "title"]


class Cue(NamedTuple):
    """Text that was shown or said between two times, in seconds."""

    start: float
    end: float
    # As written, with its markup and line breaks.
    text: str


class Block(NamedTuple):
    """Plain text that no sentence runs into or out of."""

    text: str
    # A comment and a title, which is the block above a transcript that names its lecture, give no sentences.
    kind: BlockKind = "paragraph"
    # Of a heading: 1 is the highest.
    level: int = 0
    # Of a cell, from 0. Rows count on through all of a file's tables, and a cell's paragraphs share its place.
    row: int | None = None
    column: int | None = None
    # Read from a picture, so letters may be wrong.
    recognised: bool = False


class Omission(NamedTuple):
    """A part of a file that had text and gave none."""

    # Which part, why, and what would mend it.
    reason: str


@dataclass(frozen=True)
class RawFile:
    """A file's unpacked bytes, and what is known about it."""

    data: bytes
    # In small letters and without the dot, such as `srt`.
    suffix: str
    # Those that it may be in, the likeliest first.
    languages: tuple[str, ...] = ("en",)
    reading: Reading = field(default_factory=Reading)
    # A folder for results that are dear to make again, if there is one.
    cache: str | None = None

    @cached_property
    def text(self) -> str:
        """The bytes as text, in whichever encoding they were saved."""
        return decode(self.data)


class Reader(ABC):
    """A format of lectures or documents. Instances are sent to the workers, so they must pickle."""

    # In small letters and without the dot.
    suffixes: ClassVar[tuple[str, ...]]
    # Speakers, noise tags, fillers and stutters are taken out of speech. Written text keeps its words.
    speech: ClassVar[bool] = False
    # A larger file is refused unread.
    max_bytes: ClassVar[int] = limits.TRACK_BYTES

    @abstractmethod
    def read(self, file: RawFile) -> Iterable[Cue | Omission] | Iterable[Block | Omission]:
        """Yield cues or blocks, in order. Raise `UnreadableError` with the cause if the file is not of this format."""
