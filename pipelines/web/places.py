"""Where in its lecture a row is: a link, and a time."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

_YOUTUBE = ("youtube.com", "www.youtube.com", "m.youtube.com", "youtu.be")


def link(row: Mapping[str, Any]) -> str | None:
    """The row's web address, at its moment of the video where that can be named. Other schemes could run code."""
    try:
        address = urlsplit(row["url"] or "")
    except ValueError:
        return None
    if address.scheme not in ("http", "https"):
        return None
    if row["start"] is not None and address.hostname in _YOUTUBE:
        query = dict(parse_qsl(address.query)) | {"t": f"{row['start']:.0f}s"}
        address = address._replace(query=urlencode(query))
    elif row["start"] is not None and address.path.lower().endswith((".mp4", ".webm", ".mp3")):
        address = address._replace(fragment=f"t={row['start']:.0f}")
    return address.geturl()


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
