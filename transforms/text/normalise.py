"""Stored text: NFC, with white space collapsed, markup removed and garbling undone, and otherwise as written."""

import html
import re
import unicodedata
from collections.abc import Callable

import polars as pl

# Only known tags go, and only attributes with a value count, so `i<n and j>m` and `List<int>` stay.
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s<>]+))*\s*/?"""
_INLINE_MARKUP = (
    rf"(?i)</?(?:a|b|i|u|s|em|strong|font|span|sub|sup|tt|big|small|ruby|rt){_ATTRIBUTES}>"
    r"|</?c(?:\.[\w.-]+)?>|<(?:v|lang)(?:\.[\w.-]+)? [^<>]{1,40}>|</(?:v|lang)>"
    r"|<\d+:\d\d[\d:.]*>|\x1b\[[\d;]*m"
    r"|\{\\(?:(?:an?|[ibus]|fs|fsc[xy]|k[fo]?|bord|shad|blur)\d|(?:pos|move|fade?)\(|\d?[ca]&H|fn)[^{}]*\}|\{\\r\}"
)
_BREAKING_MARKUP = rf"(?i)</?(?:br|p|div|li){_ATTRIBUTES}>"
_ENTITY = r"&(?:amp;)*(#?\w+;)"
# What tokenisers leave: Moses's hyphen and number marks, BPE's joins, the Penn Treebank's brackets, and cut entities.
_TOKENISED = r"@[-,./@]|-[LR][RSC]B-|& ?#? ?\w+ ?;"
_TOKENISER_REPAIRS = (
    (r" ?@([-,./])@ ?", "$1"),
    (r"(\w)@@ \b", "$1"),
    (r"& ?(?:amp ?; ?)*(?:(apos|quot|lt|gt|nbsp|amp)|(#) ?(\d{2,5}|x[\da-fA-F]{2,4})) ?;", "&$1$2$3;"),
    (r"(\w) &(?:apos|#39); (s|t|d|m|re|ve|ll)\b", "$1'$2"),
)
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
# UTF-8 that was read as Windows-1252, Latin-1 or Mac OS Roman. ftfy decides whether it really was.
_CONTINUATION = r"[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = rf"[Â-ð]{_CONTINUATION}|‚Ä|‡[§•¶ß]|¬∞|[a-z]√[©®§∂º±]"
# The same, after a byte was lost. No language writes these.
_LOST_BYTE = r"â€|‚Ä[ôúùìî]|à[¤¥¦§]|ï¿½|\p{Ll}[ÂÃÄÅÈ]"
# A vowel typed as another vowel and a sign looks like the right letter, which Unicode says to use.
# Marathi's अॅ and Malayalam's letters with a joiner are accepted spellings, and stay.
_RESPELLINGS = (
    "अाे>ओ अाै>औ अाॅ>ऑ अा>आ आे>ओ आै>औ अो>ओ अौ>औ अॉ>ऑ आॅ>ऑ एे>ऐ एॅ>ऍ उु>ऊ ऋृ>ॠ অা>আ ঋৃ>ৠ "
    "ਅਾ>ਆ ਅੈ>ਐ ਅੌ>ਔ ੲਿ>ਇ ੲੀ>ਈ ੲੇ>ਏ ੳੁ>ਉ ੳੂ>ਊ ੳੋ>ਓ અા>આ અે>એ અૈ>ઐ અો>ઓ અૌ>ઔ અૅ>ઍ અૉ>ઑ ଅା>ଆ ଏୗ>ଐ ଓୗ>ଔ "
    "ഇൗ>ഈ ഉൗ>ഊ എെ>ഐ ഒാ>ഓ ഒൗ>ഔ අා>ආ අැ>ඇ අෑ>ඈ එ්>ඒ එෙ>ඓ"
)
_LOOK_ALIKES = dict(pair.split(">") for pair in _RESPELLINGS.split())
_LOOK_ALIKE = "|".join(_LOOK_ALIKES)
# PDFs give Urdu in the shapes of its letters. Whole words, such as ﷺ, stay.
_LETTER_SHAPE = "[\ufb50-\ufdef\ufe70-\ufefc]+"
# Soft hyphens, zero-width spaces, direction marks, controls and non-characters. The two joiners are spelling.
_INVISIBLE = r"[[\p{Cf}\p{Cc}\p{Noncharacter_Code_Point}]--[\s\u200c\u200d\x1c-\x1f]]"
_SPACE = r"[\s\x1c-\x1f]+"

# Characters that need no treatment by themselves: Latin, Cyrillic, Perso-Arabic, the Indic scripts and punctuation.
_PLAIN = (
    r" -%'-;=-z|-~\u00a1-\u00ac\u00ae-\u02ff\u0400-\u0482\u060c\u061b\u061f-\u064a\u0660-\u066f\u0671-\u06d5"
    r"\u06f0-\u06ff\u0900-\u0950\u0960-\u09db\u09e0-\u09fd\u0a00-\u0a32\u0a35\u0a37-\u0a58\u0a5c\u0a60-\u0b55"
    r"\u0b5f-\u0bd6\u0be6-\u0c54\u0c58-\u0cd4\u0cdd-\u0d56\u0d58-\u0d7f\u1c50-\u1c7f\u200c\u200d\u2010-\u2027\u20b9"
)
# Pairs of them that NFC joins or swaps.
_NOT_NFC = (
    r"[\u0928\u0930\u0933\u094d\u09cd\u0a4d\u0acd\u0b4d\u0bcd\u0c4d\u0ccd\u0d3b\u0d3c\u0d4d]"
    r"[\u093c\u09bc\u0a3c\u0abc\u0b3c\u0c3c\u0cbc]|\u09c7[\u09be\u09d7]|\u0b47\u0b3e|[\u0bc6\u0bc7]\u0bbe|\u0cc6\u0cc2"
    r"|[\u0d46\u0d47]\u0d3e"
)
# Matches every text that the full treatment would change. Most text is clean already, and NFC is slow.
_MAY_CHANGE = rf"[^{_PLAIN}]|  |^ | $|[&{{]|@[-,./@]|B-|{_NOT_NFC}|{_MOJIBAKE}|{_LOOK_ALIKE}"


def normalise(texts: pl.Series) -> pl.Series:
    """Clean each text. A null stays null."""
    return where_unclean(texts, _clean)


def normalise_plain(texts: pl.Series) -> pl.Series:
    """The same for text that a parser has freed of markup: a tag or an entity in it is what the author wrote."""
    return where_unclean(texts, _clean_plain)


def where_unclean(texts: pl.Series, treat: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Apply some part of `normalise`, such as NFC, to only those texts that it could change."""
    return _where(texts, _MAY_CHANGE, treat)


