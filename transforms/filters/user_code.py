"""Code that only the user has: load it, and carry it to workers."""

import importlib
import io
import pickle
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from os import sep
from pathlib import Path
from types import ModuleType
from typing import Any

import xxhash

OUR_PACKAGES = ("edu_corpus", "pipelines", "schemas", "training", "transforms")


def import_file(file: Path) -> ModuleType:
    """Run a file afresh. Its name is no module's, so a `filters.py` or a `random.py` shadows nothing."""
    module = ModuleType(f"_user_{xxhash.xxh3_64_hexdigest(str(file.resolve()).encode())}")
    module.__file__ = str(file.resolve())
    sys.modules[module.__name__] = module
    with _also_searching(file.resolve().parent):
        # Python's stored bytecode would miss an edit made within the same second.
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    return module


def import_module(name: str) -> ModuleType:
    with _also_searching(Path.cwd()):
        return importlib.import_module(name)


@contextmanager
def _also_searching(folder: Path) -> Iterator[None]:
    before = list(sys.path)
    sys.path.append(str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path[:] = before


@dataclass(frozen=True)
class ByValue:
    """Unpickles as `value`, on a machine that has the installed packages and none of the user's own modules."""

    value: object

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def reducer_override(self, value: Any) -> Any:
                # Before Python 3.12 a cached_property holds a lock, which cannot be pickled.
                if type(value) is cached_property:
                    return cached_property, (value.func,), {"attrname": value.attrname}
                return super().reducer_override(value)

        registered = cloudpickle.list_registry_pickle_by_value()
        modules = [module for name, module in sys.modules.copy().items() if name not in registered and is_local(name)]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            Pickler(data := io.BytesIO()).dump(self.value)
            return _load, (data.getvalue(),)
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


@lru_cache(maxsize=64)
def _load(data: bytes) -> Any:
    return pickle.loads(data)


@cache
def _installed_folders() -> tuple[str, ...]:
    folders = sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()
    return tuple(f"{folder}{sep}" for folder in folders)


def is_local(name: str) -> bool:
    """Whether this is a script, a notebook, or a module of Python source that is not installed."""
    module = sys.modules.get(name)
    if not isinstance(module, ModuleType) or name == "__main__":
        return name == "__main__"
    file = vars(module).get("__file__") or ""
    ours = name.partition(".")[0] in OUR_PACKAGES
    return module.__name__ == name and file.endswith(".py") and not ours and not file.startswith(_installed_folders())
