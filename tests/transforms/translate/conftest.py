import pytest

from schemas.translation import TranslateSettings
from tests.fakes.google_translate import FakeGoogle
from transforms.translate import google
from transforms.translate.sentences import SentenceTranslator


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(google, "FIRST_WAIT_SECONDS", 0)
    fake = FakeGoogle()
    yield fake
    fake.close()


@pytest.fixture
def path(server, tmp_path):
    """Makes English-to-Hindi translators of sentences, which share one store."""

    def make(settings=None, **fields):
        settings = TranslateSettings(endpoint=server.url, **settings or {})
        return SentenceTranslator(
            google.GoogleTranslator("test", settings), "en", "hi", settings, str(tmp_path), **fields
        )

    return make
