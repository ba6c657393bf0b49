"""Apply people's edits to a part: to the rows that they saw, to those rows' copies, and to what they were cut into."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from schemas import columns
from schemas.languages import get_language
from transforms.arrays.hashing import combine, hash_texts
from transforms.arrays.row_ids import parse_ids
from transforms.edits.recut import MACHINE_ORIGINS, MISFIT, RecutCell, follow_edits
from transforms.text.words import duplicate_keys

# An edit that found its row or a copy. `obstacle` says why it was not applied there, and is null if it was.
MATCH = pl.Schema({"number": pl.Int64, "obstacle": pl.String})
# An edit of version 1 names no document, so its id is tried for this many repeats of its source in each.
_OCCURRENCES = 4
_OUTCOME = pl.Schema(
    {"row": pl.UInt32(), "numbers": pl.List(pl.Int64), "new": pl.String(), "reviewed": pl.Boolean()}
    | dict.fromkeys(("new_detail", "obstacle"), pl.String())
)


def with_keys(edits: pl.DataFrame) -> pl.DataFrame:
    """Take the result of `read_edits`, and keep what `apply_edits` needs."""
    return edits.select(
        *("number", "language", "source_language", "source", "before", "after", "decision", "document", "position"),
        reviewed="id",
        id=parse_ids(edits["id"]),
        source_hash=pl.Series(hash_texts(edits["source"].cast(pl.Binary))),
        **{f"{name}_key": pl.Series(duplicate_keys(edits[name])) for name in ("source", "before", "after")},
    )


def apply_edits(
    rows: pl.DataFrame, edits: pl.DataFrame, languages: tuple[str, ...]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the rows, which are the very same frame if no edit applies, and a `MATCH` for each match."""
    edits = edits.filter(pl.col("language").is_in(languages))
    sources = set(edits["source_language"]) & set(languages)
    keys = {code: pl.Series(duplicate_keys(rows[code])) for code in sources}
    edited, found = rows, [MATCH.to_frame()]
    for (code,), of_language in edits.group_by("language", maintain_order=True):
        cells = _cells(rows, code)
        matches = _matches(cells, rows, code, of_language, keys)
        # A row's own edit comes first, then that of an identical source, then the latest.
        ranked = matches.filter(pl.col("obstacle").is_null()).sort("own", "same_source", "number")
        chosen = ranked.unique("row", keep="last")
        edited = _changed(edited, chosen, _changes(code))

        recut = pl.DataFrame(list(_recut(rows, cells, chosen, of_language, code)), _OUTCOME, orient="row")
        changing = recut.filter(pl.any_horizontal(pl.col("new", "new_detail").is_not_null()))
        edited = _changed(edited, changing.join(cells, on="row"), _recut_changes(code))
        found += [matches.select(*MATCH), recut.explode("numbers").select(number="numbers", obstacle="obstacle")]
    return edited, pl.concat(found)


def unapplied(edits: pl.DataFrame, matches: pl.DataFrame, languages: tuple[str, ...]) -> list[tuple[str, str]]:
    """The row id of each edit that reached no row of any part, or only some of its text, and why."""
    obstacle = pl.col("obstacle")
    applied = obstacle.is_null().any() & ~obstacle.eq_missing(MISFIT).any()
    outcomes = matches.group_by("number").agg(obstacle.min(), applied=applied)
    left = edits.join(outcomes, on="number", how="left").filter(pl.col("applied").ne_missing(True))
    missing = {True: "no row has this id or this text", False: "not among --languages"}
    return [
        (row_id, f"{language}: {obstacle or missing[language in languages]}")
        for row_id, language, obstacle in left.sort("number").select("reviewed", "language", "obstacle").iter_rows()
    ]


def _cells(rows: pl.DataFrame, code: str) -> pl.DataFrame:
    return rows.select(
        "id",
        "given",
        text=code,
        origin=columns.origin(code),
        before_edit=columns.before_edit(code),
        reason=columns.cell_reason(code),
        detail=columns.cell_detail(code),
    ).with_row_index("row")


