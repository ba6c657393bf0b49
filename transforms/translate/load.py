"""From what the user typed to a translator."""

import re
from pathlib import Path

from schemas.errors import UserError
from schemas.translation import TranslateSettings
from transforms.translate import google, indictrans
from transforms.translate.folders import local_copy
from transforms.translate.interface import Translator
from transforms.translate.pretrained import PretrainedTranslator

SHORT_NAMES = {"nllb": "facebook/nllb-200-distilled-600M"}
_HUB_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")


def load_translator(spec: str, settings: TranslateSettings, cache: str | None = None) -> Translator:
    """`spec` is `google:PROJECT`, a short name, a model's folder or its name on the Hugging Face Hub."""
    if spec.startswith(google.PREFIX) or spec == "google":
        return google.GoogleTranslator(spec.partition(":")[2], settings)
    folder = local_copy(spec, cache)
    if folder.is_dir() and spec:
        return _from_folder(folder, spec, settings, cache)
    if spec.lower() == indictrans.SHORT_NAME:
        return indictrans.IndicTrans2(indictrans.SHORT_NAME, None, settings, cache)
    if spec.lower().startswith("ai4bharat/indictrans2"):
        raise UserError(f"{spec} runs only with code from the hub. Pass {indictrans.SHORT_NAME}, or an export's folder")
    if not _HUB_NAME.fullmatch(spec):
        raise UserError(f"there is no model folder {spec}")
    model = SHORT_NAMES.get(spec.lower(), spec)
    return PretrainedTranslator(model, model, settings, cache)


def _from_folder(folder: Path, spec: str, settings: TranslateSettings, cache: str | None) -> Translator:
    from transforms.translate.trained import TrainedTranslator, is_trained_model

    if is_trained_model(str(folder)):
        return TrainedTranslator(folder, settings)
    # The folder's own name only: a published corpus should not carry its maker's paths.
    name = folder.resolve().name
    if indictrans.find_export(folder):
        return indictrans.IndicTrans2(name, folder, settings, cache)
    if not (folder / "config.json").exists() or (folder / "model.bin").exists():
        raise UserError(f"{spec} holds neither a trained model, a transformers model nor an IndicTrans2 export")
    return PretrainedTranslator(name, str(folder), settings, cache)


def require_direction(translator: Translator, source: str, target: str) -> None:
    if source == target or not translator.supports(source, target):
        raise UserError(f"{translator.name} does not translate from {source} to {target}")