def _where(texts: pl.Series, pattern: str, treat: Callable[[pl.Series], pl.Series]) -> pl.Series:
    dirty = texts.str.contains(pattern).arg_true()
    if dirty.is_empty():
        return texts
    return texts.clone().scatter(dirty, treat(texts.gather(dirty)))


def _clean(texts: pl.Series) -> pl.Series:
    # Tags go before entities are decoded: an escaped tag is text.
    texts = texts.str.replace_all(_BREAKING_MARKUP, " ").str.replace_all(_INLINE_MARKUP, "")
    texts = _where(texts, _TOKENISED, _detokenised)
    return _clean_plain(_where(texts, _ENTITY, _unescaped))


def _clean_plain(texts: pl.Series) -> pl.Series:
    texts = _where(texts, _MOJIBAKE, _reencoded)
    texts = texts.str.replace_all(_INVISIBLE, "").str.replace_all(_SPACE, " ")
    texts = _where(_where(texts, _LETTER_SHAPE, _unshaped), _LOOK_ALIKE, _respelt)
    return texts.str.strip_chars(" ").str.normalize("NFC")


def _respelt(texts: pl.Series) -> pl.Series:
    for typed, letter in _LOOK_ALIKES.items():
        texts = texts.str.replace_all(typed, letter, literal=True)
    return texts


def _unshaped(texts: pl.Series) -> pl.Series:
    def letters(shapes: re.Match[str]) -> str:
        # A mark that stands alone comes with a space to carry it.
        return unicodedata.normalize("NFKC", shapes[0]).replace(" ", "")

    return pl.Series([re.sub(_LETTER_SHAPE, letters, text) for text in texts])


def _detokenised(texts: pl.Series) -> pl.Series:
    for pattern, repair in _TOKENISER_REPAIRS:
        texts = texts.str.replace_all(pattern, repair)
    return texts.str.replace_many(_BRACKETS)


def _reencoded(texts: pl.Series) -> pl.Series:
    """What cannot be restored becomes U+FFFD, for which the `glyphs` filter rejects the row."""
    import ftfy

    # A space may stand for any lost byte, so none is guessed.
    texts = texts.str.replace_all("â€( |$)", "\ufffd$1")
    repaired = pl.Series([ftfy.fix_encoding(text, restore_byte_a0=False) for text in texts])
    return repaired.str.replace_all(_LOST_BYTE, "\ufffd")


def _unescaped(texts: pl.Series) -> pl.Series:
    return pl.Series([re.sub(_ENTITY, _decode_entity, text) for text in texts])


def _decode_entity(entity: re.Match[str]) -> str:
    # html.unescape also decodes a known prefix of an unknown name, which would turn `&notes;` into `¬es;`.
    decoded = html.unescape(f"&{entity[1]}")
    return decoded if len(decoded) <= 2 else entity[0].replace("&amp;", "&")