def _changed(rows: pl.DataFrame, chosen: pl.DataFrame, changes: dict[str, pl.Expr]) -> pl.DataFrame:
    if chosen.is_empty():
        return rows
    chosen = chosen.sort("row")
    return rows.with_columns(rows[new.name].clone().scatter(chosen["row"], new) for new in chosen.select(**changes))


def _matches(
    cells: pl.DataFrame, rows: pl.DataFrame, code: str, edits: pl.DataFrame, keys: dict[str, pl.Series]
) -> pl.DataFrame:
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
    machine_made = pl.col("origin").is_in(MACHINE_ORIGINS).fill_null(False)
    # A person's text beats any machine's, but a verdict on one text says nothing about another.
    fits = as_seen | (machine_made & ~rejects)
    # A copy that differs in case or punctuation may be another sentence, so it can lose a bad text but not gain one.
    condemned = as_seen & (pl.col("text") != "") & (rejects | (pl.col("after_key") != pl.col("before_key")))
    own_fits = fits | (~rejects & ((pl.col("text") == "") | (pl.col("key") == pl.col("after_key"))))
    name = get_language(code).name
    return matches.filter(pl.col("own") | (pl.col("same_source") & fits) | condemned).with_columns(
        obstacle=pl.when(pl.col("text").is_null())
        .then(pl.lit(f"the row no longer has {name}"))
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
    return _cell_changes(code, pl.when(corrects).then("after"), corrects, pl.when(~corrects).then(detail))


def _recut_changes(code: str) -> dict[str, pl.Expr]:
    return _cell_changes(code, pl.col("new"), pl.col("reviewed"), pl.col("new_detail"))


def _cell_changes(code: str, text: pl.Expr, reviewed: pl.Expr, rejection: pl.Expr) -> dict[str, pl.Expr]:
    """A cell gets a `text`, or a `rejection`. One that is not wholly `reviewed` keeps its origin and its faults."""
    before = pl.coalesce("before_edit", pl.when(pl.col("text") != "").then("text"))
    rejected = pl.when(rejection.is_not_null()).then(pl.lit("reviewer"))
    return {
        code: pl.coalesce(text, "text"),
        columns.origin(code): pl.when(reviewed).then(pl.lit("post-edited")).otherwise("origin"),
        columns.before_edit(code): pl.when(reviewed | (text != pl.col("text"))).then(before).otherwise("before_edit"),
        columns.cell_reason(code): pl.when(~reviewed).then(pl.coalesce("reason", rejected)),
        columns.cell_detail(code): pl.when(~reviewed).then(pl.coalesce("detail", rejection)),
    }


def _recut(
    rows: pl.DataFrame, cells: pl.DataFrame, chosen: pl.DataFrame, edits: pl.DataFrame, code: str
) -> Iterator[RecutCell]:
    """Only aligned documents are ever cut differently."""
    aligned = cells.with_columns(rows["document"], rows["position"]).filter(rows["lecture"], ~pl.col("given"))
    aligned = aligned.filter(pl.col("text").is_not_null())
    aligned = aligned.join(chosen.select("row", applied="number"), on="row", how="left", maintain_order="left")
    named, unnamed = edits.partition_by("document", as_dict=True), edits.filter(pl.col("document").is_null())
    for (document,), of_lecture in aligned.group_by("document", maintain_order=True):
        own = pl.concat([named.get((document,), edits.clear()), _made_in(document, unnamed)])
        for (source,), of_source in own.group_by("source_language", maintain_order=True):
            texts = rows[source].gather(of_lecture["row"]) if source in rows else pl.lit(None, pl.String)
            lecture = of_lecture.with_columns(pl.col("applied").fill_null(0), source=texts)
            yield from follow_edits(lecture, of_source, source, code)


def _made_in(document: str, edits: pl.DataFrame) -> pl.DataFrame:
    """The edits whose id is a hash of this document and their source."""
    if edits.is_empty():
        return edits
    hashes = combine(hash_texts([document.encode()]), edits["source_hash"].to_numpy())
    ids = edits["id"].fill_null(0).to_numpy()
    tried = [combine(hashes, np.full_like(hashes, occurrence)) == ids for occurrence in range(_OCCURRENCES)]
    return edits.filter(np.any(tried, axis=0))
