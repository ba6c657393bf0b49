"""Records that several steps share. Those that pass between two neighbouring steps are defined beside them."""

from typing import Literal

from pipelines.core.step import Record
from schemas.manifest import TermRetention
from schemas.settings import Source


class Listed(Record):
    """An input. Every plan starts from these."""

    source: Source
    role: Literal["corpus", "dev", "test", "exclude"] = "corpus"
    # Where its files lie, if a crawl has put them somewhere other than `source.input`.
    folder: str | None = None


class Part(Record):
    """Some rows, laid out as `schemas.part` says, in a work file."""

    file: str
    rows: int
    # Parts sort in this order, which is that of the input: the first document's name, and a number within it.
    order: tuple[str, int]

    def counters(self) -> dict[str, int]:
        return {"rows": self.rows}


class Note(Record):
    """Something that the manifest must account for."""

    # An unreadable file, files that are not input, a lecture that a crawl did not get, or an edit that fits no row.
    kind: Literal["failed", "skipped", "not-fetched", "unmatched-edit"]
    reason: str
    path: str = ""
    count: int = 1

    def counters(self) -> dict[str, int]:
        return {self.kind: self.count}


class Exclusions(Record):
    """The sorted duplicate keys of one `--exclude` source, as a work file of 64-bit integers."""

    file: str


class Fillable(Record):
    """The languages that the translator can make wherever they are missing."""

    languages: list[str]


class TermsChecked(Record):
    terms: TermRetention


class Estimate(Record):
    """One line of what `--estimate` prints."""

    label: str
    text: str


class Used(Record):
    """Work files that this run needs. Publishing deletes the others."""

    files: tuple[str, ...]
