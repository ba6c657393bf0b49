"""TTML, which was once called DFXP."""

import html
import re
from collections.abc import Iterator
from typing import Any

from schemas.errors import UnreadableError
from transforms.read.reader import Cue
from transforms.read.subtitles.base import SubtitleReader, clock_seconds

# What the standard assumes where a file does not say.
FRAME_RATE = 30

_START = re.compile(r"\s*+(?:<[?!][^>]*+>\s*+)*+<(?:\w+:)?tt[\s>]")
_OFFSET = re.compile(r"(\d{1,20}(?:\.\d{1,20})?)(h|ms|m|s|f|t)?")
_CLOCK = re.compile(r"((?:\d{1,4}:)?\d{1,2}:\d\d(?:[.,]\d{1,20})?)(?:[:;](\d{1,4})(?:\.\d+)?)?")


class TtmlReader(SubtitleReader):
    suffixes = ("ttml", "dfxp", "xml")

    def looks_like(self, text: str) -> bool:
        return bool(_START.match(text))

    def parse(self, text: str) -> list[Cue]:
        from lxml import etree

        if "<!ENTITY" in text:
            raise UnreadableError("declares an XML entity, and entities are not expanded: write its text out")
        # XML knows five named entities, but caption editors write HTML's, bare ampersands and controls.
        text = re.sub(r"&(?!#|(?:amp|lt|gt|quot|apos);)(\w{1,30};)?", _escaped, text.strip())
        text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", text)
        parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            root = etree.fromstring(text.encode(errors="replace"), parser)
        except etree.XMLSyntaxError as error:
            raise UnreadableError(f"not well-formed XML: {error.msg}") from None
        if _name(root.tag) != "tt":
            raise UnreadableError("XML, but not TTML")
        units = _units({_name(key): value for key, value in root.attrib.items()})
        cues = [cue for body in root if _name(body.tag) == "body" for cue in _cues(body, 0, None, units)]
        return sorted(cues, key=lambda cue: cue.start)


def _escaped(entity: re.Match[str]) -> str:
    return html.escape(html.unescape(entity[0]))


def _name(tag: Any) -> str:
    """Files use any of five namespaces."""
    return str(tag).rpartition("}")[2]


def _units(parameters: dict[str, str]) -> dict[str, float]:
    """The seconds in each unit of time."""
    try:
        numerator, denominator = map(float, parameters.get("frameRateMultiplier", "1 1").split())
        frame = denominator / numerator / float(parameters.get("frameRate", FRAME_RATE))
        tick = 1 / float(parameters["tickRate"]) if "tickRate" in parameters else None
    except (ValueError, ZeroDivisionError):
        raise UnreadableError("its frame rate or tick rate is not a positive number") from None
    return {
        "h": 3600,
        "m": 60,
        "s": 1,
        "ms": 0.001,
        "f": frame,
        "t": tick or (frame if "frameRate" in parameters else 1),
    }


def _time(element: Any, attribute: str, units: dict[str, float]) -> float | None:
    written = element.get(attribute, "").strip()
    if offset := _OFFSET.fullmatch(written):
        return float(offset[1]) * units[offset[2] or "s"]
    if clock := _CLOCK.fullmatch(written):
        return clock_seconds(clock[1]) + int(clock[2] or 0) * units["f"]
    return None


def _cues(element: Any, origin: float, outer_end: float | None, units: dict[str, float]) -> Iterator[Cue]:
    """An element's times count from its parent's start or, in a sequence, from the end of the one before it."""
    begin, until, duration = (_time(element, name, units) for name in ("begin", "end", "dur"))
    start = origin + (begin or 0)
    end = origin + until if until is not None else start + duration if duration is not None else outer_end
    untimed_line = begin is None and any("begin" in child.attrib for child in element)
    if _name(element.tag) in ("p", "span") and not (untimed_line and not _own_text(element)):
        if text := _text(element).strip():
            yield Cue(start, start if end is None else end, text)
        return
    in_sequence = element.get("timeContainer") == "seq"
    for child in element:
        if _name(child.tag) in ("div", "p", "span"):
            cues = list(_cues(child, start, end, units))
            yield from cues
            if in_sequence and cues:
                start = cues[-1].end


def _own_text(element: Any) -> str:
    return "".join([element.text or "", *(child.tail or "" for child in element)]).strip()


def _text(element: Any) -> str:
    """Only `br` breaks a line, and metadata is not shown."""
    parts = [_flat(element.text)]
    for child in element:
        name = _name(child.tag)
        parts += ["\n" if name == "br" else _text(child) if name == "span" else "", _flat(child.tail)]
    return "".join(parts)


def _flat(text: str | None) -> str:
    return re.sub(r"[ \t\r\n]+", " ", text or "")
