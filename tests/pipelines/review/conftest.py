import shutil
from threading import Thread

import pytest

from pipelines.review.app import review_app
from pipelines.review.service import ReviewService
from pipelines.web.server import LocalServer
from tests.reviewing import ROWS, build_rows, store_of, write_rows


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviewed")
    write_rows(folder / "in", ROWS)
    build_rows(folder)
    return folder


@pytest.fixture
def folder(built_once, tmp_path):
    return shutil.copytree(built_once, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def store(folder):
    return store_of(folder)


@pytest.fixture
def serve(folder, store):
    servers = []

    def start(reviewer="first", queue="need", dataset=folder / "out"):
        servers.append(LocalServer(review_app(ReviewService(str(dataset), (), store), reviewer, queue)))
        Thread(target=servers[-1].serve_forever, args=(0.05,), daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
