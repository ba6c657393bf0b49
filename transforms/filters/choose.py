"""The filters of a run: ours and the user's, with their settings."""

import re
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from schemas.errors import UserError
from schemas.options import setting_fields
from schemas.reasons import AFTER_FILTERS, BEFORE_FILTERS, Reason
from schemas.settings import Settings
from transforms.filters import user_code
from transforms.filters.base import Filter
from transforms.filters.blame import describe
from transforms.filters.empty import EmptyFilter
from transforms.filters.glyphs import GlyphsFilter
from transforms.filters.language import LanguageFilter
from transforms.filters.length import LengthFilter
from transforms.filters.loop import LoopFilter
from transforms.filters.numbers import NumbersFilter
from transforms.filters.ratio import RatioFilter
from transforms.filters.script import ScriptFilter
from transforms.filters.untranslated import UntranslatedFilter

# A row gets the reason of the first that it fails. A user's filters follow these.
BUILT_IN: tuple[type[Filter], ...] = (
    EmptyFilter, LengthFilter, UntranslatedFilter, ScriptFilter, GlyphsFilter, LoopFilter, LanguageFilter, RatioFilter,
    NumbersFilter,
)  # fmt: skip


def choose_filters(
    own: Sequence[str | Filter] = (), tables: Mapping[str, Any] | None = None, skip: Collection[str] = ()
) -> tuple[Filter, ...]:
    """`own` has instances, `FILE.py:CLASS` or `MODULE:CLASS`. `tables` has the settings that `Settings` lacks."""
    chosen: dict[str, Filter | type[Filter]] = {kind.reason: kind for kind in BUILT_IN}
    for given in own:
        found = _load(given) if isinstance(given, str) else given
        chosen[_reason(found, chosen)] = found
    kinds = [_kind(found) for found in chosen.values()]
    tables = tables or {}
    _check_names(tables, kinds)
    skippable = [name for name, reason in _reasons(kinds).items() if reason.skippable]
    if unknown := [name for name in skip if name not in skippable]:
        raise UserError(f"cannot skip {unknown[0]!r}: choose from {', '.join(skippable)}")
    filters = [_configure(found, tables.get(reason, {})) for reason, found in chosen.items()]
    return tuple(found for found in filters if found.reason not in skip)


def reasons(filters: Sequence[Filter] = ()) -> dict[str, Reason]:
    """Every reason for which a row can leave a corpus, in the order in which a row meets them."""
    return _reasons([*BUILT_IN, *map(type, filters)])


def filter_settings(filters: Sequence[Filter]) -> dict[str, dict[str, Any]]:
    return {found.reason: values for found in filters if (values := found.model_dump(mode="json"))}


def _reasons(kinds: Sequence[type[Filter]]) -> dict[str, Reason]:
    of_filters = {kind.reason: Reason(kind.meaning(), _keys(kind), kind is not EmptyFilter) for kind in kinds}
    return BEFORE_FILTERS | of_filters | AFTER_FILTERS


def _keys(kind: type[Filter]) -> tuple[str, ...]:
    return tuple(setting_fields(kind, f"{kind.reason}."))


def _kind(found: Filter | type[Filter]) -> type[Filter]:
    return found if isinstance(found, type) else type(found)


def _load(name: str) -> type[Filter]:
    home, _, attribute = name.rpartition(":")
    if not home or not attribute.isidentifier():
        raise UserError(f"--filter takes FILE.py:CLASS or MODULE:CLASS, not {name!r}")
    file = Path(home).expanduser()
    try:
        module = user_code.import_file(file) if file.suffix == ".py" else user_code.import_module(home)
    except Exception as error:
        raise UserError(f"--filter {name}: cannot load {home}: {describe(error, str(file))}") from error
    kinds = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Filter) and value is not Filter
    }
    if attribute not in kinds:
        others = f"; it has {', '.join(kinds)}" if kinds else ""
        raise UserError(f"--filter {name}: {home} has no subclass of edu_corpus.Filter called {attribute}{others}")
    return kinds[attribute]


def _reason(found: Filter | type[Filter], earlier: Collection[str]) -> str:
    """The reason of a user's filter, once the filter is known to be whole."""
    if not issubclass(kind := _kind(found), Filter):
        raise UserError(f"{kind.__name__} is not a subclass of edu_corpus.Filter")
    reason = getattr(kind, "reason", None)
    if not isinstance(reason, str) or not re.fullmatch(r"[a-z][a-z0-9_-]*", reason):
        raise UserError(f'the filter {kind.__name__} needs a line such as reason = "my-reason" (lower case, no type)')
    if reason in (*earlier, *BEFORE_FILTERS, *AFTER_FILTERS, *Settings.model_fields):
        raise UserError(f"the filter {kind.__name__} needs another reason: {reason!r} is taken")
    if kind.scores_first() and (kind.decide_cell, kind.decide_pair) == (Filter.decide_cell, Filter.decide_pair):
        raise UserError(f"the filter {kind.__name__} needs a method rejects(self, cells)")
    return reason


def _check_names(tables: Mapping[str, Any], kinds: Sequence[type[Filter]]) -> None:
    fields = {kind.reason: kind.model_fields for kind in kinds}
    for name, table in tables.items():
        if name in fields and not isinstance(table, Mapping):
            raise UserError(f"setting {name}: give one of its keys, as in {name}.KEY=VALUE")
        inner = list(table) if isinstance(table, Mapping) else []
        unknown = [f"{name}.{key}" for key in inner if key not in fields.get(name, ())]
        if unknown or name not in fields:
            key = unknown[0] if unknown else name
            known = [*setting_fields(Settings), *(key for kind in kinds for key in _keys(kind))]
            near = get_close_matches(key, known, n=1, cutoff=0.5)
            raise UserError(f"unknown setting {key}" + (f" (did you mean {near[0]}?)" if near else ""))


def _configure(found: Filter | type[Filter], table: Mapping[str, Any]) -> Filter:
    if isinstance(found, Filter) and not table:
        return found
    kind = _kind(found)
    given = {name: getattr(found, name) for name in kind.model_fields} if isinstance(found, Filter) else {}
    try:
        return kind(**{**given, **table})
    except ValidationError as error:
        faults = [(".".join(map(str, (kind.reason, *fault["loc"]))), fault["msg"]) for fault in error.errors()]
        raise UserError("; ".join(f"setting {key}: {message}" for key, message in faults)) from None
