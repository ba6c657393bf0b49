"""The answers here are model-made."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from transforms.translate.chat.chatter import bare_translation
from transforms.translate.interface import BadAnswerError

ENGLISH, HINDI = "The water in this old well is cold.", "इस पुराने कुएँ का पानी ठंडा है।"


@pytest.mark.parametrize("form", ["{}", " {}\n", '"{}"', "**{}**", "```text\n{}\n```", "<think>Hm.\nSo.</think>\n{}"])
def test_wrapping_is_taken_off(form):
    assert bare_translation(form.format(HINDI), ENGLISH, "hi") == HINDI


@pytest.mark.parametrize(
    "form",
    [
        "Here is the translation: {}",
        "Sure! {}",
        "Hindi: {}",
        "हिंदी में: {}",
        "उत्तर: {}",
        "इसका अनुवाद है {}",
        "{}\n\nNote that the word is formal.",
        "{} (Is purane kuen ka pani thanda hai.)",
        "{} Hope this helps!",
        "{} " + "यह वाक्य पानी के बारे में बताता है। " * 3,
        ENGLISH + " {}",
        "I'm sorry, but I can't help with that.",
        "Sorry, no.",
        "এই পুরোনো কুয়োর জল ঠান্ডা।",
        "क्षमा करें, मैं इसमें मदद नहीं कर सकता।",
        "<think>The user wants",
    ],
)
def test_chatter_and_refusals_are_not_translations(form):
    with pytest.raises(BadAnswerError):
        bare_translation(form.format(HINDI), ENGLISH, "hi")


@pytest.mark.parametrize(
    "answer", ["Translation: {}", "Sure, here it is: {}", "I cannot assist with that.", "English: {}"]
)
def test_the_same_holds_into_english(answer):
    with pytest.raises(BadAnswerError):
        bare_translation(answer.format(ENGLISH), HINDI, "en")


@pytest.mark.parametrize(
    ("answer", "language"), [("फ़्रांस की राजधानी पेरिस है।", "hi"), ("Is it Paris?", "hi"), ("Das ist Paris.", "de")]
)
def test_a_question_that_was_answered_is_not_translated(answer, language):
    with pytest.raises(BadAnswerError):
        bare_translation(answer, "What is the capital of France?", language)


@pytest.mark.parametrize(
    ("source", "answer", "language"),
    [
        ("Machine translation is hard.", "मशीनी अनुवाद कठिन है।", "hi"),
        ("I can't help you with this sum.", "मैं इस सवाल में आपकी मदद नहीं कर सकता।", "hi"),
        ("Note: it is cold.", "ध्यान दें: ठंड है।", "hi"),
        ("So we stop at ten thirty.", "अत: हम 10:30 पर रुकते हैं।", "hi"),
        ('"Stop."', '"रुको।"', "hi"),
        ("We use stochastic gradient descent.", "हम Stochastic Gradient Descent का उपयोग करते हैं।", "hi"),
        ("这口老井里的水很冷。", ENGLISH, "en"),
    ],
)
def test_what_the_source_itself_says_is_kept(source, answer, language):
    assert bare_translation(answer, source, language) == answer


@given(st.text(), st.text())
def test_whatever_is_kept_is_a_part_of_the_answer(answer, source):
    try:
        kept = bare_translation(answer, source, "hi")
    except BadAnswerError:
        return
    assert kept
    assert kept in answer
