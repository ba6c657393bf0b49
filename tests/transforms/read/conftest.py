import pytest

from transforms.read.files import InputFile


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
        return InputFile(str(tmp_path / name), name, len(data))

    return save
