"""The words that help to cut a language's text into sentences."""

from dataclasses import replace
from functools import cache

from schemas.languages import Language
from schemas.languages.language import SentenceWords, SpeechWords


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Where speech is cut decides its rows' ids, and people's edits find their rows by id. So these languages, in which
# datasets have been built, keep their own lists, while the aligner's in their data files may be tuned.
_FIXED_PAUSE_WORDS = {
    "en": SpeechWords(
        likely_first=word_set("so now but okay ok let's however"),
        possibly_first=word_set("and because if we i this it's that's there's"),
        likely_last=word_set("right okay"),
        never_last=word_set(
            "the a an of to and or but so in on for with from by at as is are was be that if because we i my our your "
            "their very"
        ),
    ),
    "hi": SpeechWords(
        likely_first=word_set("तो अब लेकिन इसलिए"),
        possibly_first=word_set("और"),
        likely_last=word_set("है हैं था थे थी होगा"),
        never_last=word_set("और का के की कि"),
    ),
    "bn": SpeechWords(
        likely_first=word_set("তাই এখন কিন্তু সুতরাং তাহলে"),
        possibly_first=word_set("এবং আর"),
        likely_last=word_set("হয় হবে আছে ছিল"),
        never_last=word_set("এবং একটি"),
    ),
}


def pause_words(language: Language) -> SpeechWords:
    """The words that suggest where a sentence ends in speech without punctuation."""
    return _FIXED_PAUSE_WORDS.get(language.code, language.speech)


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
