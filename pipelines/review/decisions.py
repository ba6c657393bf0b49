"""List and search what people have decided, rated and written in comments."""

import polars as pl

from schemas.edits import DECISIONS
from transforms.edits.history import in_force, latest, not_undone
from transforms.text.normalise import normalise

_SEARCHED = ("id", "reviewer", "status", "source", "before", "after", "comment", "document", "import_id")
_SHOWN = ("number", "language", "source_language", "made", "decision", "adequacy", "fluency", *_SEARCHED)


def past_decisions(history: pl.DataFrame, query: str = "") -> pl.DataFrame:
    """The lines that have every word of the query, newest first. `status` says what each was, and what became of it."""
    told = pl.any_horizontal(pl.col("adequacy", "fluency", "comment").is_not_null())
    lines = history.filter(pl.col("decision").is_in(DECISIONS) | ((pl.col("decision") == "undecided") & told))

    def among(others: pl.DataFrame) -> pl.Expr:
        return pl.col("number").is_in(others["number"].implode())

    undecided = pl.col("decision") == "undecided"
    note = pl.when(pl.col("comment").is_null()).then(pl.lit("rated")).otherwise(pl.lit("commented"))
    fate = (
        pl.when(~among(not_undone(history)))
        .then(pl.lit("undone"))
        .when(~among(in_force(history)))
        .then(pl.lit("withdrawn"))
        .when(~undecided & ~among(latest(history)))
        .then(pl.lit("replaced"))
    )
    status = pl.concat_str(
        pl.when(undecided).then(note).otherwise("decision"), fate, separator=", then ", ignore_nulls=True
    )
    lines = lines.with_columns(status=status, stands=fate.is_null())
    searched = pl.concat_str(*_SEARCHED, separator=" ", ignore_nulls=True).str.to_lowercase()
    words = normalise(pl.Series([query]))[0].lower().split()
    found = lines.filter(True, *(searched.str.contains(word, literal=True) for word in words))
    return found.select(*_SHOWN, "stands").reverse()
