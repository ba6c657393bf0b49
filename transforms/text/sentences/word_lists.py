"""The words that help to cut a language's text into sentences."""

from dataclasses import replace
from functools import cache

from schemas.languages import Language
from schemas.languages.language import SentenceWords


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@cache
def sentence_words(language: Language) -> SentenceWords:
    """Those of its data file. A language in an alphabet that lists no abbreviations gets Moses', if it has any."""
    words = language.sentences
    if words.leading or words.trailing or not language.script.has_capitals:
        return words
    from sacremoses.corpus import NonbreakingPrefixes

    lists = NonbreakingPrefixes()
    code = language.identifier_code if language.identifier_code in lists.available_langs else "en"
    entries = [entry.partition(" ") for entry in lists.words(code)]
    # Initials and ordinals have rules of their own.
    always = {word for word, _, condition in entries if not condition and not word.isdigit()}
    return replace(
        words,
        leading=frozenset(word for word in always if word.istitle() and len(word) > 1),
        numbering=frozenset(word.lower() for word, _, condition in entries if condition),
        trailing=frozenset(word for word in always if word.islower()),
    )
