"""Tell a translation from its source given back. In a build the filters do this, and give their own reason."""

from collections.abc import Sequence

import polars as pl
import regex

from schemas.languages import get_language
from transforms.filters.untranslated import UntranslatedFilter
from transforms.translate.attempts import Translation
from transforms.translate.masking import mask

# Languages of one script share names, loan words and short phrases.
FEWEST_SHARED_WORDS = 3


def reject_echoes(translations: Sequence[Translation], source: str, target: str) -> None:
    answered = [made for made in translations if made.text]
    sentences = pl.Series([made.sentence for made in answered], dtype=pl.String)
    answers = pl.Series([made.text for made in answered], dtype=pl.String)
    copied = UntranslatedFilter().rejects({source: sentences, target: answers})
    for made, is_copy in zip(answered, copied, strict=True):
        if is_copy and _needs_translating(made, source, target):
            made.text, made.lost = None, []
            made.fail("translation-failed", "the translator gave it back untranslated")


def _needs_translating(made: Translation, source: str, target: str) -> bool:
    """Terms and abbreviations are rightly copied, and so is text that is in the target's script already."""
    script = get_language(source).script
    without_terms = mask(made.sentence, made.terms, "[{}]").text
    words = regex.findall(rf"(?V1)[[{script.pattern}]&&\p{{L}}][\p{{L}}\p{{M}}]+", without_terms)
    if script != get_language(target).script:
        return not all(word.isupper() for word in words)
    return sum(not word[0].isupper() for word in words) >= FEWEST_SHARED_WORDS
