import polars as pl
import pytest

from transforms.read.files import InputFile
from transforms.read.tables import read_table


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Save the content under a name, and return the whole table."""
    folder = tmp_path_factory.mktemp("tables")

    def read(name, content, languages=("en", "hi", "bn"), columns=None):
        data = content.encode() if isinstance(content, str) else content
        (folder / name).write_bytes(data)
        return pl.concat(read_table(InputFile(str(folder / name), name, len(data)), languages, columns or {}))

    return read
