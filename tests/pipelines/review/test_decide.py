from hypothesis import given
from hypothesis import strategies as st
from sacrebleu import TER

from pipelines.review.decide import word_edits

TEXTS = st.lists(st.sampled_from(["a", "A", "b", "c.", "c", "है", "है।", "x"]), max_size=16).map(" ".join)


@given(TEXTS, TEXTS, TEXTS)
def test_word_edits_are_those_of_sacrebleu(start, before, after):
    before, after = f"{start} {before}", f"{start} {after}"
    assert word_edits(before, after) == TER().sentence_score(before, [after]).num_edits
