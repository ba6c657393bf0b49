"""What all models on CTranslate2 share: the device, batches sorted by length, and never cutting a sentence."""

import os
import re
from abc import abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from schemas.errors import UserError, needs_extra
from schemas.translation import TranslateSettings
from transforms.translate.interface import Translator

END = "</s>"
BATCH_TOKENS = {"cpu": 1024, "cuda": 8192}
# Hindi and Bengali can take three pieces for an English one. Output that runs past this is a loop.
OUTPUT_RATIO = 3
OUTPUT_SLACK = 16


class LocalTranslator(Translator):
    """A subclass finds the model and turns text into pieces and back."""

    can_sample = True
    # Models trained on sentences drop clauses well before their position tables end. Longer text goes in pieces.
    max_source_pieces = 200
    # The decoder's position table must be at least this long.
    max_output_pieces = 500

    def __init__(self, name: str, settings: TranslateSettings) -> None:
        self.name = name
        self.settings = settings

    @abstractmethod
    def model_folder(self, source: str, target: str) -> Path:
        """The folder that holds `model.bin`."""

    @abstractmethod
    def encode(self, sentences: Sequence[str], source: str, target: str) -> list[list[str]]:
        """The pieces that the encoder reads, with any tags and end token."""

    @abstractmethod
    def decode(self, hypotheses: Sequence[list[str]], source: str, target: str) -> list[str]:
        """Text from pieces, which come without the target prefix and the end token."""

    def target_prefix(self, target: str) -> list[str]:
        return []

    def translate(self, sentences: Sequence[str], source: str, target: str, sample: bool = False) -> list[str | None]:
        raise NotImplementedError
