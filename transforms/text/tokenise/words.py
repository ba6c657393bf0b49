"""Word tokens: IndicNLP's for Indic scripts, Moses' for European alphabets, and Unicode's words for the others."""

import string
from functools import cache

import polars as pl
import pyarrow as pa

from schemas.languages import Language, get_language
from transforms.text.segment import with_word_spaces_each
from transforms.text.tokenise.memo import END, MORE, WordMemo, cuts_between

_PRINTABLE_ASCII = bytes(range(0x21, 0x7F))
# The first byte, in UTF-8, of the letters of all Indian scripts.
_INDIC = b"\xe0"
_TOKEN = r"\d+(?:[.,:/]\d+)*|[\p{L}\p{M}\u200c\u200d]+|\S"


def word_tokens(texts: pl.Series, language: str) -> pa.Array:
    """Return the tokens that the language's library gives each whole text, as a list of strings."""
    facts = get_language(language)
    if facts.indicnlp_code or facts.script.has_capitals:
        return _memo(facts)(texts)
    return with_word_spaces_each(texts).str.extract_all(_TOKEN).rechunk().to_arrow().cast(pa.list_(pa.string()))


@cache
def _memo(language: Language) -> WordMemo:
    return _indicnlp(language.indicnlp_code) if language.indicnlp_code else _moses(language.tag.partition("-")[0])


def _indicnlp(code: str) -> WordMemo:
    from indicnlp.normalize.indic_normalize import IndicNormalizerFactory
    from indicnlp.tokenize.indic_tokenize import trivial_tokenize

    normaliser = IndicNormalizerFactory().get_normalizer(code)

    def tokenise(words: list[str]) -> list[list[str]]:
        tokens = (trivial_tokenize(normaliser.normalize(word[:-1]), code) for word in words)
        return [[] if found == [""] else found for found in tokens]

    # IndicNLP joins `1, 2` across the space. Signs from outside the scripts may vanish and expose such a number.
    starts = _PRINTABLE_ASCII.translate(None, b"0123456789,.:/") + _INDIC
    return WordMemo(tokenise, cuts_between(bytes(range(256)), starts), pa.string())


def _moses(language: str) -> WordMemo:
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(language)
    # The same tests as the library's, which builds these sets again for every full stop.
    moses.islower = frozenset(moses.IsLower).issuperset
    letters = frozenset(moses.IsAlpha)
    moses.isanyalpha = lambda text: not letters.isdisjoint(text)

    def tokenise(word: str) -> list[str]:
        # Most words are only letters, and Moses changes none such but its own marks, which are in capitals.
        if word.isascii() and word[:-1].isalpha() and word[1:].islower():
            return [word[:-1]]
        # Moses treats the end of a text specially, so a word from the middle gets a stand-in for what follows.
        tokens: list[str] = moses.tokenize(word + "A" if word.endswith(MORE) else word.removesuffix(END), escape=False)
        return tokens[:-1] if word.endswith(MORE) else tokens

    # Moses looks at what precedes an apostrophe or a comma, and at whether a small letter or a digit follows a stop.
    cuts = cuts_between(_PRINTABLE_ASCII, _PRINTABLE_ASCII.translate(None, b"',"))
    cuts &= ~cuts_between(b".", (string.ascii_lowercase + string.digits).encode())
    return WordMemo(lambda words: [tokenise(word) for word in words], cuts, pa.string())
