"""Word's DOCX: the body's text, with tracked changes accepted."""

import re
from functools import partial

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.prose import HOLE
from transforms.read.reader import Block, RawFile, Reader
from transforms.read.written.package import opened_package, parse_xml
from transforms.read.written.tree import (
    INLINE,
    PARAGRAPH,
    SKIPPED,
    SKIPPED_BLOCK,
    Element,
    Treatment,
    blocks_of,
    local_name,
)

_STYLES = "word/styles.xml"
# Properties, deleted text, field codes, and drawings, whose text boxes would cut into the sentence that they hang on.
_NO_TEXT = "pPr rPr sdtPr tblPr tcPr trPr sectPr del moveFrom instrText drawing pict AlternateContent rt"
_TAGS = {
    **dict.fromkeys(_NO_TEXT.split(), SKIPPED),
    **dict.fromkeys(("br", "cr"), Treatment("line break", "")),
    # An embedded equation, and a character of a symbol font.
    **dict.fromkeys(("object", "sym"), Treatment("aside", HOLE)),
    "tab": Treatment(text=" "),
    "noBreakHyphen": Treatment(text="-"),
    "hyperlink": Treatment("aside"),
    "oMathPara": SKIPPED_BLOCK,
    "tr": Treatment("row"),
    "tc": Treatment("cell"),
}
_SHIFTS = {"superscript": Treatment("superscript"), "subscript": Treatment("subscript")}
_HEADING_STYLE = re.compile(r"heading ?(\d)|title")
_NO_TEXT_STYLE = re.compile(r"toc\b.*|contents .*|table of figures|index ?\d|(?:.* )?code(?: .*)?|.*preformatted.*")


class WordReader(Reader):
    suffixes = ("docx",)
    max_bytes = limits.WHOLE_FILE_BYTES

    def read(self, file: RawFile) -> list[Block]:
        with opened_package(file) as archive:
            relations = parse_xml(archive.read("_rels/.rels"))
            path = next(part.get("Target") for part in relations if part.get("Type", "").endswith("/officeDocument"))
            if (body := parse_xml(archive.read(path.lstrip("/"))).find("{*}body")) is None:
                raise UnreadableError("an Office file, but not a Word document")
            styles = _styles(parse_xml(archive.read(_STYLES))) if _STYLES in archive.namelist() else {}
        # A file may be indented, and only the `t` elements hold text.
        for element in body.iter():
            if local_name(element):
                element.tail = None
            if local_name(element) not in ("t", ""):
                element.text = None
        return blocks_of(body, partial(_treat, styles))


def _styles(styles: Element) -> dict[str, Treatment]:
    names = {_attribute(style, "styleId"): _property(style, "{*}name") for style in styles.iterfind("{*}style")}
    return {key: paragraph_style(name or "") for key, name in names.items()}


def paragraph_style(name: str) -> Treatment:
    """Word and LibreOffice store the names of their own styles in English, whatever language they show."""
    if heading := _HEADING_STYLE.fullmatch(name.lower()):
        return Treatment("heading", level=int(heading[1] or 1))
    return SKIPPED_BLOCK if _NO_TEXT_STYLE.fullmatch(name.lower()) else PARAGRAPH


def _treat(styles: dict[str, Treatment], element: Element) -> Treatment:
    tag = local_name(element)
    if tag == "p":
        return styles.get(_property(element, "{*}pPr/{*}pStyle") or "", PARAGRAPH)
    if tag == "r":
        return _run(element)
    if tag == "oMath":
        flat = all(local_name(part) == "r" for part in element)
        return Treatment("aside", "".join(part.text or "" for part in element.iter("{*}t")) if flat else HOLE)
    return _TAGS.get(tag, INLINE) if tag else SKIPPED


def _run(run: Element) -> Treatment:
    if _property(run, "{*}rPr/{*}vanish") not in (None, "0", "false"):
        return SKIPPED
    return _SHIFTS.get(_property(run, "{*}rPr/{*}vertAlign") or "", INLINE)


def _property(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else _attribute(found, "val")


def _attribute(element: Element, name: str) -> str:
    """Word's strict and transitional formats differ in their namespace."""
    return str(element.get(element.tag.removesuffix(local_name(element)) + name, ""))
