"""Tell a translation from its source given back. In a build the filters do this, and give their own reason."""

from collections.abc import Sequence

import regex

from schemas.languages import get_language
from transforms.translate.attempts import Translation
from transforms.translate.masking import mask

# As the filter `untranslated` has it, whose compiled code would take longer to load than a few lines to translate.
MOST_COPIED = 0.85
# Languages of one script share names, loan words and short phrases.
FEWEST_SHARED_WORDS = 3

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]+")


def reject_echoes(translations: Sequence[Translation], source: str, target: str) -> None:
    for made in translations:
        if made.text and _is_echo(made.text, made, source, target):
            made.text, made.lost = None, []
            made.fail("translation-failed", "the translator gave it back untranslated")


def _is_echo(answer: str, made: Translation, source: str, target: str) -> bool:
    answered, given = _WORD.findall(answer.casefold()), set(_WORD.findall(made.sentence.casefold()))
    if sum(word in given for word in answered) <= MOST_COPIED * len(answered):
        return False
    # Terms and abbreviations are rightly copied, and so are words that are in the target's script already.
    script = get_language(source).script
    words = _WORD.findall(mask(made.sentence, made.terms, "[{}]").text)
    copied = [word for word in words if word.casefold() in answered and regex.match(f"[{script.pattern}]", word)]
    if script != get_language(target).script:
        return not all(word.isupper() for word in copied)
    return sum(not word[0].isupper() for word in copied) >= FEWEST_SHARED_WORDS
