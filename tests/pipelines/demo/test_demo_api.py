import base64
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import psutil
import pytest
import requests

from pipelines.demo.service import MOST_WAITING
from schemas.errors import UserError
from tests.fakes.chat import FakeChat, fault
from tests.fakes.google_translate import respell
from tests.pipelines.demo.demo_stand_ins import SRT, Scripted, service


def post(translator, body, path="/api/translate", **options):
    reply = service(translator, **options).app().test_client().post(path, json=body)
    return reply.status_code, reply.json


def upload(name, data):
    return post(Scripted(), {"name": name, "data": base64.b64encode(data).decode()}, "/api/subtitles")


def test_sentences_go_one_by_one_and_keep_their_lines_and_terms():
    translator, text = Scripted(), "It is a book. It is x_1. Poison here.\n\n3.14\nx^2 + y_1 = 3"
    status, reply = post(translator, {"text": text, "to": "Hindi"}, glossary=[{"en": "book", "hi": "किताब"}])
    assert status == 200
    assert reply == {
        "translation": "वह है कुछ किताब. वह है x_1. Poison here.\n\n3.14\nx^2 + y_1 = 3",
        "from": "en",
        "to": "hi",
        "untranslated": ["Poison here."],
    }
    assert not any("3" in sentence for sentence in translator.asked)


@pytest.mark.parametrize(
    ("text", "source", "target", "is_echo"),
    [
        ("Yes.", "en", "hi", True),
        ("पानी ठंडा है।", "hi", "en", True),
        ("The water is cold.", "en", "de", True),
        ("Albert Einstein, live", "en", "de", False),
        ("CPU: np.array", "en", "hi", False),
        ("Look at the next slide.", "hi", "en", False),
    ],
)
def test_an_echo_is_untranslated_unless_there_was_nothing_to_translate(text, source, target, is_echo):
    _, reply = post(Scripted(lambda text, *_: text), {"text": text, "from": source, "to": target})
    assert (reply["translation"], reply["untranslated"]) == (text, [text] * is_echo)


def test_a_sentence_that_is_nearly_all_english_may_come_back_so():
    english = "look at the next slide on stochastic gradient descent"
    _, reply = post(Scripted(lambda *_: f"So {english}"), {"text": f"तो {english}", "from": "hi", "to": "en"})
    assert (reply["translation"], reply["untranslated"]) == (f"So {english}", [])


def test_the_wrong_script_and_a_lost_term_are_pointed_out():
    assert post(Scripted(), {"text": "पानी ठंडा है।"})[1]["warnings"] == ["The text is not in the script of English."]
    assert "warnings" not in post(Scripted(), {"text": "यह gradient descent है।", "from": "hi", "to": "en"})[1]
    assert post(Scripted(lambda *_: "कुछ"), {"text": "It is x_1."})[1]["warnings"] == ["The translation lacks x_1."]


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ({"text": "क" * 5001}, 413, "5,000 characters"),
        ({"text": "\n".join(map(str, range(201)))}, 413, "200 sentences"),
        ({"text": "a", "to": "en"}, 400, "does not translate from en to en"),
        ({"text": "a", "to": "Elvish"}, 400, "unknown language"),
        ({"text": 1}, 400, "text"),
    ],
    ids=range(5),
)
def test_bad_requests_are_refused_with_the_cause(body, status, message):
    found, reply = post(Scripted(), body)
    assert (found, message in reply["error"]) == (status, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_subtitles_come_back_with_their_times(encoding):
    _, reply = upload("talk.en.SRT", SRT.replace("\n", "\r\n").encode(encoding))
    expected = re.sub("[A-Za-z]+", lambda word: respell(word[0], "en", "hi"), SRT)
    assert (reply["name"], reply["subtitles"]) == ("talk.hi.srt", expected)


def test_a_file_that_is_not_subtitles_is_named():
    assert upload("notes.srt", b"No times here.") == (
        400,
        {"error": "notes.srt: no subtitle cues with text in this .srt file"},
    )


def test_a_paid_translator_keeps_to_one_budget_and_is_paid_once():
    translator = Scripted()
    translator.dollars_per_million_characters = 20
    client = service(translator, budget=10).app().test_client()
    statuses = [
        client.post("/api/translate", json={"text": text}).status_code for text in ("It is.", "So is.", "It is.")
    ]
    assert (statuses, translator.asked) == ([200, 403, 200], ["It is."])


def test_a_translators_failure_is_not_blamed_on_the_request():
    def fail(*_):
        raise UserError("the service is down")

    assert post(Scripted(fail), {"text": "It is."}) == (502, {"error": "the service is down"})


def test_a_busy_model_turns_requests_away():
    free = threading.Event()
    app = service(Scripted(lambda text, *_: free.wait() and text)).app()
    with ThreadPoolExecutor(MOST_WAITING + 2) as pool:
        sent = [
            pool.submit(app.test_client().post, "/api/translate", json={"text": "a"}) for _ in range(MOST_WAITING + 2)
        ]
        first = next(as_completed(sent)).result()
        free.set()
    assert first.status_code == 429
    assert [reply.result().status_code for reply in sent].count(200) == MOST_WAITING + 1


def test_the_command_serves_a_chat_model_on_loopback():
    chat = FakeChat()
    command = [sys.executable, "-m", "pipelines.cli", "serve", "--model", "chat:test", "--port", "0"]
    with psutil.Popen(
        [*command, "--set", f"translate.endpoint={chat.endpoint}"], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            url = re.search(r"http://127.0.0.1:\d+/", process.stdout.readline())[0]
            model = requests.get(f"{url}api/model").json()
            assert (model["directions"][0], model["languages"]["sat"]) == ({"from": "en", "to": "hi"}, "Santali")
            assert requests.post(f"{url}api/translate", json={"text": "It is."}).json()["translation"] == "वह है."
            chat.fail("", fault(404))
            assert requests.post(f"{url}api/translate", json={"text": "So it is."}).status_code == 502
            assert {link.laddr.ip for link in process.net_connections() if link.status == "LISTEN"} == {"127.0.0.1"}
        finally:
            process.kill()
            chat.close()
