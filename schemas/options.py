"""How any command's settings are declared, and read from `--config` and `--set`."""

import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from schemas.errors import UserError

Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    """A table of settings. The docstring under a field is its description in the docs."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, coerce_numbers_to_str=True)


S = TypeVar("S", bound=BaseModel)


def load_settings(
    model: type[S], config: str | None, assignments: Iterable[str], options: Mapping[str, Any] | None = None
) -> S:
    """Merge a TOML file, a command's own options (by dotted key; None if not given) and `KEY=VALUE` assignments."""
    values = _read_toml(config) if config else {}
    given = [(key, value) for key, value in (options or {}).items() if value is not None]
    for key, value in (*given, *map(_parse_assignment, assignments)):
        *sections, name = key.split(".")
        table = values
        for section in sections:
            table = table.setdefault(section, {})
            if not isinstance(table, dict):
                raise UserError(f"setting {key}: {section} is not a table")
        table[name] = value
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise UserError("; ".join(_describe(model, fault) for fault in error.errors())) from None


def setting_fields(model: type[BaseModel], prefix: str = "") -> dict[str, Any]:
    """Map each dotted key to its field."""
    fields: dict[str, Any] = {}
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            fields |= setting_fields(field.annotation, f"{prefix}{name}.")
        else:
            fields[prefix + name] = field
    return fields


def restricted(settings: S, keys: Iterable[str]) -> S:
    """A copy that has only these tables and dotted keys. Asking it for another raises `AttributeError`."""
    inner_keys: dict[str, list[str]] = {}
    for key in sorted(keys):
        name, _, inner = key.partition(".")
        inner_keys.setdefault(name, []).append(inner)
    copy = type(settings).model_construct()
    copy.__dict__.clear()
    for name, inner_names in inner_keys.items():
        value = getattr(settings, name)
        copy.__dict__[name] = value if "" in inner_names else restricted(value, inner_names)
    return copy


def _read_toml(path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UserError(f"cannot read the settings in {path}: {error}") from None


def _parse_assignment(assignment: str) -> tuple[str, Any]:
    key, equals, text = assignment.partition("=")
    if not equals:
        raise UserError(f"--set takes KEY=VALUE, not {assignment!r}")
    # Numbers and booleans stay text here, so that a course called 6.10 keeps its name; pydantic converts the others.
    if not text.startswith(("[", "{", '"')):
        return key.strip(), text
    try:
        return key.strip(), tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"--set {key}: {text} is not a TOML value ({error})") from None


def _describe(model: type[BaseModel], fault: Mapping[str, Any]) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] != "extra_forbidden":
        return f"setting {key}: {fault['msg']}" if key else str(fault["msg"])
    near = get_close_matches(key, setting_fields(model), n=1, cutoff=0.5)
    return f"unknown setting {key}" + (f" (did you mean {near[0]}?)" if near else "")
