import json
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace

import psutil
import pytest
from playwright.sync_api import expect

from training.serving import MOST_WAITING, TranslationService


@pytest.fixture(scope="module")
def served(learnt):
    command = [sys.executable, "-m", "pipelines.cli", "serve", "--model", learnt, "--port", "0"]
    with psutil.Popen([*command, "--set", "translate.threads=1"], stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://127.0.0.1:(\d+)/", process.stdout.readline())
            yield SimpleNamespace(url=address[0], port=int(address[1]), process=process)
        finally:
            process.kill()


@contextmanager
def serving(translate):
    """The server around a stand-in, for output and timing that a real model does not give on demand."""
    translator = SimpleNamespace(name="<b>x</b>", supports=lambda *_: True, translate=translate)
    with TranslationService(translator, [("hi", "bn"), ("hi", "en")]).server(0) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server
        finally:
            server.shutdown()


def post(port, body, headers=(), path="/api/translate"):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        connection.request("POST", path, data, {"Content-Type": "application/json", **dict(headers)})
        response = connection.getresponse()
        return response.status, json.load(response)


def test_the_api_translates_sentences_and_keeps_lines(served, sentences):
    hindi, bengali = sentences["hi"], sentences["bn"]
    status, reply = post(served.port, {"text": f"{hindi[0]} {hindi[1]}\n\n{hindi[2]}", "from": "hi", "to": "Bengali"})
    assert (status, reply["translation"]) == (200, f"{bengali[0]} {bengali[1]}\n\n{bengali[2]}")
    assert {link.laddr.ip for link in served.process.net_connections() if link.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("body", "headers", "status", "message"),
    [
        ({"text": "क" * 5001}, {}, 413, "5,000 characters"),
        ({"text": "\n".join(map(str, range(201)))}, {}, 413, "200 sentences"),
        ({"text": "a" * 100_000}, {}, 413, "bytes"),
        ({"text": "a", "to": "en"}, {}, 400, "does not translate from hi to en"),
        ({"text": "a", "to": "xx"}, {}, 400, "unknown language"),
        ({"text": 1}, {}, 400, "text"),
        ([], {}, 400, "object"),
        (b"{", {}, 400, "JSON"),
        (b'{"text": "\\ud800"}', {}, 400, "JSON"),
        ({"text": "a"}, {"Content-Type": "text/plain"}, 415, "application/json"),
        ({"text": "a"}, {"Origin": "http://example.org"}, 403, "other sites"),
        ({"text": "a"}, {"Sec-Fetch-Site": "cross-site"}, 403, "other sites"),
        ({"text": "a"}, {"Host": "example.org:8000"}, 403, "127.0.0.1"),
    ],
    ids=range(13),
)
def test_bad_requests_are_refused_with_the_cause(served, body, headers, status, message):
    found, reply = post(served.port, body, headers)
    assert found == status
    assert message in reply["error"]


def test_only_the_pages_files_are_served(served):
    for path, status in (("/translate.js", 200), ("/../serving.py", 404), ("/api/translate", 404)):
        with closing(HTTPConnection("127.0.0.1", served.port)) as connection:
            connection.request("GET", path)
            assert connection.getresponse().status == status


def test_a_busy_model_turns_requests_away():
    free = threading.Event()
    with serving(lambda texts, *_: free.wait() and texts) as server, ThreadPoolExecutor(MOST_WAITING + 2) as pool:
        requests = [pool.submit(post, server.server_port, {"text": "a"}) for _ in range(MOST_WAITING + 2)]
        first = next(as_completed(requests)).result()
        free.set()
    assert first[0] == 429
    assert [request.result()[0] for request in requests].count(200) == MOST_WAITING + 1


def test_the_page_translates_and_shows_a_refusal(served, page, sentences):
    page.goto(served.url)
    expect(page.get_by_role("button")).to_be_enabled()
    page.get_by_label("Hindi", exact=True).fill(sentences["hi"][3])
    page.keyboard.press("Control+Enter")
    expect(page.get_by_label("Bengali", exact=True)).to_have_text(sentences["bn"][3], timeout=30_000)
    page.get_by_label("Hindi", exact=True).fill("क" * 5001)
    page.get_by_role("button").click()
    expect(page.locator("#status")).to_contain_text("the limit is 5,000 characters")
    expect(page.locator("#translation")).to_be_empty()


def test_the_page_shows_markup_as_text_and_names_what_was_left(page):
    with serving(lambda texts, source, target: [f"<img src=x> {target}", None]) as server:
        page.goto(server.url)
        page.get_by_label("Languages").select_option("Hindi → English")
        page.get_by_label("Hindi", exact=True).fill("एक\nदो")
        page.get_by_role("button").click()
        expect(page.get_by_label("English", exact=True)).to_have_text("<img src=x> en दो")
        expect(page.locator("#status")).to_have_text("Sentences left untranslated: 1")
        expect(page.locator("#model")).to_have_text("<b>x</b>")
