"""Load libraries quickly. For a small corpus that is most of a run."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.abc import MetaPathFinder


class _Hide(MetaPathFinder):
    def __init__(self, names: tuple[str, ...]) -> None:
        self._names = names

    def find_spec(self, name: str, *_: object) -> None:
        if name in self._names:
            raise ModuleNotFoundError(name, name=name)


@contextmanager
def importing(*hidden: str) -> Iterator[None]:
    """For a while the `hidden` modules seem not to be installed, so libraries that only probe for them go without."""
    sys.meta_path.insert(0, finder := _Hide(hidden))
    # Modules are never garbage, yet the collector would search them again and again while they load.
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        sys.meta_path.remove(finder)
