"""Our top-level packages have common names, which a user's own `transforms.py` or `training/` may have too."""

import sys
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

PACKAGES = ("schemas", "transforms", "training", "pipelines", "edu_corpus")
ROOT = Path(__file__).parent.parent


class _OursFirst(MetaPathFinder):
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [str(ROOT)]) if name in PACKAGES else None


def prefer_our_packages() -> None:
    """For a process of our own, whatever its working folder holds."""
    if not any(isinstance(finder, _OursFirst) for finder in sys.meta_path):
        sys.meta_path.insert(0, _OursFirst())
