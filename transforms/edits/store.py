"""The edits file: a SQLite database in which no decision is ever changed or deleted.

It keeps SQLite's rollback journal, so between two writes the one file is whole and can be copied or uploaded.
"""

import sqlite3
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import polars as pl

from schemas.edits import DECISIONS, FORMAT_VERSION, REVIEW, Review
from schemas.errors import UserError
from transforms import storage

# "EduC" in the header tells our file from any other database.
APPLICATION_ID = 0x45647543
# A write takes milliseconds, and a vendor's batch a second or two.
WAIT_SECONDS = 30
# Longer than one row takes, so that only the rows of a closed page go to someone else.
CLAIM_SECONDS = 600

_TYPES = {pl.String: "TEXT", pl.Float64: "REAL", pl.Int8: "INTEGER", pl.Int64: "INTEGER"}
_COLUMNS = ", ".join(f'"{name}"' for name in Review.model_fields)
_DEFINITIONS = ", ".join(f'"{name}" {_TYPES[REVIEW[name].base_type()]}' for name in Review.model_fields)


class EditStore:
    """A local edits file. Any number of threads and processes can use it at once."""

    def __init__(self, path: str, *, create: bool = False, name: str | None = None) -> None:
        self.path, self._name = Path(path).expanduser().absolute(), name or path
        if not create and not self.path.is_file():
            raise UserError(f"{self._name}: no such edits file. `edu-corpus review` makes one")
        with self._connect("rwc" if create else "rw") as database:
            database.execute("BEGIN IMMEDIATE" if create else "BEGIN")
            if create and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                database.execute(f"CREATE TABLE reviews (number INTEGER PRIMARY KEY, {_DEFINITIONS})")
                database.execute("CREATE INDEX cells ON reviews (id, language)")
                database.execute("CREATE TABLE claims (id TEXT, language TEXT, holder TEXT, until REAL)")
                database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise UserError(f"{self._name} is not an edits file of `edu-corpus review`")
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
                raise UserError(f"{self._name} has format version {version}: it needs a newer edu-corpus")

    def history(self, after: int = 0) -> pl.DataFrame:
        """The lines that follow a number, oldest first."""
        with self._connect() as database:
            query = f"SELECT number, {_COLUMNS} FROM reviews WHERE number > ? ORDER BY number"
            rows = database.execute(query, (after,)).fetchall()
        return pl.DataFrame(rows, REVIEW, orient="row")

    def add(self, reviews: Sequence[Review], unchanged_since: int | None = None) -> bool:
        """Store all or none. None is stored if one of the cells has a decision later than `unchanged_since`."""
        values = [review.model_dump() | {"since": unchanged_since} for review in reviews]
        with self._connect() as database:
            database.execute("BEGIN IMMEDIATE")
            later = "SELECT 1 FROM reviews WHERE id = :id AND language = :language AND number > :since"
            if unchanged_since is not None and any(database.execute(later, cell).fetchone() for cell in values):
                return False
            slots = ", ".join(f":{name}" for name in Review.model_fields)
            database.executemany(f"INSERT INTO reviews ({_COLUMNS}) VALUES ({slots})", values)
        return True

    def claim(self, row_id: str, languages: Sequence[str], holder: str) -> bool:
        """Reserve a row's cells in place of the holder's last ones, unless someone else is looking at one."""
        now = time.time()
        with self._connect() as database:
            database.execute("BEGIN IMMEDIATE")
            database.execute("DELETE FROM claims WHERE holder = ? OR until < ?", (holder, now))
            taken = database.execute("SELECT language FROM claims WHERE id = ?", (row_id,)).fetchall()
            if any(language in languages for (language,) in taken):
                return False
            cells = [(row_id, language, holder, now + CLAIM_SECONDS) for language in languages]
            database.executemany("INSERT INTO claims VALUES (?, ?, ?, ?)", cells)
        return True

    @contextmanager
    def _connect(self, mode: str = "rw") -> Iterator[sqlite3.Connection]:
        # Even a reader asks to write, since it may have to undo the half-made write of a crash.
        address = f"{self.path.as_uri()}?mode={mode}"
        try:
            with closing(sqlite3.connect(address, WAIT_SECONDS, isolation_level=None, uri=True)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise UserError(f"cannot use the edits file {self._name}: {error}") from None


def latest(history: pl.DataFrame) -> pl.DataFrame:
    """The decision that stands for each cell, oldest first."""
    decided = history.filter(pl.col("decision").is_in([*DECISIONS, "withdrawn"]))
    last = decided.unique(["id", "language"], keep="last", maintain_order=True)
    return last.filter(pl.col("decision") != "withdrawn")


def read_history(path: str) -> pl.DataFrame:
    """Every decision in a local file, or in one in a bucket."""
    if storage.is_local(path):
        return EditStore(path).history()
    with tempfile.TemporaryDirectory() as folder:
        # If the file was uploaded while in use, part of it is in a log beside it.
        for suffix in ("", "-wal", "-journal"):
            with suppress(FileNotFoundError):
                Path(folder, f"edits{suffix}").write_bytes(storage.read_bytes(path + suffix))
        return EditStore(f"{folder}/edits", name=path).history()


def read_edits(path: str) -> pl.DataFrame:
    """The latest decision for each row and language, with the columns of `REVIEW`."""
    return latest(read_history(path))
