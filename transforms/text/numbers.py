"""Numbers by value, whatever their digits, grouping, scale words or fraction words."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import cache
from itertools import pairwise
from math import prod
from typing import NamedTuple

from schemas.languages import Language, get_language
from transforms.text.number_words import numerals

# Arabic has separators of its own, and East Asian text wide ones.
_SEPARATORS = re.compile(r"(?<=\d)[٫٬．](?=\d)")
_PLAIN_SEPARATORS = {"٫": ".", "٬": ",", "．": "."}
_WITH_POINT = r"(?:\d{1,3}(?:,\d{2,3}){0,9},\d{3}(?!\d)|\d+)(?:\.\d+)?"
_WITH_COMMA = r"\d{1,3}(?:\.\d{3}){1,9}(?!\d)(?:,\d+)?|\d+(?:[.,]\d+)?"
# The day and the month of 15.3.2004 are numbers of their own.
_PART_OF_DATE = r"\d\d?(?=\.\d\d?\.\d\d)|(?<=\d\.)\d\d?(?=\.\d\d)"
_SIGNS = "¼½¾"
# English words after a number that give it a second reading.
_AFTERNOON = re.compile(r"(?::\d\d)? ?p\.?m\b", re.IGNORECASE)
_CENTURY = re.compile(r"(?:th|st|nd|rd)[ -]centur", re.IGNORECASE)
_LONGEST_NUMBER_WORD = 14


class Number(NamedTuple):
    # With the fraction that a word beside it adds: साढ़े 3 is 3.5.
    value: Decimal
    # With the scale words that follow it: 1.5 million is 15 lakh.
    scaled: Decimal
    # Its runs of digits: machines break 3.14 into "3. 14", and "1,200" may be a list.
    pieces: tuple[Decimal, ...]
    # Where it is in the text.
    span: tuple[int, int]


def find_numbers(text: str, language: str = "en") -> list[Number]:
    facts = get_language(language)
    words, (pattern, scale_pattern) = numerals(facts), _patterns(facts)
    text = _SEPARATORS.sub(lambda separator: _PLAIN_SEPARATORS[separator[0]], text)
    numbers = []
    for found in pattern.finditer(text):
        digits, sign, fraction, scale_words = found.groups()
        if digits.isdecimal():
            value = Decimal(digits)
            pieces: tuple[Decimal, ...] = (value,)
        else:
            value, pieces = _value(digits, facts), tuple(map(Decimal, re.split("[.,]", digits)))
        added = words.add_to_previous[fraction.lower()] if fraction else Decimal(unicodedata.numeric(sign or "0"))
        if words.add_to_next:
            added += words.add_to_next.get(_word_before(text, found.start()), 0)
        if added:
            value += added
            # As a time of day, साढ़े 3 is 3:30.
            pieces = (value // 1, value % 1 * 60) if value < 24 else (value,)
        scales = (words.scales[word] for word in scale_pattern.findall(scale_words.lower())) if scale_words else ()
        numbers.append(Number(value, prod(scales, start=value), pieces, found.span(1)))
    return numbers


def number_conflict(first: str, second: str, languages: tuple[str, str]) -> str | None:
    """Describe a number in each text that the other lacks. One side alone may well have spelt its number out."""
    ours, theirs = find_numbers(first, languages[0]), find_numbers(second, languages[1])
    our_values, their_values = {number.value for number in ours}, {number.value for number in theirs}
    if our_values <= their_values or their_values <= our_values:
        return None
    our_readings, their_readings = _readings(ours, first, languages[0]), _readings(theirs, second, languages[1])
    only_ours = _unmatched(ours, our_readings, their_readings, second, languages[1])
    only_theirs = only_ours and _unmatched(theirs, their_readings, our_readings, first, languages[0])
    return f"{only_ours[0]} against {only_theirs[0]}" if only_theirs else None


@cache
def _patterns(language: Language) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A number with the words that belong to it, and one scale word."""
    words = numerals(language)
    digits = _WITH_COMMA if language.numbers.decimal_comma else _WITH_POINT
    # Most languages add endings to a scale word, but "lac" does not begin "lack".
    scale = rf"(?:{_any_of(words.scales)})(?![a-z])"
    fraction = rf"(?: ?([{_SIGNS}])|[ -]?({_any_of(words.add_to_previous)})(?![^\s.,;:?!)-]))?"
    number = rf"(?=\d)({_PART_OF_DATE}|{digits})(?ai:{fraction}((?:[ -]?{scale}){{0,2}}))"
    return re.compile(number), re.compile(scale)


def _word_before(text: str, place: int) -> str:
    return text[max(0, place - _LONGEST_NUMBER_WORD) : place].rstrip().rpartition(" ")[2].lstrip("(\"'“‘").lower()


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"


def _value(digits: str, language: Language) -> Decimal:
    grouped_by_stops = language.numbers.decimal_comma and ("," in digits or digits[-4:-3] == ".")
    return Decimal(digits.replace(".", "").replace(",", ".") if grouped_by_stops else digits.replace(",", ""))


def _unmatched(
    numbers: list[Number], readings: list[set[object]], others: list[set[object]], other_text: str, other_language: str
) -> list[Decimal]:
    known = set().union(*others)
    left = [(number, ways) for number, ways in zip(numbers, readings, strict=True) if known.isdisjoint(ways)]
    words = numerals(get_language(other_language))
    for spelt in (words.spelt, words.spelt_with_scales):
        if left and (values := spelt(other_text)):
            left = [(number, ways) for number, ways in left if ways.isdisjoint(values)]
    return [number.value for number, _ in left]


def _readings(numbers: list[Number], text: str, language: str) -> list[set[object]]:
    """The ways in which each number can be understood, alone or with its neighbour."""
    readings = [_own_readings(number, text, get_language(language)) for number in numbers]
    for index, (left, right) in enumerate(pairwise(numbers)):
        joint: set[object] = {left.pieces + right.pieces}
        if left.scaled > max(left.value, right.scaled):
            joint.add(left.scaled + right.scaled)
        between = text[left.span[1] : right.span[0]]
        # 16 000, and 16, 000.
        if between in (" ", ", ") and len(text[slice(*right.span)].replace(",", ".").partition(".")[0]) == 3:
            joint.add(1000 * left.value + right.value)
        if between == ":":
            hour = left.value + 12 * bool(left.value < 12 and _AFTERNOON.match(text, right.span[1]))
            joint |= {(hour, right.value), 100 * hour + right.value}
        # In "4 to 5 million", the scale word is for both.
        if len(between) <= len(" and ") and right.scaled > right.value > 0:
            readings[index].add(left.value * right.scaled / right.value)
        readings[index] |= joint
        readings[index + 1] |= joint
    return readings


def _own_readings(number: Number, text: str, language: Language) -> set[object]:
    value, end = number.value, number.span[1]
    readings: set[object] = {value, number.scaled, number.pieces}
    # Sinhala and Swahili put the scale word first.
    if scale := numerals(language).scales.get(_word_before(text, number.span[0])):
        readings.add(value * scale)
    if value < 12 and _AFTERNOON.match(text, end):
        readings |= {value + 12, (number.pieces[0] + 12, *number.pieces[1:])}
    elif value <= 21 and _CENTURY.match(text, end):
        readings.add(100 * (value - 1))
    elif 1000 < value < 3000:
        # The 1960s are also the 60s, and the 1800s the 19th century.
        decade_or_century = value % 100 or value // 100 + 1
        readings.add(decade_or_century if text[end : end + 1] == "s" else value - language.numbers.year_offset)
    return readings
