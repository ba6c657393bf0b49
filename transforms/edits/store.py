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

from schemas.edits import FORMAT_VERSION, REVIEW, CellKey, Review
from schemas.errors import UserError
from schemas.versions import check_format_version
from transforms import storage
from transforms.edits.history import latest

# "EduC" in the header tells our file from any other database.
APPLICATION_ID = 0x45647543
# A write takes milliseconds, and a vendor's batch a second or two.
WAIT_SECONDS = 30
# Longer than one row takes, so that only the rows of a closed page go to someone else.
CLAIM_SECONDS = 600

_TYPES = {pl.String: "TEXT", pl.Float64: "REAL", pl.Int8: "INTEGER", pl.Int64: "INTEGER"}
_DEFINITIONS = {name: f'"{name}" {_TYPES[REVIEW[name].base_type()]}' for name in Review.model_fields}
_INSERT = "INSERT INTO reviews ({}) VALUES ({})".format(
    ", ".join(f'"{name}"' for name in Review.model_fields), ", ".join(f":{name}" for name in Review.model_fields)
)


class EditStore:
    """A local edits file. Any number of threads and processes can use it at once. Reading never changes it."""

    def __init__(self, path: str, *, create: bool = False, name: str | None = None) -> None:
        self.path, self._name = Path(path).expanduser().absolute(), name or path
        if not create and not self.path.is_file():
            raise UserError(f"{self._name}: no such edits file. `edu-corpus review` makes one")
        with self._connect("rwc" if create else "rw") as database:
            database.execute("BEGIN IMMEDIATE" if create else "BEGIN")
            if create and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                _create_tables(database)
            if _pragma(database, "application_id") != APPLICATION_ID:
                raise UserError(f"{self._name} is not an edits file of `edu-corpus review`")
            check_format_version(_pragma(database, "user_version"), FORMAT_VERSION, self._name)

    def history(self, after: int = 0) -> pl.DataFrame:
        """The lines that follow a number, oldest first."""
        with self._connect() as database:
            stored = _columns(database)
            columns = ", ".join(f'"{name}"' if name in stored else "NULL" for name in REVIEW)
            rows = database.execute(f"SELECT {columns} FROM reviews WHERE number > ? ORDER BY number", (after,))
            return pl.DataFrame(rows.fetchall(), REVIEW, orient="row")

    def add(self, reviews: Sequence[Review], unchanged_since: int | None = None) -> bool:
        """Store all or none. None is stored if one of the cells has a line later than `unchanged_since`."""
        values = [review.model_dump() | {"since": unchanged_since} for review in reviews]
        later = "SELECT 1 FROM reviews WHERE id = :id AND language = :language AND number > :since"
        with self._writing() as database:
            if unchanged_since is not None and any(database.execute(later, cell).fetchone() for cell in values):
                return False
            database.executemany(_INSERT, values)
        return True

    def claim(self, row_id: str, languages: Sequence[str], holder: str, reviewer: str = "") -> bool:
        """Reserve a row's cells in place of the holder's last ones, unless someone else is looking at one."""
        now = time.time()
        with self._writing() as database:
            database.execute("DELETE FROM claims WHERE holder = ? OR until < ?", (holder, now))
            taken = database.execute("SELECT language FROM claims WHERE id = ?", (row_id,)).fetchall()
            if any(language in languages for (language,) in taken):
                return False
            cells = [(row_id, language, holder, now + CLAIM_SECONDS, reviewer) for language in languages]
            database.executemany("INSERT INTO claims VALUES (?, ?, ?, ?, ?)", cells)
        return True

    def claims(self, except_of: str = "") -> dict[CellKey, str]:
        """The cells that are on someone's screen, each with that reviewer's name."""
        with self._writing() as database:
            query = "SELECT id, language, reviewer FROM claims WHERE holder != ? AND until >= ?"
            found = database.execute(query, (except_of, time.time()))
            return {(row_id, language): reviewer or "" for row_id, language, reviewer in found}

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._connect() as database:
            database.execute("BEGIN IMMEDIATE")
            if _pragma(database, "user_version") == 1:
                _upgrade_from_version_1(database)
            yield database

    @contextmanager
    def _connect(self, mode: str = "rw") -> Iterator[sqlite3.Connection]:
        # Even a reader asks to write, since it may have to undo the half-made write of a crash.
        address = f"{self.path.as_uri()}?mode={mode}"
        try:
            with closing(sqlite3.connect(address, WAIT_SECONDS, isolation_level=None, uri=True)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise UserError(f"cannot use the edits file {self._name}: {error}") from None


def _create_tables(database: sqlite3.Connection) -> None:
    database.execute(f"CREATE TABLE reviews (number INTEGER PRIMARY KEY, {', '.join(_DEFINITIONS.values())})")
    database.execute("CREATE INDEX cells ON reviews (id, language)")
    database.execute("CREATE TABLE claims (id TEXT, language TEXT, holder TEXT, until REAL, reviewer TEXT)")
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _upgrade_from_version_1(database: sqlite3.Connection) -> None:
    """Version 2 only adds columns, and a null in each keeps a line's meaning."""
    stored = _columns(database)
    for name, definition in _DEFINITIONS.items():
        if name not in stored:
            database.execute(f"ALTER TABLE reviews ADD COLUMN {definition}")
    database.execute("ALTER TABLE claims ADD COLUMN reviewer TEXT")
    database.execute("PRAGMA user_version = 2")


def _pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])


def _columns(database: sqlite3.Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM pragma_table_info('reviews')")}


def read_history(path: str) -> pl.DataFrame:
    """Every line of a local file, or of one in a bucket."""
    if storage.is_local(path):
        return EditStore(path).history()
    with tempfile.TemporaryDirectory() as folder:
        # If the file was uploaded while in use, part of it is in a log beside it.
        for suffix in ("", "-wal", "-journal"):
            with suppress(FileNotFoundError):
                Path(folder, f"edits{suffix}").write_bytes(storage.read_bytes(path + suffix))
        return EditStore(f"{folder}/edits", name=path).history()


def read_edits(path: str) -> pl.DataFrame:
    """The decision that stands for each row and language, with the columns of `REVIEW`."""
    return latest(read_history(path))
