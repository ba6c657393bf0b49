"""OpenDocument text, as LibreOffice writes it."""

from functools import partial

from schemas import limits
from schemas.errors import UnreadableError
from transforms.read.prose import HOLE
from transforms.read.reader import Block, RawFile, Reader
from transforms.read.written.package import opened_package, parse_xml
from transforms.read.written.tree import INLINE, SKIPPED, Element, Treatment, blocks_of, local_name
from transforms.read.written.word import paragraph_style

_TEXT, _STYLE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "style"))
_MANIFEST = "META-INF/manifest.xml"
_NO_TEXT = """alphabetical-index annotation bibliography custom-shape forms illustration-index note ruby-text
    table-index table-of-content tracked-changes"""
_TAGS = {
    **dict.fromkeys(_NO_TEXT.split(), SKIPPED),
    **dict.fromkeys(("s", "tab"), Treatment(text=" ")),
    **dict.fromkeys(("table-cell", "covered-table-cell"), Treatment("cell")),
    "line-break": Treatment("line break", ""),
    "a": Treatment("aside"),
    "table-row": Treatment("row"),
}


class OpenDocumentReader(Reader):
    suffixes = ("odt",)
    max_bytes = limits.WHOLE_FILE_BYTES

    def read(self, file: RawFile) -> list[Block]:
        with opened_package(file) as archive:
            if _MANIFEST in archive.namelist() and b"encryption-data" in archive.read(_MANIFEST):
                raise UnreadableError("locked with a password")
            content = parse_xml(archive.read("content.xml"))
            if (body := content.find("{*}body/{*}text")) is None:
                raise UnreadableError("an OpenDocument file, but not a text document")
        styles = {style.get(f"{_STYLE}name"): style for style in content.iterfind("{*}automatic-styles/{*}style")}
        return blocks_of(body, partial(_treat, styles))


def _treat(styles: dict[str, Element], element: Element) -> Treatment:
    """`styles` are those made for direct formatting. Each names the style that it changes as its parent."""
    tag = local_name(element)
    name = element.get(f"{_TEXT}style-name", "") if tag else ""
    if tag == "h":
        level = element.get(f"{_TEXT}outline-level", "")
        return Treatment("heading", level=int(level[:2]) if level.isdecimal() else 1)
    if tag == "p":
        name = styles[name].get(f"{_STYLE}parent-style-name", "") if name in styles else name
        return paragraph_style(name.replace("_20_", " "))
    if tag == "span" and name in styles:
        return _span(styles[name].find("{*}text-properties"))
    if tag == "frame":
        return SKIPPED if element.find("{*}object") is None else Treatment("aside", HOLE)
    return _TAGS.get(tag, INLINE) if tag else SKIPPED


def _span(properties: Element | None) -> Treatment:
    if properties is None:
        return INLINE
    if properties.get(f"{_TEXT}display") == "none":
        return SKIPPED
    position = properties.get(f"{_STYLE}text-position", "0")
    if position.startswith(("sub", "-")):
        return Treatment("subscript")
    return INLINE if position.startswith("0") else Treatment("superscript")
