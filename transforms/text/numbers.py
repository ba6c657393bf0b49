"""Numbers by value, whatever their digits, grouping or scale words."""

import re
import unicodedata
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

_SCALE_WORDS = {
    2: "hundred सौ শত",
    3: "thousand हजार हज़ार হাজার হাজাৰ ஆயிரம்",
    5: "lakh lakhs lac लाख লাখ লক্ষ லட்சம்",
    6: "million मिलियन दशलक्ष মিলিয়ন மில்லியன்",
    7: "crore crores करोड़ करोड कोटी কোটি கோடி",
    9: "billion bn अरब अब्ज बिलियन বিলিয়ন பில்லியன்",
    11: "खरब",
    12: "trillion ट्रिलियन ট্রিলিয়ন",
}
# Each language's words for 0, 1, 2 and so on. A translator may spell out a small number, or do the reverse.
_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty",
    "- first second third fourth fifth sixth seventh eighth ninth tenth",
    "- once twice",
    "- - half third quarter",
    "- - squared cubed",
    "शून्य एक दो तीन चार पांच छह सात आठ नौ दस ग्यारह बारह",
    "- पहले दूसरे तीसरे चौथे पाँच छः",
    "শূন্য এক দুই তিন চার পাঁচ ছয় সাত আট নয় দশ এগারো বারো",
    "- একটি দুটি তিনটি চারটি পাঁচটি ছয়টি সাতটি আটটি নয়টি দশটি",
    "- প্রথম দ্বিতীয় তৃতীয় চতুর্থ পঞ্চম",
)
_TENS = "thirty forty fifty sixty seventy eighty ninety"
_SCALES = {
    unicodedata.normalize("NFC", word): Decimal(10) ** power
    for power, words in _SCALE_WORDS.items()
    for word in words.split()
}
_SPELT = {
    unicodedata.normalize("NFC", word): Decimal(value)
    for words in _COUNTING
    for value, word in enumerate(words.split())
    if word != "-"
}
_SPELT |= {word: Decimal(10 * tens) for tens, word in enumerate(_TENS.split(), 3)} | _SCALES
_WORD = r"[^\s\d.,;:!?।()\"'/-]+"
_GROUPED = r"\d{1,3}(?:,\d{2,3}){0,9},\d{3}(?!\d)"
_NUMBER = re.compile(rf"((?:{_GROUPED}|\d+)(?:\.\d+)?)(?=\s?({_WORD})|)")


class Number(NamedTuple):
    value: Decimal
    # With the scale word that follows it: 1.5 million is 15 lakh.
    scaled: Decimal
    # Its runs of digits: machines break 3.14 into "3. 14", and "1,200" may be a list.
    pieces: tuple[Decimal, ...]


def find_numbers(text: str) -> list[Number]:
    numbers = []
    for digits, word in _NUMBER.findall(text):
        value = Decimal(digits.replace(",", ""))
        scaled = value * _SCALES[word.lower()] if word.lower() in _SCALES else value
        numbers.append(Number(value, scaled, tuple(map(Decimal, re.split("[.,]", digits)))))
    return numbers


def spelt_numbers(text: str) -> list[Decimal]:
    return [_SPELT[word] for word in re.findall(_WORD, text.lower()) if word in _SPELT]


def number_conflict(first: str, second: str) -> str | None:
    """Describe a number in each text that the other lacks. One side alone may well have spelt its number out."""
    ours, theirs = find_numbers(first), find_numbers(second)
    only_ours = _unmatched(ours, theirs, second)
    only_theirs = only_ours and _unmatched(theirs, ours, first)
    return f"{only_ours[0]} against {only_theirs[0]}" if only_theirs else None


def _unmatched(numbers: list[Number], others: list[Number], other_text: str) -> list[Decimal]:
    if numbers and not (missing := {number.value for number in numbers} - {other.value for other in others}):
        return []
    known = set().union(*_readings(others))
    known.update(spelt_numbers(other_text))
    return [
        number.value
        for number, readings in zip(numbers, _readings(numbers), strict=True)
        if number.value in missing and known.isdisjoint(readings)
    ]


def _readings(numbers: list[Number]) -> list[set[object]]:
    """The ways in which each number can be understood, alone or with its neighbour."""
    readings: list[set[object]] = [{number.value, number.scaled, number.pieces} for number in numbers]
    for index, (left, right) in enumerate(pairwise(numbers)):
        joint: set[object] = {left.pieces + right.pieces}
        if left.scaled > max(left.value, right.scaled):
            joint.add(left.scaled + right.scaled)
        readings[index] |= joint
        readings[index + 1] |= joint
    return readings
