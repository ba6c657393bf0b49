"""What no edit may change, whatever it is expected to gain."""

from collections import Counter
from decimal import Decimal
from functools import lru_cache

import regex

from schemas.languages import LANGUAGES, LATIN
from transforms.text.numbers import find_numbers, spelt_numbers
from transforms.text.terms import Glossary, find_terms, lost_terms

# A sign, a unit or an operator is part of a number's meaning.
_BESIDE_DIGITS = regex.compile(r"(?<![\w-])[-−](?=\d)|(?<=\d ?)[-–:/](?= ?\d)|[%‰°\p{Sc}\p{Sm}\p{No}]")
# People often add or drop a word for "one", which is also the article, and "first" is also "before".
_LEAST_SPELT = 2
_LATIN_WORD = regex.compile("[a-z]+")
_NEGATION = regex.compile(r"(?i)\b(?:no|not|never|नहीं|नही|न|ना|मत|नाही|না|নয়|নেই|নি|নাই|নহয়|இல்லை|அல்ல)\b")


class Guard:
    """For one sentence."""

    def __init__(self, source: str, machine: str, languages: tuple[str, str], glossary: Glossary) -> None:
        language = languages[1]
        self._terms = find_terms(source, *languages, glossary), find_terms(machine, language, language, glossary)
        self._lost = [Counter(lost_terms(terms, machine)) for terms in self._terms]
        self._facts = _facts(machine)
        self._unpaired = _unpaired(machine)
        # In a language with another script, a Latin word from neither text was remembered from some other sentence.
        self._latin = None if LANGUAGES[language].script == LATIN else _latin_words(f"{source} {machine}")

    def allows(self, edited: str) -> bool:
        kept = zip(self._terms, self._lost, strict=True)
        return (
            _facts(edited) == self._facts
            and all(Counter(lost_terms(terms, edited)) <= lost for terms, lost in kept)
            and _unpaired(edited) <= self._unpaired
            and (self._latin is None or _latin_words(edited) <= self._latin)
        )


def _latin_words(text: str) -> set[str]:
    return set(_LATIN_WORD.findall(text.lower()))


def _unpaired(text: str) -> int:
    pairs = sum(abs(text.count(opener) - text.count(closer)) for opener, closer in ("()", "[]", "“”"))
    return pairs + text.count('"') % 2


def _facts(text: str) -> tuple[object, ...]:
    return (
        [(number.value, number.scaled) for number in find_numbers(text)],
        _BESIDE_DIGITS.findall(text),
        [value for value in spelt_numbers(text) if value >= _LEAST_SPELT],
        [scale for word in text.split() if (scale := _scale(word)) != 1],
        len(_NEGATION.findall(text)),
    )


@lru_cache(maxsize=1 << 16)
def _scale(word: str) -> Decimal:
    """What a word such as "lakh" multiplies by, even where the number before it is spelt out."""
    return find_numbers(f"1 {word}")[0].scaled
