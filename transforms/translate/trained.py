"""A model made by `edu-corpus train`, as a translator. It runs on CTranslate2 and needs no PyTorch."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from schemas.errors import UserError
from schemas.languages.lookup import use_languages, user_languages
from schemas.training import RECORD_FILE, Direction, read_record
from schemas.translation import TranslateSettings
from transforms.translate.folders import content_hash
from transforms.translate.interface import LanguagePair
from transforms.translate.local import LocalTranslator
from transforms.translate.model_text import Vocabulary, from_model_script, to_model_script
from transforms.translate.term_tags import remove_tags, tag_terms

EXPORT_FOLDER = "ctranslate2"


def is_trained_model(spec: str) -> bool:
    return Path(spec, RECORD_FILE).is_file()


class TrainedTranslator(LocalTranslator):
    def __init__(self, folder: str | Path, settings: TranslateSettings) -> None:
        self.folder = Path(folder).resolve()
        super().__init__(self.folder.name, settings)
        self.record = read_record(folder)
        if any(found["code"] not in user_languages() for found in self.record.language_files):
            use_languages(self.record.language_files)
        # It has seen nothing longer.
        self.max_source_pieces = self.record.settings.max_pieces
        if self.record.architecture.endswith("t5"):
            # Its activations overflow float16.
            self.gpu_type = "bfloat16"

    def identity(self) -> str:
        return content_hash(self.folder / EXPORT_FOLDER)

    def supports(self, source: str, target: str) -> bool:
        return any((found.source, found.target) == (source, target) for found in self.record.directions)

    def directions(self, languages: Sequence[str]) -> list[LanguagePair]:
        return list(dict.fromkeys((found.source, found.target) for found in self.record.directions))

    def model_folder(self, source: str, target: str) -> Path:
        return self.folder / EXPORT_FOLDER

    def encode(self, sentences: Sequence[str], source: str, target: str) -> list[list[str]]:
        if self.record.settings.term_tags:
            sentences = [tag_terms(sentence) for sentence in sentences]
        texts = to_model_script(pl.Series(sentences, dtype=pl.String), source, self.record.settings.one_script)
        encoded = self.vocabulary.encode(texts, self._direction(source, target).source_tags)
        return [[self.vocabulary.pieces[index] for index in ids] for ids in encoded]

    def target_prefix(self, target: str) -> list[str]:
        return next(list(found.target_tags) for found in self.record.directions if found.target == target)

    def decode(self, hypotheses: Sequence[list[str]], source: str, target: str) -> list[str]:
        texts = self.vocabulary.decode(hypotheses)
        if self.record.settings.term_tags:
            texts = remove_tags(texts)
        return from_model_script(texts, target, self.record.settings.one_script).to_list()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.folder)

    def _direction(self, source: str, target: str) -> Direction:
        for found in self.record.directions:
            if (found.source, found.target) == (source, target):
                return found
        raise UserError(f"{self.name} does not translate from {source} to {target}")
