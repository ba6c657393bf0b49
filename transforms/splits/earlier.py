"""What an earlier dataset had in each split. It is read from the shards, so the datasets of every release serve."""

from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from schemas import columns
from schemas.row import conform
from transforms.arrays.hashing import combine
from transforms.arrays.row_ids import parse_ids
from transforms.splits.near_duplicates import SIGNATURES, sign
from transforms.storage.dataset import ShardFile
from transforms.text.words import duplicate_keys

# Where a manifest does not say which documents are lectures, one with more rows in a corpus is taken for a bitext.
MOST_LECTURE_ROWS = 5000

DOCUMENTS = pl.Schema(dict.fromkeys(("name", "source", "corpus", "split"), pl.String) | {"rows": pl.UInt32})


class ShardSurvey(NamedTuple):
    documents: pl.DataFrame
    signatures: pl.DataFrame
    held_out: pl.DataFrame


def held_out_schema(languages: tuple[str, ...]) -> pl.Schema:
    """A row of dev or test, with the key of its cells together and of each that is in one of these languages."""
    hashes = dict.fromkeys(("id", "row_key", *map(columns.key, languages)), pl.UInt64())
    return pl.Schema({**dict.fromkeys(("corpus", "split", "document"), pl.String()), **hashes})


def row_keys(rows: pl.DataFrame, members: tuple[str, ...]) -> pl.Series:
    return pl.Series("row_key", combine(*(rows[columns.key(code)].to_numpy() for code in members)))


def survey(shard: ShardFile, languages: tuple[str, ...], lectures: Collection[str] | None) -> ShardSurvey:
    """`lectures` names the dataset's lectures, or is None if any document may be one."""
    table = shard.scan()
    present = [code for code in languages if code in table.collect_schema()]
    where = {"corpus": pl.lit(shard.corpus, pl.String), "split": pl.lit(shard.split, pl.String)}
    counts = table.group_by("document", "source").len("rows").sort("document", "source").collect()
    documents = counts.with_columns(name="document", **where).select(*DOCUMENTS)
    if lectures is None:
        lectures = counts.filter(pl.col("rows") <= MOST_LECTURE_ROWS * (1 if shard.corpus else 10))[
            "document"
        ].to_list()
    spoken = table.filter(pl.col("document").is_in(list(lectures))).select("document", *present).collect()
    signatures = pl.concat([SIGNATURES.to_frame(), *(sign(spoken["document"], spoken[code], code) for code in present)])
    held_out = held_out_schema(languages).to_frame()
    if shard.corpus and shard.split != "train":
        members = tuple(shard.corpus.split("-"))
        rows = table.select("id", "document", *members).collect()
        rows = rows.with_columns(**{columns.key(code): duplicate_keys(rows[code]) for code in members}, **where)
        held_out = conform(rows.with_columns(parse_ids(rows["id"]), row_keys(rows, members)), held_out.schema)
    return ShardSurvey(documents, signatures, held_out)


def lecture_splits(documents: pl.DataFrame, lectures: Collection[str] | None) -> dict[str, str | None]:
    """Each lecture's split, which is None if all its rows were rejected."""
    sizes = documents.group_by("name", "corpus").agg(pl.col("rows").sum(), pl.col("split").drop_nulls().unique())
    found = sizes.group_by("name").agg(
        pl.col("rows").filter(pl.col("corpus").is_not_null()).max().fill_null(0),
        pl.col("split").explode().drop_nulls().unique(),
    )
    return {
        name: splits[0] if splits else None
        for name, rows, splits in found.sort("name").iter_rows()
        if len(splits) <= 1 and (rows <= MOST_LECTURE_ROWS if lectures is None else name in lectures)
    }
