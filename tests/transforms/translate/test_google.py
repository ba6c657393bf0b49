import json

import pytest

from schemas.errors import UserError
from schemas.translation import TranslateSettings
from tests.fakes.google_translate import refusal, respell
from tests.fakes.server import CUT, HANG_UP, Reply
from transforms.translate.google import GoogleTranslator, login

SENTENCES = [f"Sentence number {number} is here." for number in range(8)]
HINDI = [respell(text, "en", "hi") for text in SENTENCES]


@pytest.fixture
def translate(path):
    return lambda sentences: path().translator.translate(sentences, "en", "hi")


def test_requests_keep_to_the_limits_and_carry_no_credentials(server, translate):
    long = "This is a long one. " * 2000 + "End."
    sentences = ["", *(f"a{number}" for number in range(1500)), long, " ", *SENTENCES * 200]
    assert translate(sentences) == [respell(text, "en", "hi") if text.strip() else None for text in sentences]
    assert len(server.charged) == len(sentences) - 2 + 1
    assert not any("authorization" in map(str.lower, request.headers) for request in server.requests)


@pytest.mark.parametrize(
    "fault",
    [*map(refusal, (429, 500, 503, 504)), refusal(403, "User Rate Limit Exceeded"), HANG_UP, CUT, Reply("<html>")],
)
def test_a_passing_fault_is_retried(server, translate, fault):
    server.fail("", fault, times=3)
    assert translate(SENTENCES) == HINDI
    assert len(server.requests) == 4


@pytest.mark.parametrize("status", [400, 500])
def test_a_sentence_that_the_service_refuses_costs_only_itself(server, translate, status):
    server.fail("number 5", refusal(status))
    assert translate(SENTENCES) == [*HINDI[:5], None, *HINDI[6:]]


def test_throttling_is_never_blamed_on_a_sentence(server, translate):
    server.fail("number 5", refusal(400))
    server.chaos = lambda request: refusal(429) if len(server.requests) % 4 else None
    assert translate(SENTENCES) == [*HINDI[:5], None, *HINDI[6:]]


def test_a_short_reply_shifts_no_row(server, translate):
    server.fail("", Reply({"translations": [{"translatedText": text} for text in HINDI[1:]]}), times=1)
    assert translate(SENTENCES) == HINDI


@pytest.mark.parametrize(
    ("status", "message", "most_requests"),
    [
        (403, "Daily Limit Exceeded", 1),
        (401, "", 1),
        (404, "No project", 1),
        (400, "Bad", 2),
        (503, "", 9),
        (429, "", 7),
    ],
)
def test_a_fault_of_the_whole_service_stops_the_run(server, translate, status, message, most_requests):
    server.fail("", refusal(status, message))
    with pytest.raises(UserError, match=f"Google Cloud Translation failed.*{message}"):
        translate(SENTENCES)
    assert len(server.requests) == most_requests


@pytest.mark.parametrize(
    "endpoint", ["http://translate.invalid", "127.0.0.1:80", "http://127.0.0.1.invalid", "http://["]
)
def test_credentials_never_travel_in_the_clear(endpoint):
    with pytest.raises(UserError, match="must start with https"):
        GoogleTranslator("test", TranslateSettings(endpoint=endpoint))


def test_a_stand_in_has_a_store_of_its_own():
    # Making a translator builds no client.
    real, other_project, fake = (
        GoogleTranslator(project, TranslateSettings(endpoint=endpoint)).fingerprint()
        for project, endpoint in (("a", None), ("b", None), ("a", "http://127.0.0.1:1"))
    )
    assert real == other_project != fake


@pytest.mark.parametrize(("own", "charged"), [({}, "named"), ({"quota_project_id": "own"}, "own")])
def test_a_persons_login_names_a_project_to_charge(own, charged, tmp_path, monkeypatch):
    saved = {"type": "authorized_user", "client_id": "a", "client_secret": "b", "refresh_token": "c"}
    (tmp_path / "login.json").write_text(json.dumps(saved | own))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "login.json"))
    monkeypatch.delenv("GOOGLE_CLOUD_QUOTA_PROJECT", raising=False)
    login("named").apply(headers := {}, token="t")
    assert headers["x-goog-user-project"] == charged


def test_languages_go_by_googles_own_codes(server, path):
    translator, server.translate = path().translator, lambda text, source, target: target
    codes = [translator.translate(["Water."], "en", code)[0] for code in ("te", "kok", "mni_Mtei", "ind")]
    assert codes == ["te", "gom", "mni-Mtei", "id"]
    assert not translator.supports("en", "mni")
