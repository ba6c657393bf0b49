"""`build` and `load`, for a script or a notebook."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from pipelines.engines.launch import launch
from pipelines.job import Job
from schemas.errors import UserError
from schemas.options import load_settings
from schemas.settings import Settings
from transforms.filters.base import Filter
from transforms.read.reader import Reader
from transforms.storage.dataset import Dataset
from transforms.translate.interface import Translator

PathLike = str | os.PathLike[str]


def build(
    input: PathLike | Sequence[PathLike] | None = None,
    output: PathLike | None = None,
    *,
    languages: str | Sequence[str] | None = None,
    filters: Sequence[Filter] = (),
    readers: Sequence[Reader] = (),
    translator: str | Translator | None = None,
    config: PathLike | None = None,
    engine: Sequence[str] = (),
    **settings: Any,
) -> Dataset:
    """Do what `edu-corpus build` does, and return the dataset. A mistake in the input or settings raises `UserError`.

    Any setting is a keyword: `pairs="en-*"`, or a table such as `ratio={"max": 3}`. They win over the TOML file
    `config`. `engine` has the command's options for an engine, such as `["--engine", "spark"]`.
    """
    own = translator if isinstance(translator, Translator) else None
    given = {"input": input, "output": output, "languages": languages, "translator": None if own else translator}
    chosen = load_settings(Settings, _plain(config), (), _dotted(given | settings))
    if chosen.estimate:
        raise UserError("an estimate makes no dataset: run edu-corpus build --estimate")
    job = Job.from_settings(chosen, filters, readers, own)
    if launch(job, engine) is None:
        raise UserError("the job was not run to its end, so there is no dataset to return yet")
    dataset = Dataset(job.output)
    if why := dataset.manifest.why_empty():
        raise UserError(why)
    return dataset


def load(folder: PathLike) -> Dataset:
    """Open a finished dataset of this or any earlier release, on a disk or in a bucket."""
    return Dataset(os.fspath(folder))


def _dotted(settings: Mapping[str, Any]) -> dict[str, Any]:
    """So that a table changes only its own keys of the file's."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        inner = value.items() if isinstance(value, Mapping) else [("", value)]
        flat |= {f"{name}.{key}".removesuffix("."): _plain(item) for key, item in inner}
    return flat


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value
