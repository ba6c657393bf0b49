import pytest
from hypothesis import given
from hypothesis import strategies as st

from transforms.text.sentences.fillers import without_fillers


@pytest.mark.parametrize(
    ("language", "text", "fluent"),
    [
        ("en", "Um, uh, so we start. Uh. Then we stop, um.", "So we start. Then we stop."),
        ("en", "So, um, we take the, uh, second one, er, but slowly.", "So, we take the second one, but slowly."),
        ("en", "The the rod is in the in the\nthe box.", "The rod is in the box."),
        ("en", "I, I think we can, we can see it-- it moves.", "I think we can see it moves."),
        ("en", "Take the, um, the mean.", "Take the mean."),
        ("hi", "उम्म, हम हम इसे और और देखेंगे।", "हम इसे और देखेंगे।"),
        ("bn", "উম, আমরা আমরা এটি দেখব।", "আমরা এটি দেখব।"),
    ],
)
def test_hesitation_goes(language, text, fluent):
    assert " ".join(without_fillers(text, language).split()) == fluent


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "It runs 1 1 2 3 5, then x x, i i, a a b and one one zero."),
        ("en", "I know that that one had had a very very long run."),
        ("en", "What it is is odd, so plug it in in time and call a a constant."),
        ("en", "If you can, you can stop, and so on and so on."),
        ("en", "Take the rest of the rest of the list, or two to the two to the n."),
        ("en", "Go from this to this to this, and add this one, this one and that."),
        ("en", "The gap is 5 um, or 0.005 mm; uh-huh, to err is human."),
        ("en", "We use OR and AND gates."),
        ("hi", "वह धीरे धीरे अलग अलग उम्मीद से चलता है।"),
        ("bn", "সে ধীরে ধীরে ছোট ছোট পায়ে হাঁটে।"),
        ("ta", "மெல்ல மெல்ல நட."),
    ],
)
def test_grammar_and_maths_stay(language, text):
    assert without_fillers(text, language).strip() == text


@given(st.lists(st.sampled_from(["um ", "Uh, ", "um\n", "the ", "the\n", "we can ", "7 ", ". ", ", ", "\n", "é "])))
def test_line_breaks_and_numbers_stay(parts):
    text = "".join(parts)
    fluent = without_fillers(text, "en")
    assert [fluent.count(kept) for kept in "\n7é"] == [text.count(kept) for kept in "\n7é"]
