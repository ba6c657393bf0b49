"""Write a shard of a corpus in each output format."""

from transforms.export.shard import write_shard, write_table
from transforms.export.written import WrittenFile

__all__ = ["WrittenFile", "write_shard", "write_table"]
