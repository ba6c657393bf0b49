"""A step's cache key, which follows from its declaration: its settings, its bound arguments and its code."""

import inspect
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

import cloudpickle
import xxhash
from pydantic import BaseModel
from pydantic_core import to_json

from pipelines.packages import PACKAGES, ROOT

# Their behaviour decides what a dataset holds.
LIBRARIES = (
    "edu-corpus", "anyascii", "babel", "chardet", "ftfy", "icu4py", "indic-nlp-library", "langcodes", "lxml",
    "markdown-it-py", "mdit-py-plugins", "numba", "numpy", "pdftotext", "polars", "polib", "py3langid", "pyarrow",
    "pycld2", "pypdfium2", "pysubs2", "regex", "sacremoses", "sentencepiece",
)  # fmt: skip

_OURS = rf"(?:{'|'.join(PACKAGES)})\b[\w.]*"
# Parsing every module would take longer than a small build. A module's name in quotes may be imported by name.
_IMPORT = re.compile(rf'^ *(?:from|import) ({_OURS})(?: import (\([^)]*\)|.*))?|"(?=\w+\.)({_OURS})', re.MULTILINE)


def step_key(name: str, version: int, task: Callable[..., Any], settings: BaseModel) -> str:
    bound = []
    while isinstance(task, partial):
        bound.append([task.args, task.keywords])
        task = task.func
    described = [name, version, _plain(settings), _plain(bound), code_fingerprint(task), library_versions()]
    return xxhash.xxh3_128_hexdigest(to_json(described))


def _plain(value: Any) -> Any:
    """JSON's view of a value. One that holds a user's code or names a file stands for itself by its `fingerprint`."""
    if isinstance(value, type):
        return value.__qualname__
    if hasattr(value, "fingerprint"):
        return value.fingerprint()
    if isinstance(value, BaseModel):
        return _plain(vars(value))
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    state = getattr(value, "__dict__", repr(value))
    return [code_fingerprint(value if inspect.isroutine(value) else type(value)), _plain(state)]


def code_fingerprint(code: Callable[..., Any]) -> str:
    """A hash of the file that has a function or class, and of all our modules and data that it leads to."""
    file = getattr(inspect.getmodule(code), "__file__", None)
    if file and file.endswith(".py"):
        return f"{code.__qualname__} {_fingerprint(Path(file))}"
    # A notebook has no file.
    return xxhash.xxh3_64_hexdigest(cloudpickle.dumps(code))


def _fingerprint(file: Path) -> str:
    # A user's file may be edited while the process lives.
    text = file.read_text(errors="replace")
    found: set[Path] = set()
    waiting = list(_imports(text))
    while waiting:
        if (module := waiting.pop()) not in found:
            found.add(module)
            waiting += _module(module)[1]
    return xxhash.xxh3_64_hexdigest(to_json([text, sorted(_module(module)[0] for module in found)]))


@cache
def _module(file: Path) -> tuple[str, tuple[Path, ...]]:
    """A module's hash, which for a package covers its data files, and the modules that it imports."""
    text = file.read_text()
    digest = xxhash.xxh3_64(text.encode())
    if file.name == "__init__.py":
        for data in sorted(_data_files(file.parent)):
            digest.update(data.read_bytes())
    return digest.hexdigest(), tuple(_imports(text))


def _data_files(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.is_file() and path.suffix != ".py":
            yield path
        elif path.is_dir() and path.name != "__pycache__" and not (path / "__init__.py").exists():
            yield from _data_files(path)


def _imports(text: str) -> set[Path]:
    names = set()
    for module, members, quoted in _IMPORT.findall(text):
        names |= {module or quoted, *(f"{module}.{member}" for member in re.findall(r"\w+", members))}
    # Steps are declared from the job, but no task can see it.
    return {file for name in names if not name.startswith("pipelines.job") for file in _files(name)}


@cache
def _files(name: str) -> tuple[Path, ...]:
    """What importing a name runs: its module, if it is one, and the packages above it."""
    path = ROOT.joinpath(*name.split("."))
    own = [file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()]
    return (*own, *(_files(name.rpartition(".")[0]) if "." in name else ()))


@cache
def library_versions() -> dict[str, str]:
    return {name: found.version for name in LIBRARIES for found in metadata.distributions(name=name)}


@cache
def release_fingerprint() -> str:
    """Equal on machines that have the same source and libraries."""
    digest = xxhash.xxh3_64(repr(library_versions()).encode())
    for path in sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
