"""What the report needs to know about one shard. Summaries add up to the same total however the rows were cut."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import Any, Literal

import numpy as np
import polars as pl
from pydantic import BaseModel

from schemas.corpora import Corpora

EXAMPLES = 5
EXAMPLE_LETTERS = 400
SCORE_BINS = 50
# Longer cells share the last bin.
MOST_WORDS = 80

Kind = Literal["subtitles", "transcript", "bitext"]
Example = dict[str, Any]


class Group(BaseModel):
    """The kept rows of one source, domain and kind of document."""

    source: str | None
    domain: str | None
    kind: Kind
    lectures: list[str]
    rows: int
    words: dict[str, int]


class CorpusSummary(BaseModel):
    groups: list[Group] = []
    # Histograms: of the words in each language's kept cells, and of the scores of `kept` and `adequacy` rows.
    lengths: dict[str, list[int]] = {}
    scores: dict[str, list[int]] = {}
    # For `kept` and each reason, the rows with the lowest ids. Ids are hashes, so these are a random sample.
    examples: dict[str, list[Example]] = {}


class Summary(BaseModel):
    corpora: dict[str, CorpusSummary]


def summarise(
    kept: dict[str, pl.DataFrame], rejected: pl.DataFrame, languages: tuple[str, ...], members: Corpora
) -> bytes:
    """`kept` has each corpus's published columns, with `split`, `lecture` and `LANGUAGE.words`."""
    summary = Summary(corpora={name: CorpusSummary() for name in members})
    for name, rows in kept.items():
        if len(rows):
            summary.corpora[name] = CorpusSummary(
                groups=_groups(rows, members[name]),
                lengths={code: _histogram(rows[f"{code}.words"], MOST_WORDS + 1) for code in members[name]},
                scores={"kept": _histogram(rows["score"] * SCORE_BINS, SCORE_BINS)},
                examples={"kept": _examples(rows, _lowest(rows["id"]), members[name])},
            )
    chosen = pl.col("index").bottom_k_by("id", EXAMPLES)
    scores = pl.col("score").filter(pl.col("reason") == "adequacy") * SCORE_BINS
    fates = rejected.lazy().with_row_index().group_by("corpus", "reason").agg(chosen, scores).collect()
    fates = fates.sort("corpus", "reason")
    examples = iter(_examples(rejected, pl.Series(list(chain(*fates["index"].to_list())), dtype=pl.UInt32), languages))
    for name, reason, places, scored in fates.iter_rows():
        summary.corpora[name].examples[reason] = sorted(islice(examples, len(places)), key=_by_id)
        if scored:
            summary.corpora[name].scores[reason] = _histogram(pl.Series(scored, dtype=pl.Float32), SCORE_BINS)
    return summary.model_dump_json().encode()


def _histogram(values: pl.Series, bins: int) -> list[int]:
    places = values.drop_nulls().to_numpy().clip(0, bins - 1).astype(np.intp)
    return list(np.bincount(places, minlength=bins).tolist())


def _lowest(ids: pl.Series) -> pl.Series:
    # One comparison leaves a 256th of the rows to sort.
    places = (ids < "01").arg_true()
    return (places.gather(ids.gather(places).arg_sort()) if len(places) >= EXAMPLES else ids.arg_sort()).head(EXAMPLES)


def _examples(rows: pl.DataFrame, places: pl.Series, languages: tuple[str, ...]) -> list[Example]:
    names = "id", "document", "position", "url", "start", "detail" if "detail" in rows.columns else "split"
    examples = rows.select(*names, *languages)[places].to_dicts()
    for example in examples:
        example["texts"] = {code: _shortened(text) for code in languages if (text := example.pop(code))}
    return examples


def _by_id(example: Example) -> tuple[str, str]:
    return example["id"], str(example)


def _shortened(text: str) -> str:
    return f"{text[:EXAMPLE_LETTERS]}…" if len(text) > EXAMPLE_LETTERS else text


def _groups(rows: pl.DataFrame, languages: tuple[str, ...]) -> list[Group]:
    keys = rows.select("source", "domain", "lecture", timed=pl.col("start").is_not_null())
    # Hashing strings would be most of a summary's cost, and in a bitext these columns seldom vary.
    varying = [column.name for column in keys if not column.eq_missing(column[0]).all()]
    totals = [pl.len().alias("rows"), *(pl.col(f"{code}.words").cast(pl.Int64).sum().alias(code) for code in languages)]
    if keys["lecture"].any():
        totals.append(pl.col("document").filter("lecture").unique().sort().implode().alias("lectures"))
    table = rows.with_columns(keys["timed"]).lazy()
    table = table.group_by(varying, maintain_order=True).agg(totals) if varying else table.select(totals)
    found = (keys.row(0, named=True) | row for row in table.collect().iter_rows(named=True))
    return [
        Group(
            source=row["source"],
            domain=row["domain"],
            kind="bitext" if not row["lecture"] else "subtitles" if row["timed"] else "transcript",
            lectures=row.get("lectures", []),
            rows=row["rows"],
            words={code: row[code] for code in languages},
        )
        for row in found
    ]


def total(shares: list[CorpusSummary]) -> CorpusSummary:
    examples: dict[str, list[Example]] = {}
    for share in shares:
        for fate, rows in share.examples.items():
            examples[fate] = sorted([*examples.get(fate, []), *rows], key=_by_id)[:EXAMPLES]
    return CorpusSummary(
        groups=[group for share in shares for group in share.groups],
        lengths=_added(share.lengths for share in shares),
        scores=_added(share.scores for share in shares),
        examples=examples,
    )


def _added(shares: Iterable[dict[str, list[int]]]) -> dict[str, list[int]]:
    totals: dict[str, list[int]] = {}
    for share in shares:
        for name, counts in share.items():
            totals[name] = np.add(totals.get(name, 0), counts).tolist()
    return totals
