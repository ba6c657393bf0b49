"""Marian, M2M100, NLLB, mBART and T5, by hub name or folder. They differ in how they are told the languages."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

import langcodes

from schemas.languages import get_language, required_language
from schemas.translation import TranslateSettings
from transforms.translate.convert import (
    DESCRIPTION_FILE,
    SENTENCEPIECE_FILE,
    TOKENIZER_FILE,
    ModelDescription,
    convert,
    describe,
)
from transforms.translate.folders import content_hash, kept_folder
from transforms.translate.interface import LanguagePair
from transforms.translate.local import END, LocalTranslator, join_pieces, load_tokenizer

# NLLB writes Santali in Ol Chiki, though its tag says otherwise.
_MISNAMED = {"sat_Olck": "sat_Beng"}


class PretrainedTranslator(LocalTranslator):
    def __init__(self, name: str, model: str, settings: TranslateSettings, cache: str | None = None) -> None:
        super().__init__(name, settings)
        self._model_name = model
        self._cache = cache
        self._identity = content_hash(Path(model)) if Path(model).is_dir() else model
        self._text_folder = kept_folder(cache, f"text of {self._identity}", partial(describe, model))
        self.description = ModelDescription.model_validate_json((self._text_folder / DESCRIPTION_FILE).read_bytes())
        if positions := self.description.positions:
            self.max_source_pieces = min(self.max_source_pieces, positions)
            self.max_output_pieces = min(self.max_output_pieces, positions - 2)
        if self.description.family == "t5":
            # Its activations overflow float16.
            self.gpu_type = "bfloat16"

    def identity(self) -> str:
        return f"{self._identity} {self.description.revision}"

    def model_folder(self, source: str, target: str) -> Path:
        make = partial(convert, self._model_name, self.description)
        return kept_folder(self._cache, f"weights of {self.identity()}", make)

    def folders(self, pairs: Sequence[LanguagePair]) -> list[Path]:
        return [self._text_folder, *super().folders(pairs)]

    def directions(self, languages: Sequence[str]) -> list[LanguagePair]:
        """A model of one or two pairs is offered for those, whichever languages they are."""
        named = [code for task in self.description.prompts if "_to_" in task for code in task.split("_to_")]
        declared = self.description.source_language, self.description.target_language
        named += filter(None, map(_single_language, declared))
        return super().directions(list(dict.fromkeys([*languages, *map(required_language, named)])))

    def supports(self, source: str, target: str) -> bool:
        if self.description.family == "t5":
            return self._prompt(source, target) is not None
        if self.description.family != "marian":
            return bool(self._tag(source) and self._tag(target))
        writes = bool(self._tag(target)) if self.description.tags else _may_be(self.description.target_language, target)
        return writes and _may_be(self.description.source_language, source)

    def encode(self, sentences: Sequence[str], source: str, target: str) -> list[list[str]]:
        before: list[str] = []
        after = [END]
        match self.description.family:
            case "t5":
                sentences = [f"{self._prompt(source, target)}{sentence}" for sentence in sentences]
            case "marian":
                before = self._tag(target)
            case "mbart25":
                after += self._tag(source)
            case _:
                before = self._tag(source)
        # An end token written in the text would end the sentence there.
        return [[*before, *pieces, *after] for pieces in self._pieces([s.replace(END, "</ s>") for s in sentences])]

    def target_prefix(self, target: str) -> list[str]:
        return [] if self.description.family in ("t5", "marian") else self._tag(target)

    def decode(self, hypotheses: Sequence[list[str]], source: str, target: str) -> list[str]:
        control = {"<s>", "<pad>", *self.description.tags}
        return [join_pieces([piece for piece in pieces if piece not in control]) for pieces in hypotheses]

    @cached_property
    def _pieces(self) -> Callable[[list[str]], list[list[str]]]:
        if (path := self._text_folder / SENTENCEPIECE_FILE).exists():
            import sentencepiece

            return partial(sentencepiece.SentencePieceProcessor(model_file=str(path)).encode, out_type=str)
        tokenizer = load_tokenizer(self._text_folder / TOKENIZER_FILE)
        return lambda texts: [tokenizer.encode(text, add_special_tokens=False).tokens for text in texts]

    def _tag(self, code: str) -> list[str]:
        """The model's token for a language, or nothing. One that it lacks would silently become `<unk>`."""
        language = get_language(code)
        spellings = [
            language.flores_code,
            _MISNAMED.get(language.flores_code, ""),
            f">>{language.long_code}_{language.script.code}<<",
        ]
        # A tag that names no script means the usual one, which is that of a code that names none.
        if "_" not in code:
            short = language.tag.partition("-")[0]
            spellings += [f"__{short}__", f">>{language.long_code}<<", f">>{short}<<"]
            spellings += [tag for tag in self.description.tags if tag.startswith(f"{short}_")]
        return [tag for tag in spellings if tag in self.description.tags][:1]

    def _prompt(self, source: str, target: str) -> str | None:
        if prompt := self.description.prompts.get(f"{source}_to_{target}"):
            return prompt
        # A checkpoint that lists its directions was taught no others, and its vocabulary may lack their letters.
        if any("_to_" in task for task in self.description.prompts):
            return None
        return f"translate {get_language(source).name} to {get_language(target).name}: "


def _single_language(declared: str | None) -> str | None:
    """Only a two-letter code is sure to be one language: `inc` and `mul` are groups."""
    standard = langcodes.standardize_tag(declared) if declared and langcodes.tag_is_valid(declared) else ""
    return standard if len(standard) == 2 else None


def _may_be(declared: str | None, code: str) -> bool:
    return _single_language(declared) in (None, get_language(code).tag)
