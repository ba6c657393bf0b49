"""JSON Lines."""

import json
from collections.abc import Iterator

import polars as pl

from transforms.read.blocks import line_blocks
from transforms.read.files import InputFile
from transforms.read.tables.columns import Wanted, without_empty_rows


def read_jsonl(file: InputFile, wanted: Wanted) -> Iterator[pl.DataFrame]:
    names = list(json.loads(next(line_blocks(file)).partition(b"\n")[0]))
    chosen = {names[index]: name for name, index in wanted.choose(names).items()}
    for block in line_blocks(file):
        yield without_empty_rows(pl.read_ndjson(block, schema=dict.fromkeys(chosen, pl.String)).rename(chosen))
