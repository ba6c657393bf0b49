"""Spare the translator the sentences that deduplication would reject afterwards."""

import polars as pl

from schemas import columns
from transforms.splits.deduplicate import apply_losses, claims, settle
from transforms.splits.held_out import find_leaks
from transforms.splits.sentences import SentenceIndex, sentence_entries
from transforms.text.words import duplicate_keys, find_words

# The sources of one direction are judged as a corpus of one language.
_CORPUS = "sources"


def reject_copies(gaps: pl.DataFrame, *, duplicates: bool) -> pl.DataFrame:
    """Take gaps in the order of the input. An exact repeat stays: it is free, and its split decides later."""
    gaps = gaps.with_row_index("place").with_columns(key=duplicate_keys(gaps["text"]))
    held_out, usable = pl.col("target").is_null(), pl.col("reason").is_null()
    for (source, _), wanted in gaps.filter(~held_out, usable).group_by("source", "target"):
        leaks = _leaks(wanted, gaps.filter(held_out, source=source), source)
        rest = wanted.join(leaks, on="place", how="anti", maintain_order="left")
        copies = _copies(rest, source) if duplicates else rest.clear()
        winners = rest.join(copies, on="place", how="anti")
        lost = pl.concat([leaks, copies.join(winners, on="text", how="anti")]).sort("place")
        gaps = gaps.with_columns(gaps[name].clone().scatter(lost["place"], lost[name]) for name in ("reason", "detail"))
    return gaps.filter(~held_out).drop("place", "key")


def _leaks(gaps: pl.DataFrame, held_out: pl.DataFrame, code: str) -> pl.DataFrame:
    """A run of words is found later, as the shuffle brings together only equal sentences."""
    index = SentenceIndex(sentence_entries(held_out["text"], ()))
    places, details = find_leaks(code, index.find(find_words(gaps["text"])), held_out)
    return gaps[places].with_columns(reason=pl.lit("leak"), detail=details)


def _copies(gaps: pl.DataFrame, code: str) -> pl.DataFrame:
    corpora = {_CORPUS: (code,)}
    rows = gaps.select(
        "id",
        pl.col("text").alias(code),
        pl.col("origin").alias(columns.origin(code)),
        pl.col("key").alias(columns.key(code)),
        pl.col("reason").alias(columns.reason(_CORPUS)),
        pl.col("detail").alias(columns.detail(_CORPUS)),
        pl.lit(True).alias(columns.kept(_CORPUS)),
        pl.lit(0.0).alias(columns.score(_CORPUS)),
        split=pl.lit("train"),
        given=False,
        remembered=False,
        since=0,
    )
    verdicts = apply_losses(rows, settle(claims(rows, corpora)), corpora)
    judged = gaps.with_columns(reason=verdicts[columns.reason(_CORPUS)], detail=verdicts[columns.detail(_CORPUS)])
    return judged.filter(~verdicts[columns.kept(_CORPUS)])
