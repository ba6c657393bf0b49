"""The words that spell a number, multiply it or add a fraction to it."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from schemas.languages import ALL_SENTENCE_MARKS, Language, get_language

WORD = rf"[^\s\d,;:،，、()\"'“”‘’/{re.escape(ALL_SENTENCE_MARKS)}-]+"
_WORDS = re.compile(WORD)
# Chinese and Japanese. Unicode knows their values.
_HAN_DIGITS, _HAN_SCALES = "〇零一二两兩三四五六七八九", "十百千万萬亿億"
_HAN_NUMBER = re.compile(f"[{_HAN_DIGITS}{_HAN_SCALES}]+")


@dataclass(frozen=True)
class Numerals:
    """A language's number words, and those of English, which turn up in every language."""

    values: dict[str, Decimal]
    scales: dict[str, Decimal]
    add_to_next: dict[str, Decimal]
    add_to_previous: dict[str, Decimal]
    uses_han: bool

    def spelt(self, text: str) -> list[Decimal]:
        """The value of each number word. A word such as साढ़े counts in the one after it."""
        words = _WORDS.findall(text.lower())
        values = [
            self.values[word] + self.add_to_next.get(previous, 0)
            for previous, word in zip(["", *words], words, strict=False)
            if word in self.values
        ]
        return values + list(map(_han_value, _HAN_NUMBER.findall(text))) if self.uses_han else values

    def spelt_with_scales(self, text: str) -> list[Decimal]:
        """The values of डेढ़ लाख, साढ़े तीन हज़ार, सवा करोड़ and "two million"."""
        words = ["", "", *_WORDS.findall(text.lower())]
        return [
            self._multiplier(before, previous) * self.scales[word]
            for before, previous, word in zip(words, words[1:], words[2:], strict=False)
            if word in self.scales
        ]

    def _multiplier(self, before: str, word: str) -> Decimal:
        if word in self.values:
            return self.values[word] + self.add_to_next.get(before, 0)
        return Decimal(1) + self.add_to_next.get(word, 0)


@cache
def numerals(language: Language) -> Numerals:
    values: dict[str, Decimal] = {}
    scales: dict[str, Decimal] = {}
    add_to_next: dict[str, Decimal] = {}
    add_to_previous: dict[str, Decimal] = {}
    for words in (get_language("en").numbers, language.numbers):
        for counting in words.counting:
            values |= {word: Decimal(value) for value, forms in enumerate(counting) for word in forms.split("/")}
        values |= _by_word(words.values)
        scales |= _by_word({Decimal(10) ** power: forms for power, forms in words.scales.items()})
        add_to_next |= _by_word(words.add_to_next)
        add_to_previous |= _by_word(words.add_to_previous)
    values.pop("-", None)
    # Marathi and Gujarati write साडेतीन as one word.
    joined = {start + word: part + value for start, part in add_to_next.items() for word, value in values.items()}
    uses_han = "Hani" in language.script.unicode_scripts and not language.spaced
    if uses_han:
        scales |= {sign: _sign_value(sign) for sign in _HAN_SCALES}
    return Numerals(joined | values | scales, scales, add_to_next, add_to_previous, uses_han)


def _by_word(words: dict[Decimal, frozenset[str]]) -> dict[str, Decimal]:
    return {word.lower(): value for value, forms in words.items() for word in forms}


def _sign_value(sign: str) -> Decimal:
    return Decimal(2 if sign in "两兩" else int(unicodedata.numeric(sign)))


def _han_value(signs: str) -> Decimal:
    """三万五千 is 35000, and 二〇二一 is 2021."""
    total = group = digits = Decimal(0)
    for sign in signs[:20]:
        value = _sign_value(sign)
        if value < 10:
            digits = 10 * digits + value
        elif value < 10_000:
            group, digits = group + (digits or 1) * value, Decimal(0)
        else:
            total, group, digits = total + ((group + digits) or 1) * value, Decimal(0), Decimal(0)
    return total + group + digits
