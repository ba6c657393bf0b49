"""Write the shards of a dataset in each output format."""

from transforms.export.corpora import WrittenShard, write_corpora, write_table
from transforms.export.written import WrittenFile, join_files

__all__ = ["WrittenFile", "WrittenShard", "join_files", "write_corpora", "write_table"]
