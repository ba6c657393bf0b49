"""What the manifest says of the input files."""

from pydantic import BaseModel


class Problem(BaseModel):
    path: str
    reason: str


class Unused(BaseModel):
    document: str
    lacks: list[str]


class Documents(BaseModel):
    read: int = 0
    failed: list[Problem] = []
    # Files that are not input, counted by cause.
    skipped: dict[str, int] = {}
    not_fetched: list[Problem] = []
    # Documents that reach no corpus.
    unused: list[Unused] = []
    # How many documents lack each language.
    lacking: dict[str, int] = {}
    near_duplicates: list[list[str]] = []
