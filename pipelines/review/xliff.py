"""A vendor's batch as XLIFF 1.2, which every translation tool opens. It may come back as 1.2 or 2."""

import io
import re
from collections.abc import Iterator, Sequence

from lxml import etree

from pipelines.review.batch import BATCH_PATTERN, Returned, context, unit_id
from pipelines.review.cell import ReviewCell
from schemas.errors import UnreadableError
from schemas.languages import get_language

_NAMESPACE = "urn:oasis:names:tc:xliff:document:1.2"
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_OURS = "edu-corpus"
_CONFIRMED = ("translated", "reviewed", "final", "signed-off")
# These hold formatting codes, not text.
_CODES = ("bpt", "ept", "it", "ph")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_xliff(cells: Sequence[ReviewCell], batch: str) -> bytes:
    """A `file` for each direction. XLIFF 1.2 has no `dir`: tools take it from the language's tag."""

    def add(parent: etree._Element, name: str, attributes: dict[str, str], text: str = "") -> etree._Element:
        element = etree.SubElement(parent, f"{{{_NAMESPACE}}}{name}", attributes)
        element.text = _NOT_XML.sub("\ufffd", text) or None
        return element

    root = etree.Element(f"{{{_NAMESPACE}}}xliff", version="1.2", nsmap={None: _NAMESPACE})
    bodies: dict[tuple[str, str], etree._Element] = {}
    for cell in cells:
        source, target = direction = get_language(cell.source_language).tag, get_language(cell.language).tag
        if direction not in bodies:
            about = {"original": f"{_OURS}-{source}-{target}-{batch}", "datatype": "plaintext"}
            file = add(root, "file", about | {"source-language": source, "target-language": target})
            bodies[direction] = add(file, "body", {})
        unit = add(bodies[direction], "trans-unit", {"id": unit_id(cell.id, cell.language)})
        add(unit, "source", {_LANG: source}, cell.source)
        state = "needs-review-translation" if cell.text else "needs-translation"
        add(unit, "target", {_LANG: target, "state": state}, cell.text)
        for note in filter(None, (context(cell), cell.link)):
            add(unit, "note", {"from": _OURS}, note)
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True))


def read_xliff(data: bytes) -> list[Returned]:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        tree = etree.parse(io.BytesIO(data.lstrip()), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableError(f"not well-formed XML: {error.msg}") from None
    if next(tree.iter(etree.Entity), None) is not None:
        raise UnreadableError("uses XML entities, which are not expanded: write their text out")
    if not (units := list(tree.iter("{*}trans-unit", "{*}unit"))):
        raise UnreadableError("has no XLIFF translation units")
    return [_returned(unit) for unit in units]


def _returned(unit: etree._Element) -> Returned:
    # Version 2 cuts a unit into segments. Suggestions lie deeper, and are not read.
    pieces = list(unit.iterchildren("{*}segment", "{*}ignorable")) or [unit]
    sources, targets = (
        [found for piece in pieces for found in piece.iterchildren(f"{{*}}{name}")] for name in ("source", "target")
    )
    states = [element.get("state") for element in unit.findall("{*}segment") or targets]
    confirmed = unit.get("approved") == "yes" or (bool(states) and all(state in _CONFIRMED for state in states))
    rejected = any(target.get("state-qualifier", "").startswith("rejected") for target in targets)
    notes = ("".join(note.itertext()) for note in unit.iter("{*}note") if note.get("from") != _OURS)
    batch = re.search(BATCH_PATTERN, " ".join(file.get("original", "") for file in unit.iterancestors("{*}file")))
    return Returned(
        id=unit.get("id", "").strip(),
        source=_joined(sources),
        translation=_joined(targets),
        decision="reject" if rejected else "accept" if confirmed else "",
        comment=" ".join(notes).strip(),
        batch=batch[0] if batch else "",
    )


def _joined(elements: list[etree._Element]) -> str:
    return " ".join("".join(_texts(element)) for element in elements).strip()


def _texts(element: etree._Element) -> Iterator[str]:
    # A tool that tracks changes leaves the deleted words in the file.
    if etree.QName(element).localname not in _CODES and "deleted" not in element.get("mtype", ""):
        yield element.text or ""
        for child in element:
            yield from _texts(child)
            yield child.tail or ""
