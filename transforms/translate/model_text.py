"""Text as a model of `edu-corpus train` sees it. The trainer and the translator both go through here."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import polars as pl
import sentencepiece

from schemas.languages import DEVANAGARI, get_language
from transforms.text.normalise import where_unclean
from transforms.translate.local import END, load_tokenizer
from transforms.translate.term_tags import TERM_CLOSE, TERM_OPEN

SENTENCEPIECE_FILE = "vocabulary.model"
# A fine-tuned pretrained model keeps the tokeniser that it came with.
TOKENIZER_FILE = "tokenizer.json"
# Joins two inputs in one source text, such as a sentence and its machine translation.
SEPARATOR = "<sep>"
# Each is one piece wherever it stands in a text.
INLINE_SYMBOLS = (TERM_OPEN, TERM_CLOSE, SEPARATOR)

_DEVANAGARI_LAYOUT = ("Beng", "Guru", "Gujr", "Orya", "Taml", "Telu", "Knda", "Mlym")
# Devanagari letters that other scripts lack, and the nearest that they have. A model copies them from Hindi names.
_NEAREST = str.maketrans("वळऴऩऱऍऎऑऒॅॆॉॊ", "बललनरएएअओेेाो")


@cache
def _script_tables(language: str) -> tuple[dict[str, str], dict[str, str]]:
    """IndicNLP's transliteration to Devanagari and back, as tables that never give an unassigned code point."""
    code, script = get_language(language).indicnlp_code, get_language(language).script
    # Sinhala's block is laid out in another order, and the other scripts have no letter-for-letter match.
    if code is None or script.code not in _DEVANAGARI_LAYOUT:
        return {}, {}
    from indicnlp.transliterate.unicode_transliterate import UnicodeIndicTransliterator

    convert = UnicodeIndicTransliterator.transliterate
    assigned = [chr(point) for point in script.letters[0] if unicodedata.category(chr(point)) != "Cn"]
    forth = {letter: convert(letter, code, "hi") for letter in assigned}
    back = {shared: letter for letter, shared in forth.items()}
    for letter in map(chr, DEVANAGARI.letters[0]):
        nearest = [convert(spelling, "hi", code) for spelling in (letter, letter.translate(_NEAREST))]
        back.setdefault(letter, next((found for found in nearest if found in forth), letter))
    return forth, back


def to_model_script(texts: pl.Series, language: str, one_script: bool) -> pl.Series:
    texts = where_unclean(texts, lambda some: some.str.normalize("NFC").str.replace_all(r"\s+", " ").str.strip_chars())
    table = _script_tables(language)[0] if one_script else {}
    return texts.str.replace_many(table) if table else texts


def from_model_script(texts: pl.Series, language: str, one_script: bool) -> pl.Series:
    table = _script_tables(language)[1] if one_script else {}
    texts = texts.str.replace_many(table) if table else texts
    # Byte pieces can spell a line break, which would shift every later line of a file.
    return texts.str.replace_all(r"[\s\p{Cc}]+", " ").str.strip_chars().str.normalize("NFC")


class Vocabulary:
    """The pieces of the model in a folder, whichever kind of tokeniser it has."""

    def __init__(self, folder: Path) -> None:
        self.pretrained = (folder / TOKENIZER_FILE).exists()
        self.file = folder / (TOKENIZER_FILE if self.pretrained else SENTENCEPIECE_FILE)
        if self.pretrained:
            self._tokenizer = load_tokenizer(self.file)
            self.ids: dict[str, int] = self._tokenizer.get_vocab()
        else:
            self._processor = sentencepiece.SentencePieceProcessor(model_proto=self.file.read_bytes())
            self.ids = {self._processor.id_to_piece(index): index for index in range(len(self._processor))}
        self.pieces = {index: piece for piece, index in self.ids.items()}

    def encode(self, texts: pl.Series, tags: Sequence[str] = ()) -> list[list[int]]:
        """The ids of the tags, the text and the end token."""
        if self.pretrained:
            encoded = [found.ids for found in self._tokenizer.encode_batch(texts.to_list(), add_special_tokens=False)]
        else:
            encoded = self._processor.encode(texts.to_list())
        first, last = [self.ids[tag] for tag in tags], self.ids[END]
        return [[*first, *ids, last] for ids in encoded]

    def decode(self, hypotheses: Sequence[list[str]]) -> pl.Series:
        """Text from pieces, without any tag among them."""
        encoded = [[self.ids[piece] for piece in pieces if piece in self.ids] for pieces in hypotheses]
        decode = self._tokenizer.decode if self.pretrained else self._processor.decode
        return pl.Series([decode(ids) for ids in encoded], dtype=pl.String)
