"""Marian, M2M100, NLLB, mBART and T5, by hub name or folder. They differ in how they are told the languages."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

import langcodes

from schemas.errors import needs_extra
from schemas.languages import LANGUAGES
from schemas.translation import TranslateSettings
from transforms.translate.convert import (
    DESCRIPTION_FILE,
    SENTENCEPIECE_FILE,
    TOKENIZER_FILE,
    Description,
    convert,
    describe,
)
from transforms.translate.folders import content_hash, kept_folder
from transforms.translate.local import END, LocalTranslator, join_pieces


class PretrainedTranslator(LocalTranslator):
    def __init__(self, name: str, model: str, settings: TranslateSettings, cache: str | None = None) -> None:
        super().__init__(name, settings)
        self._model_name = model
        self._cache = cache
        self._identity = content_hash(Path(model)) if Path(model).is_dir() else model
        self._text_folder = kept_folder(cache, f"text of {self._identity}", partial(describe, model))
        self.description = Description.model_validate_json((self._text_folder / DESCRIPTION_FILE).read_bytes())
        if positions := self.description.positions:
            self.max_source_pieces = min(self.max_source_pieces, positions)
            self.max_output_pieces = min(self.max_output_pieces, positions - 2)
        if self.description.family == "t5":
            # Its activations overflow float16.
            self.gpu_type = "bfloat16"

    def fingerprint(self) -> str:
        return f"{self._identity} {self.description.revision} beam={self.settings.beam}"

    def model_folder(self, source: str, target: str) -> Path:
        identity = f"weights of {self._identity} {self.description.revision}"
        return kept_folder(self._cache, identity, partial(convert, self._model_name, self.description))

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
        with needs_extra("translate"):
            from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self._text_folder / TOKENIZER_FILE))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        return lambda texts: [tokenizer.encode(text, add_special_tokens=False).tokens for text in texts]

    def _tag(self, code: str) -> list[str]:
        """The model's token for a language, or nothing. One that it lacks would silently become `<unk>`."""
        if language := LANGUAGES.get(code):
            long_code, script = language.long_code, language.script.code
        else:
            other = langcodes.get(code)
            long_code, script = other.to_alpha3(), other.maximize().script or ""
        spellings = (f"__{code}__", f"{long_code}_{script}", f">>{long_code}<<", f">>{code}<<")
        return [tag for tag in self.description.tags if tag in spellings or tag.startswith(f"{code}_")][:1]

    def _prompt(self, source: str, target: str) -> str | None:
        if prompt := self.description.prompts.get(f"{source}_to_{target}"):
            return prompt
        # A checkpoint that lists its directions was taught no others, and its vocabulary may lack their letters.
        if any("_to_" in task for task in self.description.prompts) or not {source, target} <= LANGUAGES.keys():
            return None
        return f"translate {LANGUAGES[source].name} to {LANGUAGES[target].name}: "


def _may_be(declared: str | None, code: str) -> bool:
    """Only a two-letter code rules a language out: `inc` and `mul` are groups."""
    standard = langcodes.standardize_tag(declared) if declared and langcodes.tag_is_valid(declared) else ""
    return len(standard) != 2 or standard == code
