"""One run of `build`: its settings, with every path spelt so that any worker can follow it."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pipelines.core.place import Place
from pipelines.core.records import Listed
from schemas.errors import UserError
from schemas.languages import use_languages
from schemas.settings import Settings, Source
from transforms import storage
from transforms.crawl.addresses import needs_crawl
from transforms.filters.base import Filter
from transforms.filters.choose import choose_filters
from transforms.read.reader import Reader
from transforms.translate.interface import Translator


@dataclass(frozen=True)
class Job:
    settings: Settings
    output: str
    cache: str
    inputs: tuple[Listed, ...]
    # Ours, and then the user's.
    filters: tuple[Filter, ...]
    # The user's own.
    readers: tuple[Reader, ...] = ()
    translator: Translator | None = None
    # Tells this run from another on the same folder.
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    # The plan will be made and not run.
    dry_run: bool = False

    @property
    def languages(self) -> tuple[str, ...]:
        return self.settings.languages

    @property
    def translates(self) -> bool:
        return bool(self.translator or self.settings.translator)

    @property
    def place(self) -> Place:
        return Place(self.output, self.cache, self.token)

    @classmethod
    def from_settings(
        cls,
        settings: Settings,
        filters: Sequence[Filter] = (),
        readers: Sequence[Reader] = (),
        translator: Translator | None = None,
    ) -> "Job":
        """Reads no input and no bucket."""
        use_languages(settings.language_files)
        chosen = choose_filters([*settings.filter, *filters], settings.model_extra, settings.skip)
        if not settings.output or not (settings.input or settings.sources):
            raise UserError("give --input and --output")
        output = storage.absolute(settings.output)
        inputs = _inputs(settings)
        for listed in inputs:
            path = f"{listed.source.input}/"
            if path == f"{output}/" or any(path.startswith(f"{output}/{name}/") for name in settings.corpora):
                raise UserError(f"{listed.source.input} would be overwritten: choose another --output")
        cache = storage.absolute(settings.cache or storage.default_cache())
        return cls(settings, output, cache, tuple(inputs), chosen, tuple(readers), translator)


def _inputs(settings: Settings) -> list[Listed]:
    # A source that the settings describe keeps its description when an option names it again.
    described = {_located(source.input): source.model_dump(exclude_defaults=True) for source in settings.sources}
    roles = {"corpus": settings.input, "dev": settings.dev, "test": settings.test, "exclude": settings.exclude}
    roles["like"] = settings.like
    named = [(role, _located(path)) for role, paths in roles.items() for path in paths]
    named += [("corpus", path) for path in described if path not in {path for _, path in named}]
    inputs = []
    for role, path in named:
        # The licence and origin of the corpus are not those of a test set.
        defaults = settings.source.model_dump(include=None if role == "corpus" else {"columns"})
        inputs.append(Listed(source=Source(**{**defaults, **described.get(path, {}), "input": path}), role=role))
    return inputs


def _located(path: str) -> str:
    if needs_crawl(path):
        return path
    if storage.is_local(path) and Path(path).is_file():
        # A link to a file keeps its own name, which says what the file is.
        return f"{storage.absolute(str(Path(path).parent))}/{Path(path).name}"
    return storage.absolute(path)
