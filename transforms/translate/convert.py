"""Turn a `transformers` model into files that run without it: a description, a tokeniser and CTranslate2's weights."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from schemas.errors import UserError, needs_extra

Family = Literal["marian", "m2m100", "nllb", "mbart25", "mbart50", "t5"]

DESCRIPTION_FILE = "description.json"
TOKENIZER_FILE = "tokenizer.json"
SENTENCEPIECE_FILE = "source.spm"
# The tokeniser decides where language tags go: NLLB has M2M100's architecture, and the two mBARTs share theirs.
FAMILIES: dict[str, Family] = {
    "MarianTokenizer": "marian",
    "M2M100Tokenizer": "m2m100",
    "NllbTokenizer": "nllb",
    "MBartTokenizer": "mbart25",
    "MBart50Tokenizer": "mbart50",
}
T5_TYPES = ("t5", "mt5", "umt5")
# A checkpoint without safetensors, such as NLLB's, would be fetched again in that format. No argument turns this off.
_NO_SECOND_DOWNLOAD = "DISABLE_SAFETENSORS_CONVERSION"
_LANGUAGE_TAG = re.compile(r">>\w+<<|__[a-z]{2,3}__|[a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2}")


class ModelDescription(BaseModel):
    """Enough to price a run and check its languages before the weights are downloaded."""

    family: Family
    revision: str | None
    positions: int | None
    tags: list[str]
    # Marian's own account of its languages, which may name a whole family.
    source_language: str | None
    target_language: str | None
    # T5's instructions, by `en_to_de`.
    prompts: dict[str, str]


def describe(model: str, folder: Path) -> None:
    """Write the description and the source side's tokeniser."""
    with reading_model(model) as transformers:
        # The weights are fetched later, and must be those of this tokeniser.
        revision = None
        if not Path(model).is_dir():
            revision = Path(transformers.utils.cached_file(model, "config.json")).parent.name
        options = {"revision": revision, "trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(model, **options)
        tokenizer = _completed(transformers.AutoTokenizer.from_pretrained(model, **options))
    family = "t5" if config.model_type in T5_TYPES else FAMILIES.get(type(tokenizer).__name__)
    if family is None:
        raise UserError(
            f"{model} is a {config.model_type} model; only Marian, M2M100, NLLB, mBART and T5 can translate"
        )
    if getattr(tokenizer, "separate_vocabs", False):
        raise UserError(f"{model} has a vocabulary for each side, which CTranslate2 cannot convert")
    folder.mkdir()
    if family in ("marian", "m2m100"):
        shutil.copy(tokenizer.spm_files[0] if family == "marian" else tokenizer.spm_file, folder / SENTENCEPIECE_FILE)
    else:
        tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_FILE))
    tasks = getattr(config, "task_specific_params", None) or {}
    description = ModelDescription(
        family=family,
        revision=revision,
        positions=getattr(config, "max_position_embeddings", None),
        tags=sorted(filter(_LANGUAGE_TAG.fullmatch, tokenizer.get_vocab())),
        source_language=getattr(tokenizer, "source_lang", None),
        target_language=getattr(tokenizer, "target_lang", None),
        prompts={name.removeprefix("translation_"): task["prefix"] for name, task in tasks.items() if "prefix" in task},
    )
    (folder / DESCRIPTION_FILE).write_text(description.model_dump_json(), encoding="utf-8")


def convert(model: str, description: ModelDescription, folder: Path) -> None:
    """Half precision serves both devices: a CPU turns it into int8 as it loads."""
    with reading_model(model):
        from ctranslate2.converters import TransformersConverter

        class Converter(TransformersConverter):  # type: ignore[misc]
            def load_model(self, model_class: Any, model_name_or_path: str, **options: Any) -> Any:
                loaded = super().load_model(model_class, model_name_or_path, **options)
                if description.family in ("mbart25", "mbart50"):
                    # The converter reads two fields that newer checkpoints lack.
                    loaded.config.normalize_before = True
                    loaded.config.tokenizer_class = next(key for key in FAMILIES if FAMILIES[key] == description.family)
                return loaded

            def load_tokenizer(self, tokenizer_class: Any, model_name_or_path: str, **options: Any) -> Any:
                return _completed(super().load_tokenizer(tokenizer_class, model_name_or_path, **options))

        Converter(model, revision=description.revision).convert(str(folder), quantization="float16")


def import_transformers() -> Any:
    with needs_extra("translate"):
        import torch  # noqa: F401  (transformers only warns when it is missing)
        import transformers
        from transformers.utils import sentencepiece_model_pb2_new
    # SentencePiece's own schema needs a newer protobuf than Beam allows, and without one transformers cannot read
    # the tokeniser of mBART-50 or mT5.
    sys.modules.setdefault("sentencepiece.sentencepiece_model_pb2", sentencepiece_model_pb2_new)
    transformers.logging.set_verbosity_error()
    return transformers


def _completed(tokenizer: Any) -> Any:
    """Only some checkpoints list M2M100's language tags in its vocabulary, or name mBART-50's unused start token."""
    tokenizer.bos_token = tokenizer.bos_token or tokenizer.eos_token
    tokenizer.add_tokens(list(getattr(tokenizer, "lang_token_to_id", ())), special_tokens=True)
    return tokenizer


@contextmanager
def reading_model(model: str) -> Iterator[Any]:
    transformers = import_transformers()
    before = os.environ.get(_NO_SECOND_DOWNLOAD)
    os.environ[_NO_SECOND_DOWNLOAD] = "1"
    try:
        yield transformers
    # The hub, the two libraries and the weights' reader each have errors of their own, with no common base.
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise UserError(f"cannot load the model {model}: {cause}") from None
    finally:
        del os.environ[_NO_SECOND_DOWNLOAD]
        if before is not None:
            os.environ[_NO_SECOND_DOWNLOAD] = before
