"""Tell what a web address names, without asking anyone."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qs, unquote, urlsplit

from schemas.errors import UserError

Kind = Literal["video", "playlist", "channel", "nptel", "ocw"]

VIDEO_ID = re.compile(r"[A-Za-z0-9_-]{11}")
_SITES = r"youtube\.com|youtu\.be|youtube-nocookie\.com|nptel\.ac\.in|ocw\.mit\.edu"
_WITHOUT_SCHEME = re.compile(rf"(?:[a-z0-9-]+\.)*(?:{_SITES})(?:[/?]|$)|www(?:\.[a-z0-9-]+){{2,}}/", re.IGNORECASE)


@dataclass(frozen=True)
class Address:
    kind: Kind
    # A video's, playlist's or NPTEL course's id, a channel's path (`@name`), or an OCW course's slug.
    key: str


def needs_crawl(input: str) -> bool:
    """True for a web address. Without a scheme, a local folder of the same name comes first."""
    text = input.strip()
    if text.lower().startswith(("http://", "https://")):
        return True
    return bool(_WITHOUT_SCHEME.match(text)) and not Path(text.partition("/")[0].partition("?")[0]).exists()


def parse_address(input: str) -> Address:
    """Read an address as a browser shows it, from any page of a course."""
    text = input.strip()
    try:
        url = urlsplit(text if re.match(r"(?i)https?://", text) else f"https://{text}")
    except ValueError:
        url = urlsplit("")
    site = re.search(rf"(?:^|\.)({_SITES})$", url.hostname or "")
    path = unquote(url.path)
    if not site:
        raise UserError(
            f"{input}: only YouTube, NPTEL and MIT OpenCourseWare can be crawled. Download other files first"
        )
    if site[1] == "nptel.ac.in":
        if course := re.search(r"/(\d{9})(?:/|$)", path):
            return Address("nptel", course[1])
        raise UserError(f"{input}: an NPTEL course's address has nine digits, like nptel.ac.in/courses/106106145")
    if site[1] == "ocw.mit.edu":
        # Older addresses put the department, which has no digit, before the course.
        if course := re.match(r"/courses/(?:[a-z-]+/)?([a-z0-9-]*\d[a-z0-9-]*)(?:/|$)", path.lower()):
            return Address("ocw", course[1])
        raise UserError(f"{input}: an OCW course's address starts with ocw.mit.edu/courses/ and the course's name")
    if address := _youtube(f"/v{path}" if site[1] == "youtu.be" else path, parse_qs(url.query)):
        return address
    raise UserError(f"{input}: not the address of a YouTube video, playlist or channel")


def _youtube(path: str, query: dict[str, list[str]]) -> Address | None:
    # A video opened from a playlist stands for the playlist, unless that is an endless mix or the viewer's own list.
    playlist = query.get("list", [""])[0]
    if re.fullmatch(r"(?!RD|UL)[A-Za-z0-9_-]{10,64}", playlist):
        return Address("playlist", playlist)
    in_path = re.match(r"/(?:v|embed|shorts|live)/([^/]+)", path)
    video = in_path[1] if in_path else query.get("v", [""])[0]
    if VIDEO_ID.fullmatch(video):
        return Address("video", video)
    if channel := re.match(r"/(@[^/?#]+|(?:channel|c|user)/[^/?#]+)", path):
        return Address("channel", channel[1])
    return None
