"""Write rows as the one corpus and split of a dataset."""

from functools import cache

import polars as pl

from schemas import columns
from schemas.export import Shards
from transforms.export import write_corpora
from transforms.text.tokenise import subword_ids, train_subwords, word_tokens


@cache
def subwords():
    return train_subwords(["ऊष्मा बहती है।", "তাপ বয়।"], 400)


def write_shard(rows, languages, formats, stem, **settings):
    corpus = "-".join(languages)
    rows = rows.with_columns(
        pl.lit(True).alias(columns.kept(corpus)), pl.col("score").alias(columns.score(corpus)), split=pl.lit("train")
    )
    models = dict.fromkeys(languages, subwords())
    (shard,) = write_corpora(rows, {corpus: languages}, str(stem), formats, models, Shards(**settings))
    return {f"{shard.stem}.{file.suffix}": file for file in shard.files}


def with_tokens(rows, languages):
    return rows.with_columns(
        *(pl.Series(columns.tokens(code), word_tokens(rows[code], code)) for code in languages),
        *(pl.Series(columns.subword_ids(code), subword_ids(rows[code], subwords())) for code in languages),
    )
