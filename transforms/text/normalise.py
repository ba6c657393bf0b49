"""Stored text: NFC, with white space collapsed and markup removed, and otherwise as written."""

import html
import re
from collections.abc import Callable

import polars as pl

# Only known tags go, and only attributes with a value count, so `i<n and j>m` and `List<int>` stay.
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s<>]+))*\s*/?"""
_INLINE_MARKUP = (
    rf"(?i)</?(?:a|b|i|u|s|em|strong|font|span|sub|sup|tt|big|small|ruby|rt){_ATTRIBUTES}>"
    r"|</?c(?:\.[\w.-]+)?>|<(?:v|lang)(?:\.[\w.-]+)? [^<>]{1,40}>|</(?:v|lang)>"
    r"|<\d+:\d\d[\d:.]*>|\{\\(?:an?\d|[ibus][01]|pos\()[^{}]*\}|\x1b\[[\d;]*m"
)
_BREAKING_MARKUP = rf"(?i)</?(?:br|p|div|li){_ATTRIBUTES}>"
_ENTITY = r"&(?:amp;)*(#?\w+;)"
# Soft hyphens, zero-width spaces, direction marks, controls and non-characters. The two joiners are spelling.
_INVISIBLE = r"[[\p{Cf}\p{Cc}\p{Noncharacter_Code_Point}]--[\s\u200c\u200d\x1c-\x1f]]"
_SPACE = r"[\s\x1c-\x1f]+"

# Matches every text that the full treatment would change. Most text is clean already, and NFC is slow.
_MAY_CHANGE = (
    r"[^ -%'-;=-z|-~\u00a1-\u00ac\u00ae-\u02ff\u0900-\u0950\u0960-\u09db\u09e0-\u09fd\u200c\u200d\u2010-\u2027\u20b9]"
    r"|  |^ | $|[&{]|[\u0928\u0930\u0933\u094d\u09cd][\u093c\u09bc]|\u09c7[\u09be\u09d7]"
)


def normalise(texts: pl.Series) -> pl.Series:
    """Clean each text. A null stays null."""
    return where_unclean(texts, _clean)


def normalise_plain(texts: pl.Series) -> pl.Series:
    """The same for text that a parser has freed of markup: a tag or an entity in it is what the author wrote."""
    return where_unclean(texts, _clean_plain)


def where_unclean(texts: pl.Series, treat: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Apply some part of `normalise`, such as NFC, to only those texts that it could change."""
    dirty = texts.str.contains(_MAY_CHANGE).arg_true()
    if dirty.is_empty():
        return texts
    return texts.clone().scatter(dirty, treat(texts.gather(dirty)))


def _clean(texts: pl.Series) -> pl.Series:
    # Tags go before entities are decoded: an escaped tag is text.
    texts = texts.str.replace_all(_BREAKING_MARKUP, " ").str.replace_all(_INLINE_MARKUP, "")
    escaped = texts.str.contains(_ENTITY).arg_true()
    if not escaped.is_empty():
        texts = texts.scatter(escaped, [re.sub(_ENTITY, _decode_entity, text) for text in texts.gather(escaped)])
    return _clean_plain(texts)


def _clean_plain(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all(_INVISIBLE, "").str.replace_all(_SPACE, " ")
    return texts.str.strip_chars(" ").str.normalize("NFC")


def _decode_entity(entity: re.Match[str]) -> str:
    # html.unescape also decodes a known prefix of an unknown name, which would turn `&notes;` into `¬es;`.
    decoded = html.unescape(f"&{entity[1]}")
    return decoded if len(decoded) <= 2 else entity[0].replace("&amp;", "&")
