import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from transforms.text.normalise import normalise
from transforms.text.words import duplicate_keys, find_words

words = st.lists(st.text("abcxyzकलम", min_size=1, max_size=5), min_size=1, max_size=6)


def same_key(*texts):
    return len(set(duplicate_keys(normalise(pl.Series(texts))))) == 1


@pytest.mark.parametrize(
    "texts",
    [
        ("Heat flows, slowly.", "heat  flows slowly", "“HEAT flows—slowly!”"),
        ("यह सही है।", "यह सही है .", "यह सही है |"),
        ("प\u095cना", "पड\u093cना"),
        ("शक्\u200dति", "शक्ति"),
        ("അവന്\u200d വന്നാല്\u200d", "അവൻ വന്നാൽ"),
        ("सन् १९०५", "सन् 1905"),
        ("1,000 metres", "1000 metres"),
        ("5 - 3", "5-3"),
    ],
)
def test_equal_up_to_case_punctuation_spacing_and_encoding(texts):
    assert same_key(*texts)


@pytest.mark.parametrize(
    "texts",
    [
        ("कुल", "कल"),
        ("समझाऊँगा", "समझाऊँगी"),
        ("কাল", "কল"),
        ("question 4", "question 7"),
        ("it is 3.14", "it is 314"),
        ("it is 3.14", "it is 31.4"),
        ("take 1 2", "take 12"),
        ("take 1/2", "take 12"),
        ("x is -5", "x is 5"),
        ("x is .5", "x is 5"),
        ("5 - 3", "5 3"),
        ("a < b", "a > b"),
        ("x²", "x³"),
    ],
)
def test_never_equal_across_a_vowel_sign_a_number_or_an_operator(texts):
    assert not same_key(*texts)


@given(words, st.sampled_from([" ", ", ", "  ", "; ", "। ", "-"]))
def test_key_ignores_what_lies_between_words(parts, separator):
    assert same_key(" ".join(parts), separator.join(parts).upper() + "!")


@given(words, words)
def test_different_letters_give_different_keys(first, second):
    assert same_key(" ".join(first), " ".join(second)) == ("".join(first) == "".join(second))


@given(st.lists(st.none() | st.text(st.characters(codec="utf-8"), max_size=20), max_size=6))
def test_a_cell_does_not_depend_on_its_neighbours(texts):
    column = pl.Series(texts, dtype=pl.String)
    together = find_words(column)
    alone = [find_words(column[at : at + 1]) for at in range(len(texts))]
    assert together.keys.tolist() == [found.keys[0] for found in alone]
    assert together.hashes.tolist() == [word for found in alone for word in found.hashes]


def test_counts_words_across_scripts_and_digits():
    assert find_words(pl.Series(["vectorটি 2x, ঠিক?", "", "..."])).counts.tolist() == [5, 0, 0]


@pytest.mark.parametrize("pair", [("matrix", "मैट्रिक्स"), ("vector", "ভেক্টরের"), ("London", "लंदन"), ("42", "৪২")])
def test_a_loan_word_sounds_the_same(pair):
    first, second, other = find_words(pl.Series([*pair, "problem"])).sounds
    assert first == second != other
