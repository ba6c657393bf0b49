"""Run a step's tasks. A result is stored under a hash of all that it depends on, and reused while its files last."""

import json
from collections.abc import Iterable, Iterator, Sequence
from operator import methodcaller
from typing import Any, NamedTuple

import xxhash

from pipelines.core.records import Record, Used, as_json
from pipelines.core.step import Collections, Map, Step
from pipelines.core.work import Inputs, Work
from schemas.languages import use_languages
from transforms import storage


class Task(NamedTuple):
    # None for a `Gather`.
    record: Record | None = None
    joined: Sequence[Record] = ()


class TaskRunner:
    """A step with its side inputs. Calling it runs one task."""

    def __init__(self, step: Step, side_inputs: Iterable[Record] = ()) -> None:
        if not step.context:
            raise TypeError(f"call for_job(job) on the step '{step.name}' before running it")
        self._step, self._context = step, step.context
        self._side_inputs = _sorted_into(step.reads, list(side_inputs))
        self._key = _hash(step.context.key, list(self._side_inputs.values())) if step.cached else ""

    def __call__(self, task: Task) -> list[Record]:
        use_languages(self._context.settings.language_files)
        joined = _sorted_into(self._step.joins if isinstance(self._step, Map) else (), task.joined)
        key = _hash(self._key, task.record, list(joined.values())) if self._step.cached else ""
        work = Work(self._context.place, self._context.settings, {**self._side_inputs, **joined}, key)
        if not key:
            return [*self._run(work, task), Used(files=tuple(work.written))]
        receipt = f"parts/{key}.json"
        if not (done := self._recall(work, receipt)):
            done = records, files = self._run(work, task), work.written
            if all(record.is_lasting() for record in records):
                named = [(_type_name(type(record)), record) for record in records]
                storage.write_bytes(work.url(receipt), as_json({"files": files, "records": named}))
        records, files = done
        return [*records, Used(files=(receipt, *files))]

    def _run(self, work: Work, task: Task) -> list[Record]:
        records = list(self._step.task(work) if task.record is None else self._step.task(work, task.record))
        for record in records:
            if not isinstance(record, self._step.gives):
                raise TypeError(f"the step '{self._step.name}' does not declare that it gives {type(record).__name__}")
        return records

    def _recall(self, work: Work, receipt: str) -> tuple[list[Record], list[str]] | None:
        types = {_type_name(found): found for given in self._step.gives for found in _with_subclasses(given)}
        try:
            done = json.loads(work.get(receipt))
            records = [types[name].model_validate(fields) for name, fields in done["records"]]
        except (FileNotFoundError, KeyError, ValueError):
            return None
        is_elsewhere = self._step.is_elsewhere
        for file in done["files"]:
            if not (storage.exists(work.url(file)) or (is_elsewhere and is_elsewhere(work.place, file))):
                return None
        return records, done["files"]


def _sorted_into(collections: Collections, records: Sequence[Record]) -> Inputs:
    return {
        collection: sorted((found for found in records if isinstance(found, collection)), key=methodcaller("sort_key"))
        for collection in collections
    }


def _hash(*values: Any) -> str:
    return xxhash.xxh3_128_hexdigest(as_json(values))


def _type_name(record_type: type[Record]) -> str:
    return f"{record_type.__module__}.{record_type.__qualname__}"


def _with_subclasses(record_type: type[Record]) -> Iterator[type[Record]]:
    yield record_type
    for subclass in record_type.__subclasses__():
        yield from _with_subclasses(subclass)
