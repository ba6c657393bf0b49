import os
import shutil

import pytest
from hypothesis import settings

# Only a failing test waits this long. A page's first request may have to wait for Numba to compile.
BROWSER_MILLISECONDS = 120_000

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# As the command does, which comes too late for a test that has loaded PyTorch.
os.environ.setdefault("GOMP_SPINCOUNT", "1000")
# Google's clients otherwise ask the cloud's metadata address for credentials.
os.environ.update(NO_GCE_CHECK="true", GCE_METADATA_HOST="127.0.0.1", AWS_EC2_METADATA_DISABLED="true")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    """Keep each test's downloads and translations out of the user's cache and apart from other tests'."""
    monkeypatch.setenv("EDU_CORPUS_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=BROWSER_MILLISECONDS)
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(BROWSER_MILLISECONDS)
        yield context.new_page()


@pytest.fixture
def services():
    from tests.fakes.services import fake_services

    with fake_services() as services:
        yield services
