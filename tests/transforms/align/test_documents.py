import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.errors import UserError
from tests.synthetic import parallel
from transforms.align.documents import align


def test_every_sentence_is_in_one_bead_in_order():
    rows = parallel(200)
    english, hindi = rows["en"].to_list(), rows["hi"].to_list()
    hindi[10:12] = [f"{hindi[10][:-1]}, {hindi[11]}"]
    del english[150]
    first, second = align([(english[:100], hindi[:99]), (english[100:], hindi[99:])], languages=["en", "Hindi"])
    assert [bead[:2] for bead in first[9:12]] == [([9], [9]), ([10, 11], [10]), ([12], [11])]
    assert [bead[:2] for bead in second[49:52]] == [([49], [49]), ([], [50]), ([50], [51])]
    assert all(0.5 < score <= 1 for *_, score in first + second)


@pytest.mark.parametrize(("middle", "joins"), [("Xyz Nordwestgletscher.", 0), ("Xyz Oberengadinerin.", 1)])
def test_shared_spelling_decides_where_a_sentence_belongs(middle, joins):
    german = ["Aaa bbb ccc ddd eee fff ggg hhh.", middle, "Iii jjj kkk lll mmm nnn ooo ppp."]
    french = ["Qqq rrr sss ttt uuu Gletscher vvv www.", "Yyy zzz qrq srs tut Engadiner vwv yzy."]
    [beads] = align([(german, french)], ["de", "fr"])
    assert 1 in beads[joins][0] and beads[joins][1] == [joins]


def test_a_cut_inside_brackets_is_undone():
    german = ["Aaa bbb ccc ddd eee fff ggg.", "Hhh iii (jjj.", "Kkk) lll mmm nnn ooo ppp."]
    french = ["Qqq rrr sss ttt uuu vvv www yyy zzz.", "Qrq srs tut vwv yzy qsq rtr sus."]
    assert [bead[:2] for bead in align([(german, french)], ["de", "fr"])[0]] == [([0], [0]), ([1, 2], [1])]


SENTENCES = st.lists(
    st.text(max_size=20) | st.sampled_from(["", "Das ist gut.", "C'est bon.", "1956", "好的。"]), max_size=9
)


@settings(max_examples=60)
@given(st.lists(st.tuples(SENTENCES, SENTENCES), max_size=3))
def test_any_sentences_are_all_accounted_for(documents):
    for sides, beads in zip(documents, align(documents, ["de", "fr"]), strict=True):
        for side, sentences in enumerate(sides):
            assert [number for bead in beads for number in bead[side]] == list(range(len(sentences)))
        assert all(0 <= score <= 1 for *_, score in beads)


def test_a_huge_sentence_costs_little():
    assert [bead[:2] for bead in align([(["Wort " * 200_000], ["mot " * 250_000])], ["de", "fr"])[0]] == [([0], [0])]


@pytest.mark.parametrize(
    ("documents", "languages", "message"),
    [
        ([(["a"], ["b"])], ["de"], "two sides"),
        ([(["a"], ["b"])], ["de", "no such language"], "language"),
        ([("Ein Text.", "Un texte.")], ["de", "fr"], "document 0 must be a pair of lists"),
        ([(["a"], ["b"]), (["a"], [None])], ["de", "fr"], "document 1 must be a pair of lists"),
    ],
)
def test_wrong_arguments_are_named(documents, languages, message):
    with pytest.raises(UserError, match=message):
        align(documents, languages)
