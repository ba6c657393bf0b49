"""IndicTrans2 as a translator, from each of the three forms that its models come in."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

from schemas.languages import get_language
from schemas.translation import TranslateSettings
from transforms.translate.folders import content_hash, kept_folder
from transforms.translate.hub import HubFile
from transforms.translate.indictrans import checkpoints
from transforms.translate.indictrans.exports import (
    ARCHIVES,
    PIECE_MODEL,
    IndicTransFiles,
    english_sides,
    fetch_archive,
    is_english,
)
from transforms.translate.indictrans.text import PLACEHOLDER, TAGS, finish, long_numbers, prepare, rejoin_numbers
from transforms.translate.interface import LanguagePair
from transforms.translate.local import LocalTranslator, join_pieces
from transforms.translate.masking import mask

SHORT_NAME = "indictrans2"
HUB_PREFIX = "ai4bharat/indictrans2-"


class IndicTrans2(LocalTranslator):
    # The limits and the placeholder of the makers' own engine.
    max_source_pieces = 160
    max_output_pieces = 250
    placeholders = ("", PLACEHOLDER, "[{}]")

    @abstractmethod
    def files(self, source: str, target: str) -> IndicTransFiles: ...

    @abstractmethod
    def serves(self, from_english: bool, to_english: bool) -> bool:
        """A model asked for another direction than its own answers in the wrong language, with no error."""

    def supports(self, source: str, target: str) -> bool:
        known = all(get_language(code).flores_code in TAGS for code in (source, target))
        return known and self.serves(source == "en", target == "en")

    def translate(self, sentences: Sequence[str], source: str, target: str, sample: bool = False) -> list[str | None]:
        """Long numbers are hidden. A sentence that loses one is tried again as it was written."""
        masks = [mask(sentence, long_numbers(sentence), PLACEHOLDER) for sentence in sentences]
        texts = self._unmasked([masked.text for masked in masks], source, target, sample)
        again = []
        for place, masked in enumerate(masks):
            texts[place], lost = masked.restore(texts[place] or "", target)
            if lost:
                again.append(place)
        retried = self._unmasked([sentences[place] for place in again], source, target, sample)
        for place, text in zip(again, retried, strict=True):
            texts[place] = text
        return [
            rejoin_numbers(text, sentence) if text else None for text, sentence in zip(texts, sentences, strict=True)
        ]

    def read_answer(self, answer: str, text: str, pair: LanguagePair) -> str:
        # A store may hold answers from before numbers were kept whole.
        return rejoin_numbers(answer, text)

    def model_folder(self, source: str, target: str) -> Path:
        return self.files(source, target).weights

    def encode(self, sentences: Sequence[str], source: str, target: str) -> list[list[str]]:
        import sentencepiece

        pieces = sentencepiece.SentencePieceProcessor(model_file=str(self.files(source, target).piece_model))
        tags = [get_language(code).flores_code for code in (source, target)]
        return [tags + row for row in pieces.encode([prepare(text, source) for text in sentences], out_type=str)]

    def decode(self, hypotheses: Sequence[list[str]], source: str, target: str) -> list[str]:
        return finish([join_pieces(pieces) for pieces in hypotheses], target)

    def _unmasked(self, sentences: list[str], source: str, target: str, sample: bool) -> list[str | None]:
        return super().translate(sentences, source, target, sample)


class DistilledIndicTrans2(IndicTrans2):
    """The makers' two distilled exports. Between two Indic languages it goes through English."""

    def __init__(self, settings: TranslateSettings, cache: str | None) -> None:
        super().__init__(SHORT_NAME, settings)
        self._cache = cache

    def identity(self) -> str:
        return SHORT_NAME

    def serves(self, from_english: bool, to_english: bool) -> bool:
        return True

    def files(self, source: str, target: str) -> IndicTransFiles:
        archive = ARCHIVES[source == "en", target == "en"]
        folder = kept_folder(self._cache, archive.identity, partial(fetch_archive, archive))
        return IndicTransFiles(folder, folder / PIECE_MODEL)

    def folders(self, pairs: Sequence[LanguagePair]) -> list[Path]:
        return super().folders([leg for pair in pairs for leg in _through_english(*pair)])

    def _unmasked(self, sentences: list[str], source: str, target: str, sample: bool) -> list[str | None]:
        *first, last = _through_english(source, target)
        for leg in first:
            sentences = [text or "" for text in super()._unmasked(sentences, *leg, sample=False)]
        return super()._unmasked(sentences, *last, sample)


class ExportedIndicTrans2(IndicTrans2):
    """An unpacked export, of any size."""

    def __init__(self, name: str, export: IndicTransFiles, settings: TranslateSettings) -> None:
        super().__init__(name, settings)
        self._export = export

    def identity(self) -> str:
        return content_hash(self._export.weights)

    def serves(self, from_english: bool, to_english: bool) -> bool:
        return english_sides(self._export.weights) == (from_english, to_english)

    def files(self, source: str, target: str) -> IndicTransFiles:
        return self._export


class ConvertedIndicTrans2(IndicTrans2):
    """A checkpoint for `transformers`, by its name on the hub or its folder."""

    def __init__(self, name: str, model: str, settings: TranslateSettings, cache: str | None) -> None:
        super().__init__(name, settings)
        self._model_name, self._cache = model, cache
        self._identity = content_hash(Path(model)) if Path(model).is_dir() else model

    def identity(self) -> str:
        return self._identity

    def serves(self, from_english: bool, to_english: bool) -> bool:
        return self._english_sides == (from_english, to_english)

    def files(self, source: str, target: str) -> IndicTransFiles:
        convert = partial(checkpoints.convert_checkpoint, self._model_name, self._text_folder)
        weights = kept_folder(self._cache, f"weights of {self._identity}", convert)
        return IndicTransFiles(weights, self._text_folder / PIECE_MODEL)

    def folders(self, pairs: Sequence[LanguagePair]) -> list[Path]:
        return [self._text_folder, *super().folders(pairs)]

    @cached_property
    def _text_folder(self) -> Path:
        fetch = partial(checkpoints.fetch_text_files, self._model_name)
        return kept_folder(self._cache, f"text of {self._identity}", fetch)

    @cached_property
    def _english_sides(self) -> tuple[bool, ...]:
        return tuple(map(is_english, checkpoints.vocabularies(self._text_folder)))


def archives_for(pairs: Sequence[LanguagePair]) -> list[HubFile]:
    legs = (leg for pair in pairs for leg in _through_english(*pair))
    return list(dict.fromkeys(ARCHIVES[source == "en", target == "en"] for source, target in legs))


def _through_english(source: str, target: str) -> list[LanguagePair]:
    return [(source, target)] if "en" in (source, target) else [(source, "en"), ("en", target)]
