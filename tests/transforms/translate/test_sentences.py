import re

import pytest

from schemas.errors import UserError
from tests.fakes.google_translate import refusal, respell
from transforms.text.terms import Glossary, Term
from transforms.translate.halves import rejoin
from transforms.translate.noise import add_noise
from transforms.translate.sending import Allowance
from transforms.translate.sentences import OVER_BUDGET

GLOSSARY = Glossary([{"en": "ReLU"}, {"en": "learning rate", "hi": "अधिगम दर"}])
SENTENCE = "The Learning Rate of ReLU is x^2 + 1."
KEPT = "यह अधिगम दर इस ReLU है x^2 + 1."
MANY = [f"This is sentence {number} of a long lecture about water." for number in range(400)]


def test_nothing_is_paid_for_twice(server, path):
    assert path().cost(MANY * 2) == (400, sum(map(len, MANY)))
    assert not server.requests
    texts = [outcome.text for outcome in path().translate(MANY * 2)]
    assert texts == [respell(text, "en", "hi") for text in MANY * 2]
    assert path().cost([*MANY, "New."]) == (1, 4)
    path().translate([*MANY[::7], "New."])
    assert sorted(text for *_, text in server.charged) == sorted([*MANY, "New."])


def test_sentences_that_differ_only_in_their_terms_share_a_request(server, path):
    sentences = ["So x_1 is.", "So f(y) is."]
    assert path().cost(sentences) == (1, len("So [1] is."))
    assert [outcome.text for outcome in path().translate(sentences)] == ["लेकिन x_1 है.", "लेकिन f(y) है."]
    assert len(server.charged) == 1


def test_a_stopped_run_keeps_what_it_paid_for(server, path):
    server.chaos = lambda request: refusal(403, "Daily Limit Exceeded") if len(server.requests) == 3 else None
    with pytest.raises(UserError):
        path().translate(MANY)
    assert 0 < path().cost(MANY)[1] == sum(map(len, MANY)) - server.characters < sum(map(len, MANY))
    assert not any(outcome.reason for outcome in path().translate(MANY))
    assert len(server.charged) == len(MANY)


def test_a_refused_sentence_is_tried_again_by_the_next_run(server, path):
    server.fail("sentence 1 ", refusal(400))
    assert [outcome.reason for outcome in path().translate(MANY[:3])] == [None, "translation-failed", None]
    server.recover()
    assert [outcome.reason for outcome in path().translate(MANY[:3])] == [None] * 3


@pytest.mark.parametrize(
    ("mangle", "attempts"),
    [
        (lambda text: text, 1),
        (lambda text: re.sub(r"\[(\d)\]", lambda found: f"[ {chr(0x966 + int(found[1]))} ]", text), 1),
        (lambda text: text.replace("[2]", ""), 2),
        (lambda text: text.replace("[2]", "[2] [2]"), 2),
    ],
)
def test_terms_come_through(server, path, mangle, attempts):
    server.translate = lambda *request: mangle(respell(*request))
    for _ in range(2):
        (outcome,) = path(glossary=GLOSSARY).translate([SENTENCE])
        assert (outcome.text, outcome.reason, outcome.attempts, outcome.terms_kept) == (KEPT, None, attempts, 3)
    assert len(server.requests) == attempts


def test_a_term_that_is_always_lost_rejects_the_row(server, path):
    server.translate = lambda *request: re.sub(r"\[2\]|902", "", respell(*request))
    (outcome,) = path(glossary=GLOSSARY).translate([SENTENCE])
    assert (outcome.reason, outcome.detail, outcome.attempts, outcome.terms_kept) == ("term", "lost ReLU", 3, 2)


def test_a_placeholder_is_not_confused_with_the_sentences_own_numbers(path):
    assert path().translate(["[1] is in x_1 and [2]."])[0].text == "[1] है में x_1 और [2]."


def test_a_sentence_of_nothing_but_terms_is_not_sent(server, path):
    outcomes = path(glossary=GLOSSARY).translate(["x = y + 1.", "learning rate", "42", ""])
    assert [outcome.text for outcome in outcomes] == ["x = y + 1.", "अधिगम दर", "42", ""]
    assert not server.requests


def test_retries_stay_within_the_budget(server, path):
    server.translate = lambda *request: respell(*request).replace("[2]", "")
    _, price = path(glossary=GLOSSARY).cost([SENTENCE])
    (outcome,) = path(glossary=GLOSSARY, allowance=Allowance(price)).translate([SENTENCE])
    assert (outcome.reason, outcome.detail, server.characters) == ("translation-failed", OVER_BUDGET, price)
    assert path(glossary=GLOSSARY).cost([SENTENCE])[0] == 1


def test_the_round_trip_rejects_a_sentence_that_comes_back_as_another(server, path):
    server.translate = lambda text, *languages: respell("Nothing much." if "fire" in text else text, *languages)
    sentences = ["the water is cold.", "the fire is hot."]
    assert path({"round_trip": 50}).cost(sentences)[1] == 2 * sum(map(len, sentences))
    good, bad = path({"round_trip": 50}).translate(sentences)
    assert (good.reason, bad.reason) == (None, "round-trip")
    assert re.fullmatch(r"chrF \d+, below 50: nothing much\.", bad.detail)
    assert path({"round_trip": 90}).cost(sentences) == (0, 0)


def test_noise_is_repeatable_and_spares_terms_and_numbers(server, path):
    sentences = [f"{text} So y = x + 1 here." for text in MANY]
    clean, noisy, again = ([o.text for o in path(method=m).translate(sentences)] for m in ("beam", "noise", "noise"))
    assert noisy == again
    assert len(server.charged) == len(sentences)
    assert all("y = x + 1" in text and str(number) in text.split() for number, text in enumerate(noisy))
    dropped = len(" ".join(clean).split()) - len(" ".join(noisy).split())
    assert 0.08 < dropped / (11 * len(sentences)) < 0.12
    assert sum(a != b for a, b in zip(clean, noisy, strict=True)) > 390


def test_text_without_spaces_gets_noise_by_the_word_and_gains_none():
    texts = [f"我们今天用学习率来训练第{number}个模型。" for number in range(40)]
    noisy = [add_noise(text, [Term(0, 0, "学习率")]) for text in texts]
    assert sum(map(str.__ne__, texts, noisy)) > 30
    assert all("学习率" in text and " " not in text for text in noisy)
    assert rejoin(["水很冷。", "我们停下。"], "zh") == "水很冷。我们停下。"
