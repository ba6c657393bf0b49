"""The three kinds of step that a plan is made of. An engine runs them, and knows nothing else about a corpus.

A step declares the collections and settings that it uses, and its task can see no others. What it gives is added to
those collections, but replaces one that the step also uses. Any task may be run twice, and on any machine.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Self

from pipelines.core.keys import step_key
from pipelines.core.place import Place
from pipelines.core.records import Keyed, Record
from schemas.options import restricted
from schemas.settings import Settings

if TYPE_CHECKING:
    from pipelines.job import Job

Collections = tuple[type[Record], ...]

# The layout of a part and the meaning of a word depend on them, so every step has them.
COMMON_SETTINGS = ("languages", "language_files")


@dataclass(frozen=True)
class Context:
    """What a step knows of its job."""

    place: Place
    settings: Settings
    # A hash of the declaration, the settings' values, the code and the libraries.
    key: str


@dataclass(frozen=True)
class Step:
    name: str
    # Arguments that `functools.partial` has bound are part of the cache key.
    task: Callable[..., Iterable[Record]]
    _: KW_ONLY
    # Side inputs: every task gets the whole of these collections, through `work.all` and `work.one`.
    reads: Collections = ()
    gives: Collections = ()
    # Dotted keys or whole tables, which the task finds in `work.settings`.
    settings: tuple[str, ...] = ()
    # Raise it for a change that is in no source file, such as in a program that the task calls.
    version: int = 1
    # False for a task that looks outside the work folder, or is quicker than its receipt.
    cached: bool = True
    wants_gpu: bool = False
    # Finds a file of a cached result that has left the work folder.
    is_elsewhere: Callable[[Place, str], bool] | None = None
    context: Context | None = field(default=None, repr=False)

    @property
    def uses(self) -> Collections:
        return self.reads

    @property
    def replaces(self) -> Collections:
        return tuple(collection for collection in self.gives if collection in self.uses)

    def for_job(self, job: "Job") -> Self:
        """The step as an engine takes it. It holds nothing of the job but its folders and the declared settings."""
        settings = restricted(job.settings, (*COMMON_SETTINGS, *self.settings))
        key = step_key(self.name, self.version, self.task, settings) if self.cached else ""
        return replace(self, context=Context(job.place, settings, key))


@dataclass(frozen=True, kw_only=True)
class Gather(Step):
    """Calls `task(work)` once, even if there is nothing to read."""


@dataclass(frozen=True, kw_only=True)
class Map(Step):
    """Calls `task(work, record)` for each record of a collection."""

    takes: type[Record]
    # Of these collections, a task gets only the records that have its record's `address`.
    joins: Collections = ()

    @property
    def uses(self) -> Collections:
        return self.takes, *self.joins, *self.reads


@dataclass(frozen=True, kw_only=True)
class GroupByKey(Step):
    """Shuffles tables into buckets of bounded size, and calls `task(work, bucket)` for each. A key is in one bucket."""

    takes: type[Keyed]

    @property
    def uses(self) -> Collections:
        return self.takes, *self.reads


Plan = Sequence[Step]
