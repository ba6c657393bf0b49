"""Hide a sentence's terms behind numbered placeholders, and put them back into its translation."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import count

from schemas.languages import get_language
from transforms.text.terms import Term


@dataclass(frozen=True)
class Masked:
    text: str
    form: str
    terms: dict[int, str]

    def restore(self, translation: str, language: str) -> tuple[str, list[str]]:
        """Also return the terms whose placeholder did not come back exactly once."""
        if not self.terms:
            return translation, []
        pattern = _pattern(self.form, get_language(language).placeholder_spellings)
        seen = Counter(int(number) for number in pattern.findall(translation))
        restored = pattern.sub(lambda found: self.terms.get(int(found[1]), found[0]), translation)
        return restored, [term for number, term in self.terms.items() if seen[number] != 1]


def mask(text: str, terms: list[Term], form: str) -> Masked:
    """`form` is like `[{}]`. The empty form masks nothing."""
    if not form or not terms:
        return Masked(text, form, {})
    taken = {int(number) for number in _pattern(form).findall(text)}
    # A bare number needs three digits to stay a number: a translator would spell out 1.
    numbers = (number for number in count(901 if form == "{}" else 1) if number not in taken)
    pieces, hidden, done = [], {}, 0
    for term, number in zip(terms, numbers, strict=False):
        pieces += [text[done : term.start], form.format(number)]
        hidden[number] = term.expected
        done = term.end
    return Masked("".join(pieces) + text[done:], form, hidden)


@cache
def _pattern(form: str, spellings: tuple[str, ...] = ()) -> re.Pattern[str]:
    """Translators space a placeholder out, change its brackets, case and digits, and spell its letters their way."""
    letters = "|".join(map(re.escape, ("ID", *spellings)))
    loose = {"[": r"[\[［【] ?", "]": r" ?[\]］】]", "<ID": rf"(?:[<\[] ?)?(?:{letters}) ?", ">": r"(?: ?[>\]])?"}
    before, after = (loose.get(side, re.escape(side)) for side in form.split("{}"))
    return re.compile(rf"{before}(?<!\d)(\d{{1,9}})(?!\d){after}", re.IGNORECASE)
