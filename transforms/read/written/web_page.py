"""HTML: a page's own text, without its navigation, code and forms."""

import re
from collections.abc import Callable, Iterable

from schemas.errors import UnreadableError
from transforms.read.plain_text import head_text
from transforms.read.prose import HOLE
from transforms.read.reader import Block, RawFile, Reader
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

_PARAGRAPHS = """address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure
    form header hr legend li main ol p section summary table ul"""
_NO_TEXT = "button canvas datalist head input noscript object rp rt script select style svg template textarea title"
_TAGS = {
    **dict.fromkeys(_PARAGRAPHS.split(), PARAGRAPH),
    **dict.fromkeys(_NO_TEXT.split(), SKIPPED),
    **dict.fromkeys(("audio", "dialog", "footer", "iframe", "menu", "nav", "pre", "video"), SKIPPED_BLOCK),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), Treatment("aside")),
    **{f"h{level}": Treatment("heading", level=level) for level in range(1, 7)},
    **dict.fromkeys(("td", "th"), Treatment("cell")),
    "tr": Treatment("row"),
    "br": Treatment("line break", ""),
    "sub": Treatment("subscript"),
    "sup": Treatment("superscript"),
    "del": SKIPPED,
}
# Roles, ids and classes of what surrounds a page's text, as the common site generators write them.
_AROUND_THE_TEXT = frozenset(
    """banner breadcrumb breadcrumbs complementary contentinfo cookie-banner cookie-consent cookie-notice footer
    landmarks menu menubar nav navbar navigation page-footer pager pagination search sidebar site-footer site-header
    site-nav table-of-contents toc doc-toc toolbar topbar""".split()  # noqa: SIM905
)
_INSIDE_THE_TEXT = frozenset(
    """anchor-link doc-backlink doc-noteref doc-pagebreak footnote-backref footnote-ref footnote-reference hash-link
    headerlink katex-html mw-editsection noteref pagebreak screen-reader-text skip-link sr-only
    visually-hidden""".split()  # noqa: SIM905
)
_HIDDEN = re.compile(r"display\s*:\s*none")
# An HTML parser would take all that follows an XHTML `<script/>` for its content.
_SELF_CLOSED = re.compile(r"<(?!br\b)([A-Za-z][\w:-]*+)((?:\s[^<>]*)?)/>", re.IGNORECASE)
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
# What MathJax would set as a displayed equation.
_DISPLAYED = re.compile(r"\A(?:\$\$.*\$\$|\\\[.*\\\]|\\begin\{.*\})\Z")


class HtmlReader(Reader):
    suffixes = ("html", "htm", "xhtml")

    def read(self, file: RawFile) -> list[Block]:
        if not (head := head_text(file)):
            raise UnreadableError("empty file")
        if "\0" in head or head.startswith("%PDF-"):
            raise UnreadableError("binary data, not text")
        return html_blocks(file.text)


def html_blocks(markup: str, read_comment: Callable[[str], Iterable[Block]] | None = None) -> list[Block]:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    markup = _SELF_CLOSED.sub(r"<\1\2></\1>", _DECLARATION.sub("", markup.lstrip("\ufeff")))
    page = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise UnreadableError(f"HTML that cannot be read to its end: {fatal[0].message.partition(',')[0].strip()}")
    if page is None:
        return []
    mains = page.xpath("//main | //*[@role='main']")
    root = mains[0] if mains else page
    blocks = blocks_of(
        root, lambda element: PARAGRAPH if element is root else _treat(element), read_comment or html_blocks
    )
    return [block for block in blocks if not _DISPLAYED.match(block.text)]


def _treat(element: Element) -> Treatment:
    from lxml import etree

    if element.tag is etree.Comment:
        return Treatment("comment", element.text)
    if not (tag := local_name(element)):
        return SKIPPED
    if element.attrib and tag not in ("html", "body") and (left_out := _left_out(element, tag)):
        return left_out
    if tag == "math":
        return _formula(element)
    if tag == "a" and element.get("href") is not None:
        return Treatment("aside")
    if tag == "sup" and element.find("a") is not None:
        return SKIPPED  # A footnote's mark.
    if tag in ("header", "aside") and next(element.iterancestors("main", "article", "section"), None) is None:
        return SKIPPED_BLOCK
    return _TAGS.get(tag, INLINE)


def _left_out(element: Element, tag: str) -> Treatment | None:
    names = {name for key in ("class", "role", "epub:type") for name in element.get(key, "").lower().split()}
    if names & _INSIDE_THE_TEXT or element.get("hidden") is not None or _HIDDEN.search(element.get("style", "")):
        return SKIPPED
    # A heading or a section takes its id from its title, which may well be "Search" or "Navigation".
    if tag in ("div", "ul", "table") and "section" not in names:
        names.add(element.get("id", "").lower())
    return SKIPPED_BLOCK if names & _AROUND_THE_TEXT else None


def _formula(math: Element) -> Treatment:
    """MathML reads as its TeX, or as its symbols if they stand on one line."""
    if math.get("display") == "block":
        return SKIPPED_BLOCK
    if tex := math.findtext(".//annotation[@encoding='application/x-tex']") or math.get("alttext"):
        return Treatment("aside", f"${tex.strip()}$")
    flat = all(local_name(part) in ("math", "mrow", "mi", "mn", "mo", "mtext") for part in math.iter())
    return Treatment("aside", "".join(text.strip() for text in math.itertext()) if flat else HOLE)
