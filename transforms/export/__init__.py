"""Write a shard of a corpus in each output format."""

from transforms.export.shard import write_parquet, write_shard
from transforms.export.written import WrittenFile

__all__ = ["WrittenFile", "write_parquet", "write_shard"]
