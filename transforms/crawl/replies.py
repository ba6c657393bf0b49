"""Check that a reply is what was asked for."""

import io
import json
import re
import zipfile
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from transforms.crawl.faults import FetchError, TransientError, shown, unknown_shape

T = TypeVar("T")

# PDF readers look this far from either end of a file for its marks.
_MARGIN = 2048
_CUE_TIMES = re.compile(rb"\d:\d\d(?:[.,:]\d{1,3})?[ \t]{0,4}-->[ \t]{0,4}\d")


class Reply(BaseModel):
    """The part of a service's JSON that we use. Services add keys freely, and write ids as numbers or as text."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


def json_of(data: bytes, url: str) -> Any:
    """The first JSON value of a reply. NPTEL's framework may stream more after it."""
    text = data.decode("utf-8-sig", errors="replace").lstrip()
    try:
        return storable(json.JSONDecoder().raw_decode(text)[0])
    except (ValueError, RecursionError):
        if text[:1] in ("", "{", "["):
            raise TransientError(f"{shown(url)} sent an empty or unfinished reply") from None
        raise unknown_shape(url, "not JSON") from None


def storable(value: Any) -> Any:
    """A title that was cut in the middle of an emoji holds half a character, which cannot be written as UTF-8."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def shaped(shape: type[T], value: Any, url: str) -> T:
    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise unknown_shape(url, f"{'.'.join(map(str, first['loc'])) or 'top level'}: {first['msg']}") from None


def is_web_page(data: bytes) -> bool:
    return _head(data).startswith(b"<")


def track_format(data: bytes, url: str) -> str:
    """Tell a file's suffix from its bytes: the services' names and content types are often wrong or missing."""
    head = _head(data)
    if not head:
        raise TransientError(f"{shown(url)} is empty")
    if is_web_page(data):
        raise FetchError(f"{shown(url)} gave a web page in place of the file")
    if head.startswith(b"WEBVTT"):
        return "vtt"
    if data.startswith(b"PK") and _is_word_document(data, url):
        return "docx"
    if b"%PDF-" in head:
        if b"%%EOF" not in data.rstrip(b"\0")[-_MARGIN:]:
            raise TransientError(f"{shown(url)}: the PDF was cut short")
        return "pdf"
    if _CUE_TIMES.search(head):
        return "srt"
    raise FetchError(f"{shown(url)} holds no captions, PDF or DOCX", lasting=True)


def _is_word_document(data: bytes, url: str) -> bool:
    try:
        return any(name.startswith("word/") for name in zipfile.ZipFile(io.BytesIO(data)).namelist())
    # A zip's list of files is at its end.
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        if b"word/" in data or b"[Content_Types].xml" in data:
            raise TransientError(f"{shown(url)}: the DOCX was cut short") from None
        return False


def _head(data: bytes) -> bytes:
    """The ASCII at the start of a file, which is the same in UTF-8 and UTF-16."""
    return data[:_MARGIN].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
