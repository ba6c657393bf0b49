"""From what the user typed, or made, to a translator."""

import re
from pathlib import Path
from typing import Literal

from schemas.errors import UserError
from schemas.translation import TranslateSettings
from transforms import storage
from transforms.filters import user_code
from transforms.filters.blame import describe
from transforms.translate import google
from transforms.translate.chat import model as chat
from transforms.translate.chat.translator import ChatTranslator
from transforms.translate.folders import local_copy
from transforms.translate.indictrans import translator as indictrans
from transforms.translate.indictrans.checkpoints import is_checkpoint
from transforms.translate.indictrans.exports import find_export
from transforms.translate.interface import Translator
from transforms.translate.pretrained import PretrainedTranslator

SPEC_HELP = "indictrans2, nllb, a model's name or folder, chat:MODEL, google:PROJECT, or FILE.py:CLASS"
SHORT_NAMES = {"nllb": "facebook/nllb-200-distilled-600M"}
_HUB_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")

# `own` is a user's class, and `hub` a model that is downloaded by name.
SpecKind = Literal["google", "chat", "own", "folder", "hub"]


def spec_kind(spec: str | Translator) -> SpecKind:
    """It opens and downloads nothing."""
    if not isinstance(spec, str):
        return "own"
    if f"{spec}:".startswith(google.PREFIX):
        return "google"
    if f"{spec}:".startswith(chat.PREFIX):
        return "chat"
    if spec and (not storage.is_local(spec) or Path(spec).expanduser().is_dir()):
        return "folder"
    if ":" in spec and spec.rpartition(":")[2].isidentifier():
        return "own"
    if not _HUB_NAME.fullmatch(spec):
        raise UserError(f"there is no model folder {spec}")
    return "hub"


def load_translator(spec: str | Translator, settings: TranslateSettings, cache: str | None = None) -> Translator:
    """It is cheap: weights are fetched and loaded, or a service called, only by `translate`."""
    if not isinstance(spec, str):
        return _checked(spec).pinned()
    match spec_kind(spec):
        case "google":
            return google.GoogleTranslator(spec.partition(":")[2], settings)
        case "chat":
            return ChatTranslator(spec.partition(":")[2], settings)
        case "own":
            return _from_class(spec).pinned()
        case "folder":
            return _from_folder(local_copy(spec, cache), spec, settings, cache)
    if spec.lower() == indictrans.SHORT_NAME:
        return indictrans.DistilledIndicTrans2(settings, cache)
    if spec.lower().startswith(indictrans.HUB_PREFIX):
        return indictrans.ConvertedIndicTrans2(spec, spec, settings, cache)
    return PretrainedTranslator(hub_name(spec), hub_name(spec), settings, cache)


def hub_name(spec: str) -> str:
    return SHORT_NAMES.get(spec.lower(), spec)


def require_direction(translator: Translator, source: str, target: str) -> None:
    if source == target or not translator.supports(source, target):
        raise UserError(f"{translator.name} does not translate from {source} to {target}")


def _from_folder(folder: Path, spec: str, settings: TranslateSettings, cache: str | None) -> Translator:
    from transforms.translate.trained import TrainedTranslator, is_trained_model

    if is_trained_model(str(folder)):
        return TrainedTranslator(folder, settings)
    # The folder's own name only: a published corpus should not carry its maker's paths.
    name = folder.resolve().name
    if export := find_export(folder):
        return indictrans.ExportedIndicTrans2(name, export, settings)
    if is_checkpoint(folder):
        return indictrans.ConvertedIndicTrans2(name, str(folder), settings, cache)
    if not (folder / "config.json").exists() or (folder / "model.bin").exists():
        raise UserError(f"{spec} holds neither a trained model, a transformers model nor an IndicTrans2 export")
    return PretrainedTranslator(name, str(folder), settings, cache)


def _from_class(spec: str) -> Translator:
    home, _, name = spec.rpartition(":")
    file = Path(home).expanduser()
    try:
        module = user_code.import_file(file) if file.suffix == ".py" else user_code.import_module(home)
        made = getattr(module, name)()
    except Exception as error:
        raise UserError(f"cannot make the translator {spec}: {describe(error, str(file))}") from error
    return _checked(made)


def _checked(translator: object) -> Translator:
    if not isinstance(translator, Translator):
        raise UserError(f"{translator!r} is not an instance of a subclass of edu_corpus.Translator")
    return translator
