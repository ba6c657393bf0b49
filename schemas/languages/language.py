"""What is known about a language. The fields are the keys of its data file, and docs/languages.md explains them."""

import unicodedata
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, PlainValidator, with_config

from schemas.languages.scripts import Script, get_script


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _split(words: Any) -> Any:
    return words.split() if isinstance(words, str) else words


Text = Annotated[str, AfterValidator(_nfc)]
# A file gives words as one string with spaces between them, or as a list.
WordSet = Annotated[frozenset[Text], BeforeValidator(_split)]
WordList = Annotated[tuple[Text, ...], BeforeValidator(_split)]
# An empty string says that there is none: TOML has no null.
OptionalCode = Annotated[str | None, AfterValidator(lambda code: code or None)]
_no_other_keys = with_config(ConfigDict(extra="forbid"))


@_no_other_keys
@dataclass(frozen=True)
class SentenceWords:
    """Words that tell whether a mark ends a sentence."""

    # Marks that end a sentence, beside those of the script.
    marks: str = ""
    # Abbreviations that never end a sentence: titles, and initials in a script without capitals.
    leading: WordSet = frozenset()
    # Abbreviations only before a number, as in "No. 5".
    numbering: WordSet = frozenset()
    # Abbreviations that end a sentence only when an opener follows.
    trailing: WordSet = frozenset()
    # Words that often open a sentence, and are nobody's name.
    openers: WordSet = frozenset()
    # Words that carry a sentence on after a quotation. Where there are capitals, any small letter does.
    continuers: WordSet = frozenset()
    # Whether a stop after a number makes it an ordinal, as in "am 3. Mai".
    ordinal_stop: bool = False


@_no_other_keys
@dataclass(frozen=True)
class SpeechWords:
    """Words that help to tidy speech, and to cut it where it has no punctuation."""

    # Hesitations. `+` repeats the letter before it.
    fillers: WordList = ()
    # Said twice in a row, these are a stutter. For most words of Indian languages, doubling is grammar.
    never_doubled: WordList = ()
    # A new sentence is likely, possible, or hardly possible, before these.
    likely_first: WordSet = frozenset()
    possibly_first: WordSet = frozenset()
    never_first: WordSet = frozenset()
    # A sentence often ends, or never does, with these.
    likely_last: WordSet = frozenset()
    never_last: WordSet = frozenset()
    # The endings of verbs that close a sentence, where there are too many such words to list.
    last_endings: WordList = ()


@_no_other_keys
@dataclass(frozen=True)
class NumberWords:
    # Each list counts from 0. `-` stands for a number that has no word there, and `/` parts two spellings.
    counting: tuple[WordList, ...] = ()
    # Other words by their value, such as डेढ़ for 1.5.
    values: dict[Decimal, WordSet] = field(default_factory=dict)
    # Words that multiply a number, by their power of ten.
    scales: dict[int, WordSet] = field(default_factory=dict)
    # Words that add to the number after them, by how much: साढ़े 3 is 3.5, and पौने 3 is 2.75.
    add_to_next: dict[Decimal, WordSet] = field(default_factory=dict)
    # The same for the number before them: 3 அரை is 3.5.
    add_to_previous: dict[Decimal, WordSet] = field(default_factory=dict)
    # Whether 1.234,5 is how the language writes 1,234.5.
    decimal_comma: bool = False
    # What its calendar adds to a year of the common era.
    year_offset: int = 0


@_no_other_keys
@dataclass(frozen=True)
class HeadingWords:
    """The words of a transcript's running heads and title block."""

    page: WordList = ()
    # They stand before a number, as in "Lecture 12".
    lecture: WordList = ()
    # How the line that names the institute begins.
    institute: WordList = ()


@_no_other_keys
@dataclass(frozen=True, eq=False)
class Language:
    """Each definition is made once and compared by identity, so a cache that is keyed by it never goes stale."""

    # The name of its column: `te`, `sat`, `ind`, `mni_Mtei`. It never holds a hyphen, which joins a corpus's codes.
    code: str
    # BCP 47, for HTML, TMX, XLIFF and the dataset card: `te`, `sat`, `id`, `mni-Mtei`.
    tag: str
    name: Text
    native_name: Text
    script: Annotated[Script, PlainValidator(get_script)]
    # ISO 639-3.
    long_code: str
    # What FLORES-200, NLLB and IndicTrans2 call it, if they have it.
    flores_code: str
    # None where Google Translate is known to lack it.
    google_code: OptionalCode
    # Its code for language identifiers, which need not know it. None where they are known to mistake it.
    identifier_code: OptionalCode
    # None where IndicNLP does not have its script.
    indicnlp_code: OptionalCode = None
    # None where NPTEL does not publish in it.
    nptel_name: OptionalCode = None
    # More names and codes by which files and columns call it.
    other_names: WordList = ()
    # Languages in the same script that turn up in its place.
    look_alikes: WordList = ()
    # Frequent words that no look-alike has. A sentence full of them needs no identifier.
    common_words: Text = ""
    negations: WordSet = frozenset()
    # How translators spell the letters of a placeholder such as `<ID1>`.
    placeholder_spellings: WordList = ()
    sentences: SentenceWords = SentenceWords()
    speech: SpeechWords = SpeechWords()
    numbers: NumberWords = NumberWords()
    headings: HeadingWords = HeadingWords()
    # Frequent words that translations keep, by their meaning. English's file has every meaning.
    basic_words: dict[str, Text] = field(default_factory=dict)

    @property
    def direction(self) -> Literal["ltr", "rtl"]:
        return "rtl" if self.script.right_to_left else "ltr"

    @property
    def spaced(self) -> bool:
        """Whether spaces stand between words."""
        return self.script.spaced

    @property
    def sentence_marks(self) -> str:
        return self.sentences.marks + self.script.sentence_marks
