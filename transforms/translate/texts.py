"""Translate running text and subtitles. The `translate` command and the page of `serve` both go through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

import polars as pl

from schemas.languages import get_language
from transforms.text.normalise import normalise
from transforms.text.segment import join_text
from transforms.text.sentences import split_sentences
from transforms.translate.attempts import Translation
from transforms.translate.echoes import reject_echoes
from transforms.translate.interface import Surroundings
from transforms.translate.sentences import SentenceTranslator, Workload

# Lectures in Indian languages are full of English terms, so a text is in the wrong script only below this share.
LEAST_OWN_SCRIPT = 0.1


@dataclass(frozen=True)
class TranslatedLine:
    sentences: list[Translation]
    language: str

    @property
    def text(self) -> str:
        """A sentence with no translation stays as it was written."""
        return join_text((made.text or made.sentence for made in self.sentences), self.language)

    @property
    def failed(self) -> bool:
        return not any(made.text for made in self.sentences)


def sentences_of_lines(lines: Sequence[str], language: str) -> list[list[str]]:
    """Models are trained on single sentences, and drop some of a paragraph's."""
    return [split_sentences(line, language) for line in normalise(pl.Series(lines, dtype=pl.String))]


def cost_of_lines(translator: SentenceTranslator, lines: Sequence[list[str]]) -> Workload:
    sentences = list(chain.from_iterable(lines))
    return translator.cost(sentences, _surroundings(translator, sentences))


def translate_lines(translator: SentenceTranslator, lines: Sequence[list[str]]) -> list[TranslatedLine]:
    """Each line is given as its sentences."""
    sentences = list(chain.from_iterable(lines))
    translations = translator.translate(sentences, _surroundings(translator, sentences))
    reject_echoes(translations, translator.source, translator.target)
    made = iter(translations)
    return [TranslatedLine(list(islice(made, len(line))), translator.target) for line in lines]


def script_warning(lines: Sequence[list[str]], code: str) -> str | None:
    """Say so if the text cannot be in the language that it is translated from."""
    language, sentences = get_language(code), pl.Series(list(chain.from_iterable(lines)), dtype=pl.String)
    letters = int(sentences.str.count_matches(r"\p{L}").sum())
    own = sentences.str.count_matches(rf"[[{language.script.pattern}]&&\p{{L}}]").sum()
    return f"The text is not in the script of {language.name}." if own < LEAST_OWN_SCRIPT * letters else None


def _surroundings(translator: SentenceTranslator, sentences: list[str]) -> dict[str, Surroundings]:
    """A repeated sentence is translated once, in the context of its first place."""
    found: dict[str, Surroundings] = {}
    if translator.translator.reads_context:
        for place, sentence in enumerate(sentences):
            before = sentences[max(0, place - translator.settings.context) : place]
            found.setdefault(sentence, Surroundings(before=tuple(before)))
    return found
