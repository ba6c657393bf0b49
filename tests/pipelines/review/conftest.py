import shutil

import pytest

from tests.reviewing import ROWS, build_rows, write_rows


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviewed")
    write_rows(folder / "in", ROWS)
    build_rows(folder)
    return folder


@pytest.fixture
def folder(built_once, tmp_path):
    return shutil.copytree(built_once, tmp_path, dirs_exist_ok=True)
