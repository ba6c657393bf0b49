"""Apply people's edits to a part: to the rows that they saw, and to those rows' copies."""

import polars as pl

from schemas.languages import LANGUAGES
from transforms.arrays.row_ids import parse_ids
from transforms.text.words import duplicate_keys

# An edit that found its row or a copy. `obstacle` says why it was not applied there, and is null if it was.
MEETING = pl.Schema({"number": pl.Int64, "obstacle": pl.String})


def with_keys(edits: pl.DataFrame) -> pl.DataFrame:
    """Take the result of `read_edits`, and keep what `apply_edits` needs."""
    return edits.select(
        *("number", "language", "source_language", "source", "after", "decision"),
        reviewed="id",
        id=parse_ids(edits["id"]),
        **{f"{name}_key": pl.Series(duplicate_keys(edits[name])) for name in ("source", "before", "after")},
    )


def apply_edits(
    rows: pl.DataFrame, edits: pl.DataFrame, languages: tuple[str, ...]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the rows, which are the very same frame if no edit applies, and a `MEETING` for each match."""
    edits = edits.filter(pl.col("language").is_in(languages))
    sources = set(edits["source_language"]) & set(languages)
    keys = {code: pl.Series(duplicate_keys(rows[code])) for code in sources}
    edited, meetings = rows, [MEETING.to_frame()]
    for (code,), of_language in edits.group_by("language", maintain_order=True):
        matches = _matches(rows, code, of_language, keys)
        meetings.append(matches.select(*MEETING))
        # A row's own edit comes first, then that of an identical source, then the latest.
        ranked = matches.filter(pl.col("obstacle").is_null()).sort("own", "same_source", "number")
        if len(chosen := ranked.unique("row", keep="last").sort("row")):
            changes = chosen.select(**_changes(code))
            edited = edited.with_columns(edited[new.name].clone().scatter(chosen["row"], new) for new in changes)
    return edited, pl.concat(meetings)


def _matches(rows: pl.DataFrame, code: str, edits: pl.DataFrame, keys: dict[str, pl.Series]) -> pl.DataFrame:
    cells = rows.select(
        "id",
        "given",
        text=code,
        **{name: f"{code}_{name}" for name in ("origin", "before_edit", "reason", "detail")},
    ).with_row_index("row")
    found = [cells.join(edits, on="id").drop("id").with_columns(own=True, same_source=True)]
    for source, key in keys.items():
        others = cells.with_columns(source_key=key, own_source=rows[source])
        # The user's own dev and test sets change only where someone reviewed them.
        others = others.filter(~pl.col("given"), pl.col("text").is_not_null()).drop("id")
        copies = others.join(edits.filter(source_language=source).drop("id"), on="source_key")
        copies = copies.with_columns(own=False, same_source=pl.col("own_source").eq_missing(pl.col("source")))
        found.append(copies.select(found[0].columns))
    matches = pl.concat(found)
    unedited = duplicate_keys(matches["before_edit"].fill_null(matches["text"]))
    matches = matches.with_columns(key=pl.Series(unedited))

    rejects = pl.col("decision") == "rejected"
    as_seen = (pl.col("key") == pl.col("before_key")) | (rejects & (pl.col("key") == pl.col("after_key")))
    machine_made = pl.col("origin").is_in(["machine", "auto-edited"]).fill_null(False)
    # A person's text beats any machine's, but a verdict on one text says nothing about another.
    fits = as_seen | (machine_made & ~rejects)
    # A copy that differs in case or punctuation may be another sentence, so it can lose a bad text but not gain one.
    condemned = as_seen & (pl.col("text") != "") & (rejects | (pl.col("after_key") != pl.col("before_key")))
    own_fits = fits | (~rejects & ((pl.col("text") == "") | (pl.col("key") == pl.col("after_key"))))
    name = LANGUAGES[code].name
    return matches.filter(pl.col("own") | (pl.col("same_source") & fits) | condemned).with_columns(
        obstacle=pl.when(pl.col("text").is_null())
        .then(pl.lit(f"its document no longer has {name}"))
        .when(pl.col("own") & ~own_fits)
        .then(pl.lit(f"the {name} text has changed since it was reviewed"))
    )


def _changes(code: str) -> dict[str, pl.Expr]:
    corrects = (pl.col("decision") != "rejected") & pl.col("same_source")
    verdict = pl.when(pl.col("decision") == "rejected").then(pl.lit("rejected")).otherwise(pl.lit("corrected"))
    detail = (
        pl.when("own")
        .then(pl.lit(f"{code}: rejected in review"))
        .otherwise(pl.format(f"{code}: the same text was {{}} in row {{}}", verdict, "reviewed"))
    )
    before = pl.coalesce("before_edit", pl.when(pl.col("text") != "").then("text"))
    return {
        code: pl.when(corrects).then("after").otherwise("text"),
        f"{code}_origin": pl.when(corrects).then(pl.lit("post-edited")).otherwise("origin"),
        f"{code}_before_edit": pl.when(corrects).then(before).otherwise("before_edit"),
        f"{code}_reason": pl.when(~corrects).then(pl.coalesce("reason", pl.lit("reviewer"))),
        f"{code}_detail": pl.when(~corrects).then(pl.coalesce("detail", detail)),
    }
