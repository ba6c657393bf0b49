"""Rewrite what MDX, Jekyll, Hugo and their like add to Markdown, so that a CommonMark parser shows none of it."""

import re
from functools import cache
from textwrap import dedent
from typing import Any
from urllib.parse import quote

from transforms.read.prose import HOLE

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=(?:#.*\n|\s*\n)*+[\w\"-]+ ?[:=])(?s:(.*?))\n\1[ \t]*$", re.M)
_TITLE = re.compile(r"""^title ?[:=] *["']?([^\s>|].*?)["']? *$""", re.MULTILINE)
_TABLE = re.compile(r"(?:^ {0,3}\|.*\|[ \t]*(?:\n|\Z))+", re.MULTILINE)
_RULE = re.compile(r"[\s|:-]+")
# A component shows these as prose, as a quiz does its answers.
_SHOWN_PROPERTY = re.compile(
    r"""\b(?:text|title|caption|question|answer|explain|explanation) ?[:=]\s*(["'])((?:\\.|(?!\1)[^\\\n])*+)\1"""
)
_SHOWN = re.compile(r'\btext="([^"]*)"')

# The first that matches at a place wins, so nothing is rewritten inside code. What may lack its end is either taken
# to the end of the file or bounded, which keeps the work linear.
_SYNTAX = r"""
    (?P<code>^[ \t>]*+(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+)(?s:.*?)(?:^[ \t>]*+(?P=fence)[`~]*+[ \t]*+$|\Z)
      | \\[`$<{\[] | \\\\(?!\() | (?<!`)(?P<ticks>`++)[^\n]{1,500}?(?<!`)(?P=ticks)(?!`))
  | <!--(?P<comment>(?s:.*?))(?:-->|\Z) | \{/\*(?P<comment>(?s:.*?))(?:\*/\}|\Z)
  | (?P<block>
        ^[ \t>]*+\$\$(?:[^$]|\$(?!\$)){1,5000}+\$\$[ \t.,]*+$
      | \{[{%][<%-]?\s*+(?P<verbatim>highlight|comment|mermaid)\b(?s:.*?)(?:(?:end|/\s*)(?P=verbatim)[\s>%}-]++|\Z)
      | ^[ \t]*+(?:\{[\#:/@](?:if|else|each|await|html)\b.*\}|:{3,}.*|\[TOC\]|\([\w:-]++\)=)[ \t]*+$
    )
  | (?P<component>^[ \t]*+</?[A-Z][\w.]*+(?=[\s/>])(?:[^<>{}"']++|(?&string)|(?&braces))*+>)
  | \$\$(?P<loose>[^$]{1,1000}+)\$\$ | \$[ ](?=[^$\n]{0,200}[\\^_=])(?P<loose>[^$\n]{1,200}+)\$
  | (?P<formula>(?<![\w$])\$\$?[^\s$][^$\n]{0,500}+(?<!\s)\$\$?(?!\d))
  | \\{1,2}\((?P<tex>[^\n]{1,500}?)\\{1,2}\)
  | (?P<shortcode>\{\{[<%][^{}]{0,1000}+\}\})
  | (?P<mark>
        \{%[^{}]{0,1000}+\} | \{\{[^{}]{0,200}+\}\}(?=/|\)) | \{:[^{}\n]{0,200}+\}
      | \[\[[^\s\[\]]{1,200}+\]\](?=[ \t]*+$) | \{[ ]?[\#.][\w-][^{}\n]{0,200}+\} | \[![A-Za-z]{3,12}\]
      | (?<=\))\{[\w-]++=[^{}\n]{0,200}+\} | :(?:label|eqlabel|width|begin_tab):`[^`\n]*+` | :end_tab:
    )
  | (?P<variable>\{\{[^{}]{0,200}+\}\})
    (?(DEFINE)
        (?P<string>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]{0,5000}+`)
        (?P<braces>\{(?:[^{}"'`\n]++|\n(?![ \t]*+<[A-Z])|(?&string)|["'`]|(?&braces))*+\})
    )
"""
_MODULE_LINES = r"| (?P<block>^(?:import|export)\s[^\n]*+(?:\n[^\n]++)*+)"


def as_commonmark(text: str, *, mdx: bool) -> str:
    text = text.lstrip("\ufeff").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    if front := _FRONT_MATTER.match(text):
        body, title = text[front.end() :], _TITLE.search(front[2])
        text = f"# {title[1]}\n\n{body}" if title and not body.lstrip().startswith("# ") else body
    return _TABLE.sub(_with_header, _syntax(mdx).sub(_rewritten, text))


@cache
def _syntax(mdx: bool) -> Any:
    import regex

    return regex.compile(_SYNTAX + _MODULE_LINES * mdx, regex.VERBOSE | regex.MULTILINE)


def _rewritten(found: Any) -> str:
    if found["comment"] is not None:
        # On one line, it cannot be cut short by a blank line or read as anything else.
        return f"<!--{quote(dedent(found['comment']).strip(), errors='replace').replace('-', '%2D')}-->"
    if found["block"]:
        return "\n\n"
    if found["component"]:
        texts = (re.sub(r"\\(.)", r"\1", text) for _, text in _SHOWN_PROPERTY.findall(found[0]))
        return "".join(f"\n\n<p>{text}</p>" for text in texts) + "\n\n"
    if found["loose"]:
        return f"${' '.join(found['loose'].split())}$"
    if found["tex"]:
        return f"${found['tex'].strip()}$" if re.search(r"\A\\\\|..[\\^_={].*\\\)", found[0]) else str(found[0])
    if found["shortcode"]:
        return shown[1] if (shown := _SHOWN.search(found[0])) else ""
    if found["variable"]:
        return HOLE
    return "" if found["mark"] else str(found[0])


def _with_header(table: re.Match[str]) -> str:
    """Kramdown's tables need no header, and CommonMark's do."""
    rows = [row for row in table[0].splitlines() if not _RULE.fullmatch(row)]
    columns = min(max((row.count("|") for row in rows), default=1), 50)
    return "\n".join(["", "| " * columns + "|", "|-" * columns + "|", *rows, "", ""])
