"""Find a language by its code. A user's file overrides the built-in one, key by key, and CLDR stands in for that."""

import json
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from schemas.errors import UserError
from schemas.languages.cldr import cldr_definition, tag_code
from schemas.languages.language import Language
from schemas.languages.scripts import is_script

_DATA = Path(__file__).parent / "data"
# The languages that have a data file.
BUILT_IN_LANGUAGES = tuple(sorted(path.stem for path in _DATA.glob("*.toml")))

# The user's definitions as JSON, by code.
_user_definitions: dict[str, str] = {}


def get_language(code: str) -> Language:
    """`code` is one that `required_language` or `language_code` gave."""
    return _language(code, _user_definitions.get(code, "{}"))


def use_languages(definitions: Iterable[Mapping[str, Any]]) -> None:
    """Make these the user's languages in this process, in place of any earlier ones."""
    global _user_definitions
    _user_definitions = {definition["code"]: json.dumps(definition) for definition in definitions}


def user_languages() -> tuple[str, ...]:
    return tuple(_user_definitions)


def read_language_file(path: str | Path) -> dict[str, Any]:
    try:
        return {"code": Path(path).stem} | tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UserError(f"cannot read the language file {path}: {error}") from None


def _checked_definition(given: Any) -> dict[str, Any]:
    definition = dict(given) if isinstance(given, Mapping) else read_language_file(str(given))
    where = "a language's definition" if isinstance(given, Mapping) else given
    if not (code := tag_code(str(definition.get("code", "")))):
        raise UserError(f"{where}: name the file by its language's ISO 639 code, or give `code`; qaa to qtz are free")
    if not is_script(script := str(definition.get("script", "Latn"))):
        raise UserError(f"{where}: script {script!r} is not an ISO 15924 code, such as Deva, that Unicode has")
    text = json.dumps(definition | {"code": code}, default=str)
    try:
        look_alikes = _language(code, text).look_alikes
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise UserError(f"{where}: {'; '.join(faults)}".replace("Unexpected keyword argument", "unknown key")) from None
    if unknown := [other for other in look_alikes if tag_code(other) != other]:
        raise UserError(f"{where}: look_alikes takes codes as columns have them, such as kn, and not {unknown[0]!r}")
    return dict(json.loads(text))


# A setting that is given as a path and holds the file's content, so that workers, cache keys and the manifest have it.
LanguageFile = Annotated[dict[str, Any], BeforeValidator(_checked_definition)]


@cache
def _language(code: str, user_definition: str) -> Language:
    own = json.loads(user_definition)
    if code in BUILT_IN_LANGUAGES:
        known = read_language_file(_DATA / f"{code}.toml")
    elif tag_code(code) == code:
        # CLDR's facts for the usual script do not hold for another.
        known = cldr_definition(f"{code}_{own['script']}" if "script" in own and "_" not in code else code)
    else:
        raise UserError(f"unknown language {code!r}")
    return _adapter().validate_python(_merged(known, own) | {"code": code})


def _merged(known: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    tables = {key: known[key] | own[key] for key in own.keys() & known.keys() if _are_tables(known[key], own[key])}
    return known | own | tables


def _are_tables(*values: Any) -> bool:
    return all(isinstance(value, dict) for value in values)


@cache
def _adapter() -> TypeAdapter[Language]:
    return TypeAdapter(Language)
