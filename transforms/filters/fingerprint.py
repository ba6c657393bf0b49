"""Tell when a user's filter has changed, wherever it was defined."""

import pickle
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property
from os import PathLike, path
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import xxhash
from pydantic import BaseModel

from transforms.filters.user_code import OUR_PACKAGES, is_local


def digest(value: object) -> str:
    """A hash of a value, of the user's code that it can reach, and of the files that its texts name."""
    found = xxhash.xxh3_64()
    for part in _parts(value, {}, type(value).__module__.partition(".")[0]):
        found.update(part.encode(errors="backslashreplace") + b"\0")
    return found.hexdigest()


def _parts(value: Any, seen: dict[int, object], package: str) -> Iterator[str]:
    """A pickle would not do: it holds line numbers and a random name for each class, and sets in any order."""
    if value is None or isinstance(value, bool | int | float | bytes):
        yield repr(value)
    elif isinstance(value, str | PathLike):
        yield repr(value)
        if path.isfile(value):  # noqa: PTH113 - pathlib raises on a text too long to be a name
            yield xxhash.xxh3_64_hexdigest(Path(value).read_bytes())
    elif isinstance(value, set | frozenset):
        yield from sorted(" ".join(_parts(item, dict(seen), package)) for item in value)
    elif isinstance(value, list | tuple) or id(value) not in seen:
        # Holding the value keeps its id from being used again.
        seen[id(value)] = value
        yield f"{type(value).__name__}("
        for inner in _contents(value, package):
            yield from _parts(inner, seen, package)
        yield ")"


def _contents(value: Any, package: str) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, property | cached_property):
        return [value.fget if isinstance(value, property) else value.func]
    if isinstance(value, BaseModel):
        return [type(value), dict(value), value.__pydantic_private__]
    if isinstance(value, ModuleType | FunctionType | type):
        home = value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
        top = home.partition(".")[0]
        if is_local(home) or (top == package and top not in (*OUR_PACKAGES, "builtins")):
            return _definition(value)
        return [home, value.__name__, str(getattr(sys.modules.get(top), "__version__", ""))]
    if hasattr(value, "__wrapped__"):
        return [value.__wrapped__]
    try:
        reduced = value.__reduce_ex__(4)
    except (TypeError, pickle.PicklingError):
        return []
    return [reduced] if isinstance(reduced, str) else [list(p) if isinstance(p, Iterator) else p for p in reduced]


def _definition(value: ModuleType | FunctionType | type) -> list[Any]:
    if isinstance(value, FunctionType):
        used = {name: value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__}
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, used, enclosed, value.__defaults__, value.__kwdefaults__]
    # Names with two underscores are Python's and pydantic's bookkeeping, unless they are methods.
    members = {name: held for name, held in vars(value).items() if name[:2] != "__" or isinstance(held, FunctionType)}
    return [members, getattr(value, "__bases__", ())]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
