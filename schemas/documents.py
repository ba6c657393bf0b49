"""What the manifest says of the input files."""

from pydantic import BaseModel


class Problem(BaseModel):
    path: str
    reason: str


class Unused(BaseModel):
    document: str
    lacks: list[str]


class Pairing(BaseModel):
    """A file that was paired by its content."""

    path: str
    language: str
    # The document that it joined, and the file there that it translates.
    document: str
    partner: str
    # How much better the two fit than by chance: 1 is the least for one lecture.
    strength: float


class Documents(BaseModel):
    read: int = 0
    failed: list[Problem] = []
    # Files that were read but for some pages, which the reason names.
    partly_read: list[Problem] = []
    # Files that are not input, counted by cause.
    skipped: dict[str, int] = {}
    # The same files by name. A folder that is left out whole is named once.
    skipped_files: list[Problem] = []
    # Files that were read as another language than their name says.
    relabelled: list[Problem] = []
    paired_by_content: list[Pairing] = []
    not_fetched: list[Problem] = []
    # Documents that reach no corpus.
    unused: list[Unused] = []
    # How many documents lack each language.
    lacking: dict[str, int] = {}
    near_duplicates: list[list[str]] = []
    # Hashes of where the files of each document lay, by which a later build knows it again.
    files: dict[str, list[str]] = {}
