"""Translate a test set."""

from collections.abc import Sequence

from schemas.translation import TranslateSettings
from transforms.text.terms import read_glossary
from transforms.translate.interface import Translator, calls
from transforms.translate.local import LocalTranslator
from transforms.translate.price import approve
from transforms.translate.sentences import SentenceTranslator


def translate_test_set(
    translator: Translator, sentences: Sequence[str], source: str, target: str, settings: TranslateSettings, cache: str
) -> list[str]:
    """One text for each sentence, which is empty where the translator failed.

    A local model is scored on its own output. Any other translator goes through the store and keeps to the budget.
    """
    if isinstance(translator, LocalTranslator):
        found = (translator.translate(sentences[call], source, target) for call in calls(sentences, translator))
        return [text or "" for texts in found for text in texts]
    glossary = read_glossary(settings.glossary, (source, target))
    direction = SentenceTranslator(translator, source, target, settings, cache, glossary)
    if translator.budget(settings.budget) is not None:
        direction.allowance = approve(translator, direction.cost(sentences), settings.budget)
    return [made.text or "" for made in direction.translate(sentences)]
