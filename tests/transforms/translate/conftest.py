import pytest

from schemas.translation import TranslateSettings
from tests.fakes.google_translate import FakeGoogle
from transforms.translate import google
from transforms.translate.desk import Desk


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(google, "FIRST_WAIT_SECONDS", 0)
    fake = FakeGoogle()
    yield fake
    fake.close()


@pytest.fixture
def desk(server, tmp_path):
    """Makes English-to-Hindi desks that share one store."""

    def make(settings=None, **fields):
        settings = TranslateSettings(endpoint=server.url, **settings or {})
        return Desk(google.GoogleTranslator("test", settings), "en", "hi", settings, str(tmp_path), **fields)

    return make
