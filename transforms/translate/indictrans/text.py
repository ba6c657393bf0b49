"""Text as IndicTrans2 reads and writes it: tokenised, and in Devanagari for every script that shares its layout."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import polars as pl

from schemas.languages import get_language
from transforms.text.terms import Term
from transforms.translate.model_text import from_model_script

# The tags that the models were trained on. Given any other, they answer in a language of their choice.
TAGS = (
    "asm_Beng", "ben_Beng", "brx_Deva", "doi_Deva", "eng_Latn", "gom_Deva", "guj_Gujr", "hin_Deva", "kan_Knda",
    "kas_Arab", "kas_Deva", "mai_Deva", "mal_Mlym", "mar_Deva", "mni_Beng", "mni_Mtei", "npi_Deva", "ory_Orya",
    "pan_Guru", "san_Deva", "sat_Olck", "snd_Arab", "snd_Deva", "tam_Taml", "tel_Telu", "urd_Arab",
)  # fmt: skip
PLACEHOLDER = "<ID{}>"
# The models copy shorter numbers well.
FEWEST_MASKED_DIGITS = 4

# Decimals, dates, times, ratios and percentages.
_NUMBER = re.compile(r"(?<![\w.,])\d+(?:[-/.,:]\d+)*+(?:(?<=\d)%)?(?!\w)")
# How the models spell `ID`, before transliteration. Any letter may have a stop and a space after it.
_SPELLINGS = ("ID", "आईडी", "आयडी", "आइडि", "ऐडि", "ऐटि", "آیڈی", "آئیڈی", "ꯑꯥꯏꯗꯤ", "ᱟᱭᱰᱤ")
_SPELT = "|".join("".join(f"{letter}[ .᱾]*+" for letter in spelling) for spelling in _SPELLINGS)
_PLACEHOLDER = re.compile(rf"[<\[] ?(?:{_SPELT})(\d+) ?[>\]]", re.IGNORECASE)
# Letters of an Arabic keyboard that stand for Urdu's, and the vowel marks that its training text lacks.
_URDU_LETTERS = str.maketrans("يىكهة", "ییکہۃ", "".join(map(chr, range(0x64B, 0x651))))
# IndicNLP keeps a number whole anywhere but at the start of a text, so a word is put before it for a moment.
_OPENING = "x "


def long_numbers(text: str) -> list[Term]:
    """The numbers that the makers hide from the models, which would change their digits or marks."""
    return [
        Term(*found.span(), _plain_digits(found[0]))
        for found in _NUMBER.finditer(text)
        if not found[0].isdecimal() and sum(map(str.isdecimal, found[0])) >= FEWEST_MASKED_DIGITS
    ]


def prepare(text: str, code: str) -> str:
    """Write a sentence as the training text was written."""
    from indicnlp.tokenize.indic_tokenize import trivial_tokenize
    from indicnlp.transliterate.unicode_transliterate import UnicodeIndicTransliterator

    language, (punctuation, tokenizer, _) = get_language(code), _moses()
    text = punctuation.normalize(_plain_digits(text))
    if code == "en":
        return " ".join(tokenizer.tokenize(text, escape=False))
    if language.script.code == "Arab":
        return " ".join(trivial_tokenize(text.translate(_URDU_LETTERS) if code == "ur" else text, "ur"))
    # Ol Chiki and Meetei Mayek stay in their own script, so Hindi's rules touch only their marks.
    rules = language.indicnlp_code or "hi"
    tokens = " ".join(trivial_tokenize(_OPENING + _normaliser(rules).normalize(text), rules)[1:])
    return str(UnicodeIndicTransliterator.transliterate(tokens, rules, "hi")).replace(" ् ", "्")


def finish(outputs: Sequence[str], code: str) -> list[str]:
    """From the models' output to the language as people write it."""
    from indicnlp.tokenize.indic_detokenize import trivial_detokenize

    # Transliteration would leave a respelt placeholder past recognising.
    texts = pl.Series([_PLACEHOLDER.sub(r"<ID\1>", output) for output in outputs], dtype=pl.String)
    texts = from_model_script(texts, code, one_script=True)
    if code == "en":
        return [_moses()[2].detokenize(text.split(), unescape=False) for text in texts]
    # Two letters come out of the models in another spelling: Kashmiri's palatal yeh, and Odia's yya.
    texts = texts.str.replace_all(" ([؟۔،᱾᱿꯫])", "$1").str.replace_many({"ٮ۪": "ؠ", "ଯ଼": "ୟ"})
    return [trivial_detokenize(_OPENING + text)[1:].strip() for text in texts]


def rejoin_numbers(translation: str, source: str) -> str:
    """Close up `0. 001` where the source has `0.001`."""
    for number in _NUMBER.findall(_plain_digits(source)):
        spaced = " ?".join(map(re.escape, re.findall(r"\d+|\D", number)))
        translation = re.sub(rf"(?<!\d){spaced}(?!\d)", number, translation)
    return translation


def _plain_digits(text: str) -> str:
    return re.sub(r"\d", lambda digit: str(int(digit[0])), text)


@cache
def _moses() -> tuple[Any, Any, Any]:
    from sacremoses import MosesDetokenizer, MosesPunctNormalizer, MosesTokenizer

    return MosesPunctNormalizer("en"), MosesTokenizer("en"), MosesDetokenizer("en")


@cache
def _normaliser(code: str) -> Any:
    from indicnlp.normalize.indic_normalize import IndicNormalizerFactory

    return IndicNormalizerFactory().get_normalizer(code)
