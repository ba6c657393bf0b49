"""What a listing finds: courses, their lectures, and the links at which each lecture's text may be had."""

import hashlib
import re
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from schemas.lecture import Provenance
from transforms.crawl.faults import FetchError, Status
from transforms.read.files import InputFile

YOUTUBE = "https://www.youtube.com"
NPTEL = "https://nptel.ac.in"
NPTEL_TOOLS = "https://tools.nptel.ac.in"
OCW = "https://ocw.mit.edu"
DRIVE = "https://drive.google.com"
STORAGE = "https://storage.googleapis.com"

# File systems allow 255 bytes, and a name is written with a language, a suffix and a temporary mark.
LONGEST_NAME = 100


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class FetchProblem(Frozen):
    """A `FetchError` as plain data, which can be stored and sent between workers."""

    status: Status
    cause: str
    lasting: bool = False
    stop: bool = False

    @classmethod
    def of(cls, fault: FetchError) -> Self:
        return cls(status=fault.status, cause=str(fault), lasting=fault.lasting, stop=fault.stop)


class Link(Frozen):
    via: Literal["youtube", "drive", "web", "offline"]
    # The public address, whichever base URL it is asked at. Offline, the file's path.
    url: str
    # None for a video, which has tracks in any number of languages.
    language: str | None = None
    file: InputFile | None = None
    # On the same host, and wanted only if this link gives nothing.
    fallback: "Link | None" = None

    @property
    def key(self) -> str:
        """Equal for two links to the same thing."""
        version = f" {self.file.size} {self.file.version}" if self.file else ""
        return digest(self.url + version, 32)


class ListedLecture(Frozen):
    name: str
    provenance: Provenance
    # Where two give a file of one language and format, the earlier is used.
    links: tuple[Link, ...] = ()
    # Why the listing found no links, or not all of them.
    problem: FetchProblem | None = None
    # By language: why a file was left out. It is named unless the language comes from elsewhere.
    passed_over: dict[str, FetchProblem] = {}


class Course(Frozen):
    name: str
    lectures: tuple[ListedLecture, ...] = ()
    # Why the list is empty or incomplete.
    problem: FetchProblem | None = None


def video_link(video_id: str) -> Link:
    return Link(via="youtube", url=f"{YOUTUBE}/watch?v={video_id}")


def digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:length]


def safe_name(text: str) -> str:
    """One path segment with no dot, so that it can neither leave its folder nor end in `.en`.

    A text that had to be changed is marked with its hash, which keeps different texts apart.
    """
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", text)[:LONGEST_NAME].lstrip("_-")
    return name if name and name == text else f"{name}-{digest(text, 8)}".lstrip("-")
