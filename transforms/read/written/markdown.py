"""Markdown and MDX: rendered by markdown-it, and then read as a web page."""

import html
import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from schemas import limits
from transforms.read.plain_text import plain_text
from transforms.read.reader import Block, RawFile, Reader
from transforms.read.written.dialects import as_commonmark
from transforms.read.written.web_page import html_blocks

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore
    from markdown_it.token import Token

# The parser takes about a second for each megabyte, and the largest books have five.
MARKDOWN_BYTES = 16 * limits.MEGABYTE

_VERBATIM = re.compile(r"\s*<(?:pre|script|style|textarea)\b", re.IGNORECASE)
# What is left of a link, of emphasis or of code when a translator has dropped one of its marks.
_BROKEN_MARKUP = re.compile(r"\[(?=[^\[\]]*\] ?\(https?:)|\] ?\(https?:[^\s)]*\)?|(?<![\w)] )(?<!\d)\*\*+(?!\d)|`")


class MarkdownReader(Reader):
    suffixes = ("md", "mdx", "markdown", "rmd", "qmd")
    max_bytes = MARKDOWN_BYTES

    def read(self, file: RawFile) -> list[Block]:
        return markdown_blocks(plain_text(file), mdx=file.suffix == "mdx")


def markdown_blocks(text: str, *, mdx: bool = False) -> list[Block]:
    def page(markdown: str) -> str:
        return str(_parser(mdx).render(as_commonmark(markdown, mdx=mdx)))

    return html_blocks(page(text), lambda comment: html_blocks(page(unquote(comment)), lambda _: ()))


@cache
def _parser(mdx: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.myst_role import myst_role_plugin

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(admon_plugin).use(amsmath_plugin).use(footnote_plugin).use(myst_role_plugin)
    # Neither a space inside the signs nor a digit outside them: "from $5 to $10" is no formula.
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    # Displayed equations are gone by now, and this rule takes quadratic time on signs that are never closed.
    parser.disable("math_block")
    if mdx:
        parser.disable("code")

    def html_block(_: Any, tokens: Sequence["Token"], at: int, __: Any, env: Any) -> str:
        """Most site generators read Markdown inside HTML too."""
        content = tokens[at].content
        return content if _VERBATIM.match(content) else str(parser.renderInline(content, env))

    def formula(_: Any, tokens: Sequence["Token"], at: int, *__: Any) -> str:
        return f"<code>${html.escape(tokens[at].content.strip())}$</code>"

    def role(_: Any, tokens: Sequence["Token"], at: int, *__: Any) -> str:
        return f"<code>{html.escape(tokens[at].content.partition(' <')[0])}</code>"

    # Escaped marks are text, and until `text_join` they are tokens of another type.
    parser.core.ruler.before("text_join", "broken_markup", _drop_broken_markup)
    parser.add_render_rule("html_block", html_block)
    parser.add_render_rule("myst_role", role)
    for name in ("math_inline", "math_inline_double"):
        parser.add_render_rule(name, formula)
    parser.add_render_rule("amsmath", lambda *_: "<hr>")
    return parser


def _drop_broken_markup(state: "StateCore") -> None:
    for token in (child for parent in state.tokens for child in parent.children or ()):
        if token.type == "text":
            token.content = _BROKEN_MARKUP.sub("", token.content)
