"""Load libraries quickly. For a small input that is most of a command's time."""

import gc
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.abc import MetaPathFinder


class _Hiding(MetaPathFinder):
    def __init__(self, modules: Collection[str]) -> None:
        self._modules = modules

    def find_spec(self, name: str, *_: object) -> None:
        if name in self._modules:
            raise ModuleNotFoundError(name, name=name)


@contextmanager
def hidden(modules: Collection[str]) -> Iterator[None]:
    """For a while these seem not to be installed, so libraries that only probe for them go without."""
    sys.meta_path.insert(0, finder := _Hiding(modules))
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


@contextmanager
def never_collected() -> Iterator[None]:
    """Modules are never garbage, yet the collector would search them again and again while they load."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
