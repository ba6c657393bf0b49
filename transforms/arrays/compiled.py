"""Loops that Numba compiles. They fill arrays that their caller has made, and allocate none."""

import inspect
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numpy as np
import xxhash

F = TypeVar("F", bound=Callable[..., Any])

# Counting references to arrays, and checking each division, would take longer both to compile and to run.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER_OPTIONS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}


def compiled(function: F) -> F:
    """Numba is imported at the first call, so a process that only plans the work never loads it."""
    return cast(F, update_wrapper(_Compiled(function), function))


class _Compiled:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *arguments: object) -> Any:
        return self._for_python(*arguments)

    @cached_property
    def _for_python(self) -> Any:
        from numba import njit

        # Numba stores code under this name, and by itself would see a change only in the function's own file.
        self._function.__qualname__ += f".{_version(inspect.getmodule(self._function))}"
        dispatcher = njit(nogil=True, **_OPTIONS)(self._function)
        # Where neither the install nor the home folder can be written, each process compiles for itself.
        with suppress(RuntimeError):
            dispatcher.enable_caching()
        return dispatcher

    @cached_property
    def _numba_type_(self) -> Any:
        """What Numba asks for when another compiled function calls this one."""
        from numba import njit, typeof

        self._for_numba = njit(**_INNER_OPTIONS)(self._function)
        return typeof(self._for_numba)


@cache
def _version(module: ModuleType) -> str:
    """A hash of all that can be compiled into a module's functions: its source, its constants, and what it imports."""
    digest = xxhash.xxh3_64(Path(inspect.getfile(module)).read_bytes())
    package = module.__name__.partition(".")[0]
    for value in vars(module).values():
        if isinstance(value, Number | np.ndarray):
            digest.update(pickle.dumps(value))
        elif (home := inspect.getmodule(value)) and home is not module and home.__name__.startswith(f"{package}."):
            digest.update(_version(home).encode())
    return digest.hexdigest()


@compiled
def unsigned(start: int, stop: int) -> range:
    """Numba need not check these indices for being negative, which lets it use vector instructions."""
    return range(np.uint64(start), np.uint64(stop))
