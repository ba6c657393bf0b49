"""Records that are broken. Each stays a row, so that it can be rejected with its cause."""

import polars as pl

from schemas.errors import UnreadableError

# The column that says what is wrong with a record. A batch with no such record need not have it.
FAULT = "fault"


def refuse_faults(rows: pl.DataFrame) -> pl.DataFrame:
    """For files that must be read whole or not at all."""
    if FAULT in rows.columns and len(faults := rows[FAULT].drop_nulls()):
        raise UnreadableError(faults[0])
    return rows.drop(FAULT, strict=False)


def refuse_mostly_faults(rows: pl.DataFrame) -> None:
    """Where most of the first records are broken, the fault is the file's, and the others cannot be trusted."""
    if FAULT in rows.columns and 2 * rows[FAULT].count() > len(rows):
        refuse_faults(rows)
