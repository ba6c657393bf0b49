import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from transforms.postedit.choice import edit_steps, texts_at
from transforms.postedit.differences import differences, replaced_words
from transforms.postedit.distance import word_errors
from transforms.postedit.noise import add_noise
from transforms.postedit.tokens import EDIT, Sentences, tidy
from transforms.text.terms import Glossary


def sentences(*texts):
    return Sentences(pl.Series(texts))


def changes(find, before, after):
    machine = sentences(before)
    return machine.locate(find(machine, sentences(after))).select("old", "new", "result").rows()


@given(st.lists(st.text(), min_size=1, max_size=3))
def test_tokens_join_back_into_the_text(texts):
    found = Sentences(tidy(pl.Series(texts)))
    assert found.lists.list.join("").equals(found.marked)


def test_a_swap_is_offered_as_one_edit():
    assert (" घर वह", " वह घर", "आज वह घर गया") in changes(differences, "आज घर वह गया", "आज वह घर गया")


def test_edits_at_both_ends():
    assert changes(differences, "वह आज घर गया", "तो वह आज घर गया।") == [
        ("", " तो", "तो वह आज घर गया"),
        ("", "।", "वह आज घर गया।"),
    ]


def test_a_respelt_word_is_found_although_it_moved():
    found = changes(replaced_words, "हालांकि वह आज घर पर है", "वह आज घर पर है हालाँकि")
    assert [change[:2] for change in found] == [(" हालांकि", " हालाँकि")]


@pytest.mark.parametrize(
    ("text", "errors"), [("a b c d", 0), ("a x c d", 1), ("a b c", 1), ("a b x c d", 1), ("b a c d", 1), ("d a b c", 1)]
)
def test_the_quick_distance_agrees_with_ter_on_single_edits(text, errors):
    assert word_errors(pl.Series([text]), pl.Series(["a b c d"]))[0] == errors


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([(1, 2, " वो"), (2, 3, " मकान")], "वो मकान गया"),
        ([(1, 3, " वो मकान"), (2, 3, " गृह")], "वो मकान गया"),
        ([(2, 2, " भी"), (3, 3, " भी")], "वह भी घर गया"),
        ([(3, 4, " आया।"), (4, 4, "।")], "वह घर आया।"),
        ([(3, 4, " आया"), (4, 4, "।")], "वह घर आया।"),
        ([(3, 3, " नहीं"), (1, 2, " वो")], "वो घर गया"),
        ([(1, 4, "")], "वह घर गया"),
    ],
)
def test_only_edits_that_go_together_are_made(edits, expected):
    rows = pl.DataFrame({"source": [""], "machine": ["वह घर गया"]})
    located = Sentences(rows["machine"]).locate(pl.DataFrame([(0, *edit) for edit in edits], EDIT, orient="row"))
    steps = edit_steps(rows, located.with_columns(gain=1 / (pl.int_range(pl.len()) + 1)), ("en", "hi"), Glossary())
    assert texts_at(rows["machine"], steps, 0).to_list() == [expected]


def test_noise_drops_and_swaps_at_the_given_rates():
    texts = pl.Series([" ".join(map(str, range(row, row + 100))) for row in range(50)])
    assert add_noise(texts, 0.1, 0, seed=1).str.split(" ").list.len().mean() == pytest.approx(90, abs=2)
    swapped = add_noise(texts, 0, 0.1, seed=1)
    assert word_errors(swapped, texts).mean() == pytest.approx(9, abs=1.5)
    assert swapped.equals(add_noise(texts.reverse(), 0, 0.1, seed=1).reverse())
