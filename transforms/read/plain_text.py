"""Refuse what is saved under a text format's name but is not text."""

import re

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.files import decode
from transforms.read.reader import RawFile

# The start of a file shows what it is.
HEAD_BYTES = 1024

_WEB_PAGE = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+|<!--[^>]*+>\s*+)*+<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\ufffd]")


def plain_text(file: RawFile) -> str:
    text = file.text.lstrip("\ufeff")
    if not text or text.isspace():
        raise UnreadableError("empty file")
    refuse_web_page(file)
    if is_binary(text[:HEAD_BYTES]):
        raise UnreadableError("binary data, not text")
    return text


def is_binary(head: str) -> bool:
    return len(_CONTROL.findall(head)) > len(head) / 20 + 1


def refuse_web_page(file: RawFile) -> None:
    """A download often saves a sign-in or error page in the file's place."""
    if _WEB_PAGE.match(head_text(file)):
        raise UnreadableError(f"a web page saved as .{file.suffix}")


def head_text(file: RawFile) -> str:
    """The start of the text. A file too large to be a text track is not decoded whole."""
    text = file.text if len(file.data) <= limits.TRACK_BYTES else decode(file.data[:HEAD_BYTES])
    return text[:HEAD_BYTES].lstrip("\ufeff")
