"""A build's translator, in the form in which it is sent to workers."""

import os
from dataclasses import dataclass
from itertools import permutations
from typing import Self

from pipelines.job import Job
from schemas.errors import UserError
from schemas.translation import Method, TranslateSettings
from transforms import storage
from transforms.arrays.cores import available_cores
from transforms.text.terms import Glossary, read_glossary
from transforms.translate.chat.prompt import is_preset
from transforms.translate.interface import LanguagePair, Translator
from transforms.translate.load import load_translator, require_direction, spec_kind
from transforms.translate.sentences import SentenceTranslator


@dataclass(frozen=True)
class TranslatorSetup:
    # A worker makes a built-in translator from its spec. A user's own travels as an instance.
    spec: str | Translator
    settings: TranslateSettings
    cache: str
    languages: tuple[str, ...]

    @classmethod
    def of(cls, job: Job) -> Self:
        spec: str | Translator = job.translator or job.settings.translator or ""
        settings = job.settings.translate
        files = {"glossary": settings.glossary, "prompt": None if is_preset(settings.prompt or "") else settings.prompt}
        settings = settings.model_copy(update={key: storage.absolute(path) for key, path in files.items() if path})
        if spec_kind(spec) == "folder":
            spec = storage.absolute(str(spec))
        elif spec_kind(spec) == "own":
            spec = load_translator(spec, settings)
        elif spec_kind(spec) == "chat" and not job.dry_run:
            # A missing endpoint or a wrong template stops the build before anything is read.
            load_translator(spec, settings)
        return cls(spec, settings, job.cache, job.languages)

    @property
    def wants_gpu(self) -> bool:
        wanted = spec_kind(self.spec) in ("folder", "hub") if isinstance(self.spec, str) else self.spec.wants_gpu
        return wanted and self.settings.device != "cpu"

    def translator(self, busy: int = 1) -> Translator:
        """Copies of a model that run at once share the machine's cores."""
        cores = available_cores()
        copies = min(max(busy, 1), int(os.environ.get("EDU_CORPUS_WORKERS", cores)))
        threads = self.settings.threads or max(1, cores // copies)
        if not isinstance(self.spec, str):
            return self.spec
        return load_translator(self.spec, self.settings.model_copy(update={"threads": threads}), self.cache)

    def glossary(self) -> Glossary:
        return read_glossary(self.settings.glossary, self.languages)

    def directions(self) -> list[LanguagePair]:
        translator = self.translator()
        if self.settings.back_translation == "sampling" and not translator.can_sample:
            raise UserError(f"{translator.name} cannot sample: set translate.back_translation to beam or noise")
        return [pair for pair in permutations(self.languages, 2) if translator.supports(*pair)]

    def for_direction(self, source: str, target: str, method: Method, busy: int = 1) -> SentenceTranslator:
        translator = self.translator(busy)
        if self.settings.round_trip is not None:
            require_direction(translator, target, source)
        return SentenceTranslator(translator, source, target, self.settings, self.cache, self.glossary(), method)
