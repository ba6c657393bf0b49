"""What flows between steps: references and counts, never the text itself. Each kind of record is a collection."""

import json
from dataclasses import fields
from typing import Any, Literal

import xxhash
from pydantic import BaseModel, ConfigDict

from schemas.settings import Source

# The first document's name, and a number within it.
Order = tuple[str, int]


def as_json(value: Any) -> bytes:
    """Pydantic's own JSON would refuse a file name that is not UTF-8."""
    return json.dumps(value, default=_fields).encode()


def _fields(value: Any) -> dict[str, Any]:
    names = type(value).model_fields if isinstance(value, BaseModel) else [field.name for field in fields(value)]
    return {name: getattr(value, name) for name in names}


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def sort_key(self) -> Any:
        """Engines keep no order, so a task gets each collection sorted by this."""
        return as_json(self)

    def counters(self) -> dict[str, int]:
        """What an engine adds to the metrics of the step that made this record."""
        return {}

    def is_lasting(self) -> bool:
        """Whether a rerun may reuse the result that has this record."""
        return True


class Ordered(Record):
    """Sorts as the input does."""

    order: Order

    @property
    def address(self) -> int:
        """What other records and shuffled rows know this one by."""
        return xxhash.xxh3_64_intdigest(as_json(self.order))

    def sort_key(self) -> Any:
        return self.order


class Listed(Record):
    """An input. Every plan starts from these."""

    source: Source
    role: Literal["corpus", "dev", "test", "exclude", "like"] = "corpus"
    # Where its files lie, if a crawl has put them somewhere other than `source.input`.
    folder: str | None = None


class Part(Ordered):
    """Some rows, laid out as `schemas.part` says, in a work file."""

    file: str
    rows: int
    # Tables of cells that replace those of the file, so that a step need not copy the text to change a few.
    patches: tuple[str, ...] = ()

    def counters(self) -> dict[str, int]:
        return {"rows": self.rows}


class Attachment(Record):
    """A table that belongs to another record, usually a part. A step that `joins` it gets it with that record."""

    address: int
    file: str


class Keyed(Ordered):
    """A table on its way to a `GroupByKey`. It has a well-mixed 64-bit `key`."""

    file: str
    size: int


class Note(Record):
    """Something that the manifest must account for."""

    # An unreadable file, a file that is not input, a lecture that a crawl did not get, or an edit that fits no row.
    kind: Literal["failed", "skipped", "not-fetched", "unmatched-edit"]
    reason: str
    path: str = ""
    count: int = 1
    # The document that the file belongs to, where that is known.
    document: str | None = None

    def counters(self) -> dict[str, int]:
        return {self.kind: self.count}

    def is_lasting(self) -> bool:
        # A file that could not be read may be readable next time, though it has not changed.
        return self.kind != "failed"


class Reported(Record):
    """A value for a dotted field of the manifest. Lists that are reported for one field are joined, and tables too."""

    field: str
    value: Any


class DatasetExtra(Record):
    """A work file to publish beside the shards."""

    path: str
    file: str


class Fillable(Record):
    """The languages that the translator can make wherever they are missing."""

    languages: list[str]


class Estimate(Record):
    """A line that a step adds to what `--estimate` prints."""

    label: str
    text: str


class Used(Record):
    """Work files that this run needs. Every task gives one, and publishing deletes the other files."""

    files: tuple[str, ...]
