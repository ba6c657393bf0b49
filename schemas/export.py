"""The formats of a dataset, and the settings of writing them."""

from typing import Literal

from pydantic import PositiveInt

from schemas.options import Section

Format = Literal["parquet", "arrow", "tfrecord", "text", "tsv", "jsonl", "tmx", "chat"]
Compression = Literal["none", "gzip"]
TOKENISED_FORMATS: tuple[Format, ...] = ("arrow", "tfrecord")


class Subwords(Section):
    size: PositiveInt = 16_000
    """Most pieces in each language's SentencePiece model; small inputs get fewer."""
    model: str | None = None
    """Your own SentencePiece model for every language, or a folder of `LANG.model` files."""


class Shards(Section):
    rows: PositiveInt = 50_000
    """Most rows in a shard. Small corpora get smaller shards, so that several workers can write them."""
    tfrecord_compression: Compression = "none"
    """`gzip` writes `.tfrecord.gz`, which TensorFlow reads with `compression_type="GZIP"`."""
    join_text: bool = False
    """Write the `text` format as one file for each split and language, such as `en-hi/train.hi`."""
