"""Write a shard of a corpus in each output format."""

from transforms.export.shard import FORMATS, write_parquet, write_shard
from transforms.export.written import WrittenFile

__all__ = ["FORMATS", "WrittenFile", "write_parquet", "write_shard"]
