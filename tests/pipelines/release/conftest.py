import json
import shutil

import pytest

from pipelines.cli import main
from tests.building import EXAMPLES, build


@pytest.fixture(scope="session")
def builds(tmp_path_factory):
    """The examples, and the same less a course."""
    folder = tmp_path_factory.mktemp("builds")
    shutil.copytree(EXAMPLES, folder / "fewer-lectures", ignore=shutil.ignore_patterns("physics"))
    sources = {"all": EXAMPLES, "fewer": folder / "fewer-lectures"}
    return {name: build(source, folder / name, languages="hi,bn").folder for name, source in sources.items()}


@pytest.fixture
def store(tmp_path):
    # Brackets would be read as a glob.
    return tmp_path / "a [store]"


@pytest.fixture
def stage(store, builds):
    def stage(name):
        shutil.rmtree(staging := store / "staging" / "corpus", ignore_errors=True)
        return shutil.copytree(builds[name], staging)

    return stage


@pytest.fixture
def release(store, capsys):
    def release(action, *arguments, store=store):
        capsys.readouterr()
        main(["release", action, "--store", str(store), *map(str, arguments)])
        return json.loads(capsys.readouterr().out)

    return release
