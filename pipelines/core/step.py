"""The three kinds of step that a plan is made of. An engine runs them, and knows nothing else about a corpus.

A plan is a list of steps over one collection of small records that refer to files. A step takes the records of
its own types and lets the others pass. Any step may be run twice, and on any machine.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """What flows between steps: references and counts, never the text itself."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def counters(self) -> dict[str, int]:
        """What an engine adds to the metrics of the step that made this record."""
        return {}


RecordTypes = type[Record] | tuple[type[Record], ...]
R = TypeVar("R", bound=Record)


def of_type(records: Iterable[Record], wanted: type[R]) -> list[R]:
    return [record for record in records if isinstance(record, wanted)]


@dataclass(frozen=True)
class Map:
    """Calls `run(record)` for each record."""

    name: str
    takes: RecordTypes
    run: Callable[[Any], Iterable[Record]]
    wants_gpu: bool = False


@dataclass(frozen=True)
class Group:
    """Calls `run(records)` for each set of records with one key. They come in no particular order."""

    name: str
    takes: RecordTypes
    key: Callable[[Any], str]
    run: Callable[[list[Any]], Iterable[Record]]


@dataclass(frozen=True)
class Gather:
    """Calls `run(records)` once with all the records, in no particular order, even if there are none."""

    name: str
    takes: RecordTypes
    run: Callable[[list[Any]], Iterable[Record]]


Step = Map | Group | Gather
Plan = Sequence[Step]


def divide(step: Step, records: list[Record]) -> tuple[Sequence[object], list[Record]]:
    """For an engine that holds all the records: the argument of each of the step's tasks, and the records that pass."""
    taken = [record for record in records if isinstance(record, step.takes)]
    passing = [record for record in records if not isinstance(record, step.takes)]
    if not isinstance(step, Group):
        return taken if isinstance(step, Map) else [taken], passing
    groups = defaultdict(list)
    for record in taken:
        groups[step.key(record)].append(record)
    return list(groups.values()), passing
