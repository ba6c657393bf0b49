"""What a translator needs before a run starts, and how its files reach workers that have no token."""

import os
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from schemas.errors import UserError
from schemas.translation import TranslateSettings
from transforms import storage
from transforms.translate import google
from transforms.translate.chat.client import KEY_VARIABLE
from transforms.translate.chat.model import ChatModel
from transforms.translate.endpoints import is_loopback, is_private
from transforms.translate.folders import is_cached, is_kept, stage_folder
from transforms.translate.hub import HubFile
from transforms.translate.indictrans.translator import SHORT_NAME, archives_for
from transforms.translate.interface import LanguagePair, Translator
from transforms.translate.load import hub_name, load_translator, spec_kind
from transforms.translate.local import LocalTranslator

# The extra of each kind of translator, and a module that shows it to be installed.
_EXTRAS = {
    "google": ("google", "google.cloud.translate_v3"),
    "chat": ("chat", "openai"),
    "folder": ("translate", "ctranslate2"),
    "hub": ("translate", "ctranslate2"),
}


class TranslatorNeed(NamedTuple):
    what: str
    # What is wrong and how to mend it; None if the need is met.
    lack: str | None = None


def translator_extra(spec: str | Translator) -> str | None:
    return _EXTRAS.get(spec_kind(spec), (None,))[0]


def translator_secrets(spec: str | Translator, settings: TranslateSettings) -> list[str]:
    """The variables of this environment that workers need too. A staged model needs none."""
    sent = spec_kind(spec) == "chat" and is_private(settings.endpoint or "") and os.environ.get(KEY_VARIABLE)
    return [KEY_VARIABLE] if sent else []


def translator_needs(
    spec: str | Translator, settings: TranslateSettings, cache: str, pairs: Sequence[LanguagePair]
) -> list[TranslatorNeed]:
    """It downloads no model and pays for nothing. It asks the hub or the server that `spec` names, once a file."""
    try:
        kind = spec_kind(spec)
    except UserError as error:
        return [TranslatorNeed("the model", str(error))]
    needs = [_extra_need(*_EXTRAS[kind])] if kind in _EXTRAS else []
    if any(need.lack for need in needs):
        return needs
    return [*needs, *(_tried(what, check) for what, check in _checks(spec, settings, cache, pairs))]


def stage_translator(
    spec: str | Translator, settings: TranslateSettings, cache: str, pairs: Sequence[LanguagePair]
) -> str | Translator:
    """Fetch and convert a model here, and copy it to `cache`, which is in a bucket. Return the spec for workers.

    With the same cache they then need no token, no hub and no PyTorch. A second call copies nothing.
    """
    if not isinstance(spec, str) or spec_kind(spec) not in ("folder", "hub"):
        return spec
    translator = load_translator(spec, settings, cache)
    assert isinstance(translator, LocalTranslator)
    own = Path(spec).expanduser().resolve() if spec_kind(spec) == "folder" else None
    for folder in translator.folders([pair for pair in pairs if translator.supports(*pair)]):
        if is_cached(folder, cache):
            stage_folder(folder, cache)
    return stage_folder(own, cache) if own and storage.is_local(spec) else spec


def _checks(
    spec: str | Translator, settings: TranslateSettings, cache: str, pairs: Sequence[LanguagePair]
) -> Iterator[tuple[str, Callable[[], object]]]:
    kind = spec_kind(spec)
    if not isinstance(spec, str) or kind == "own":
        yield "your translator's class", lambda: load_translator(spec, settings, cache)
    elif kind == "chat":
        yield f"a server at {settings.endpoint or 'translate.endpoint'}", lambda: _ask_server(spec, settings)
    elif kind == "google":
        yield "a Google Cloud project", lambda: load_translator(spec, settings)
        if not is_loopback(settings.endpoint or ""):
            yield "Google credentials", lambda: google.login(spec.partition(":")[2])
    elif kind == "folder":
        yield f"a model in {spec}", lambda: _require_files(spec)
    else:
        for file in _missing_files(spec, cache, pairs):
            yield f"access to {file.identity}", file.require_access


def _missing_files(spec: str, cache: str, pairs: Sequence[LanguagePair]) -> list[HubFile]:
    if spec.lower() == SHORT_NAME:
        return [archive for archive in archives_for(pairs) if not is_kept(cache, archive.identity)]
    return [] if is_kept(cache, f"text of {hub_name(spec)}") else [HubFile(hub_name(spec), "config.json")]


def _ask_server(spec: str, settings: TranslateSettings) -> None:
    """The model's name is not checked: llama.cpp answers to any."""
    translator = load_translator(spec, settings)
    assert isinstance(translator, ChatModel)
    translator.client.models()


def _require_files(url: str) -> None:
    if not any(path.endswith(".json") for path in storage.find(storage.absolute(url))):
        raise UserError(f"{url} holds no model")


def _extra_need(extra: str, module: str) -> TranslatorNeed:
    try:
        installed = find_spec(module) is not None
    except ModuleNotFoundError:
        installed = False
    return TranslatorNeed(f"the extra {extra}", None if installed else f"run: pip install '.[{extra}]'")


def _tried(what: str, check: Callable[[], object]) -> TranslatorNeed:
    try:
        check()
    except UserError as error:
        return TranslatorNeed(what, str(error))
    return TranslatorNeed(what)
