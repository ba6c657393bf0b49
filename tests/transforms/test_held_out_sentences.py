import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from transforms.splits.sentences import SentenceIndex, sentence_entries
from transforms.text.words import find_words

texts = st.lists(st.lists(st.sampled_from(["कल", "कुल"]), max_size=8).map(" ".join), max_size=8)


def repeats(cell, sentence):
    return bool(sentence) and (cell == sentence or (len(sentence.split()) >= 4 and f" {sentence} " in f" {cell} "))


@given(texts, texts)
def test_the_index_finds_what_a_plain_search_does(sentences, cells):
    index = SentenceIndex(sentence_entries(pl.Series(sentences, dtype=pl.String), ["hi"]))
    matches = index.find(find_words(pl.Series(cells, dtype=pl.String)))
    assert matches.cells.to_list() == [n for n, cell in enumerate(cells) if any(repeats(cell, s) for s in sentences)]
    assert all(
        repeats(cells[cell], sentences[owner]) for cell, owner in zip(matches.cells, matches.owners, strict=True)
    )
    repeated = {n for n, sentence in enumerate(sentences) if any(repeats(cell, sentence) for cell in cells)}
    assert set(index.repeated_owners(matches)) == repeated


def test_case_and_punctuation_are_ignored_but_not_an_operator():
    index = SentenceIndex(sentence_entries(pl.Series(["Yes. So x + y is z here."]), ["en"]))
    cells = ["yes!", "Yes, it is.", "And so, X + Y is Z here too", "So x - y is z here."]
    assert index.find(find_words(pl.Series(cells))).cells.to_list() == [0, 2]
