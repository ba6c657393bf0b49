"""What no edit may change, whatever it is expected to gain."""

from collections import Counter

import regex

from schemas.languages import LATIN, get_language
from transforms.text.number_words import numerals
from transforms.text.numbers import find_numbers
from transforms.text.terms import Glossary, find_terms, lost_terms

# A sign, a unit or an operator is part of a number's meaning.
_BESIDE_DIGITS = regex.compile(r"(?<![\w-])[-−](?=\d)|(?<=\d ?)[-–:/](?= ?\d)|[%‰°\p{Sc}\p{Sm}\p{No}]")
# People often add or drop a word for "one", which is also the article, and "first" is also "before".
_OFTEN_DROPPED = (0, 1)
_LATIN_WORD = regex.compile("[a-z]+")
_WORD = regex.compile(r"\w+")


class Guard:
    """For one sentence."""

    def __init__(self, source: str, machine: str, languages: tuple[str, str], glossary: Glossary) -> None:
        language = self._language = languages[1]
        self._terms = find_terms(source, *languages, glossary), find_terms(machine, language, language, glossary)
        self._lost = [Counter(lost_terms(terms, machine)) for terms in self._terms]
        self._facts = _facts(machine, language)
        self._unpaired = _unpaired(machine)
        # In a language with another script, a Latin word from neither text was remembered from some other sentence.
        self._latin = None if get_language(language).script == LATIN else _latin_words(f"{source} {machine}")

    def allows(self, edited: str) -> bool:
        kept = zip(self._terms, self._lost, strict=True)
        return (
            _facts(edited, self._language) == self._facts
            and all(Counter(lost_terms(terms, edited)) <= lost for terms, lost in kept)
            and _unpaired(edited) <= self._unpaired
            and (self._latin is None or _latin_words(edited) <= self._latin)
        )


def _latin_words(text: str) -> set[str]:
    return set(_LATIN_WORD.findall(text.lower()))


def _unpaired(text: str) -> int:
    pairs = sum(abs(text.count(opener) - text.count(closer)) for opener, closer in ("()", "[]", "“”"))
    return pairs + text.count('"') % 2


def _facts(text: str, code: str) -> tuple[object, ...]:
    language = get_language(code)
    number_words, words = numerals(language), _WORD.findall(text.lower())
    negations = language.negations | get_language("en").negations
    return (
        [(number.value, number.scaled) for number in find_numbers(text, code)],
        _BESIDE_DIGITS.findall(text),
        # Scale words are among these, so "lakh" counts even where the number before it is spelt out.
        [value for value in number_words.spelt(text) if value not in _OFTEN_DROPPED],
        [number_words.add_to_next[word] for word in words if word in number_words.add_to_next],
        sum(word in negations for word in words),
    )
