"""A script's own folder comes first on Python's path, and may hold something with the name of one of our packages."""

import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path

_ROOT = Path(__file__).parent.parent


def check_package_names() -> None:
    for name in ("schemas", "transforms", "pipelines"):
        found, ours = find_spec(name), PathFinder.find_spec(name, [str(_ROOT)])
        if not (found and ours and ours.loader):
            continue
        if not found.origin:
            # A mere folder, such as one of data, which its owner would not import.
            ours.loader.exec_module(sys.modules.setdefault(name, module_from_spec(ours)))
        elif not Path(found.origin).samefile(str(ours.origin)):
            raise ImportError(f"{found.origin} hides edu-corpus's own package {name}: rename it, or run python -P")
