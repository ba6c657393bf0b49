import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.building import build, write_files
from tests.synthetic import lecture_files, parallel
from tests.transforms.align.tracks import sentence_beads, track
from transforms.align.aligner import find_beads, match_strength
from transforms.align.joining import choose_beads
from transforms.align.learn import learn_model
from transforms.align.model import AlignmentModel
from transforms.align.track import Track
from transforms.align.weighing import first_pass, weigh_tracks


@pytest.fixture(scope="module")
def model():
    return learn_model([], parallel(2000, seed=99))


def with_gaps(count, seed=0, clock=None):
    """Two tracks that each lack some sentences, and the beads that join them."""
    rows, random = parallel(count, seed), np.random.default_rng(seed)
    ours, theirs = (np.flatnonzero(random.random(count) > 0.06) for _ in range(2))
    _, left, right = np.intersect1d(ours, theirs, return_indices=True)
    first = track(rows["en"].gather(ours), clock and ours * 4.0)
    second = track(rows["hi"].gather(theirs), clock and clock(theirs * 4.0))
    return first, second, {(i, i + 1, j, j + 1) for i, j in zip(left, right, strict=True)}


def agreement(beads, expected):
    found = set(beads)
    return 2 * len(found & expected) / (len(found) + len(expected))


@pytest.mark.parametrize(
    "clock",
    [
        None,
        lambda seconds: seconds,
        lambda seconds: seconds * 1.043 + 9,
        # One sentence late, which makes every wrong pair look well timed.
        lambda seconds: seconds + 4,
        lambda seconds: seconds + 60 * (seconds > 500),
        lambda seconds: seconds * 0,
    ],
    ids=["untimed", "same", "drifting", "shifted", "advert", "all-zero"],
)
def test_a_lecture_teaches_its_own_lexicon_whatever_its_timing(clock):
    first, second, expected = with_gaps(300, clock=clock)
    assert agreement(sentence_beads(learn_model([(first, second)]), first, second), expected) > 0.98


def test_time_decides_between_sentences_that_look_alike():
    first = track(["Look at this one."] * 3, np.array([0.0, 4, 8]))
    second = track(["इस वाले को देखिए।"] * 2, np.array([0.0, 8]))
    assert sentence_beads(learn_model([]), first, second) == [(0, 1, 0, 1), (2, 3, 1, 2)]


@pytest.mark.parametrize("merged", [2, 3, 4, 5])
def test_sentences_cut_differently_are_merged(model, merged):
    rows = parallel(20)
    hindi = [*rows["hi"][:5], " ".join(rows["hi"][5 : 5 + merged]), *rows["hi"][5 + merged :]]
    assert (5, 5 + merged, 5, 6) in sentence_beads(model, track(rows["en"]), track(hindi))


def test_paragraphs_decide_where_a_sentence_belongs():
    english, hindi = (
        ["Aaa bbb ccc ddd eee fff.", "Ggg hhh iii.", "Jjj kkk lll mmm nnn ooo."],
        ["ककक खखख गगग घघघ चचच छछछ जजज झझझ।"] * 2,
    )
    for paragraphs, expected in (([0, 0, 1], [(0, 2, 0, 1), (2, 3, 1, 2)]), ([0, 1, 1], [(0, 1, 0, 1), (1, 3, 1, 2)])):
        first = Track("en", pl.DataFrame({"text": english, "paragraph": paragraphs}))
        second = Track("hi", pl.DataFrame({"text": hindi, "paragraph": [0, 1]}))
        assert sentence_beads(learn_model([]), first, second, test_lecture=False) == expected


def test_beads_around_a_doubtful_boundary_are_joined(model):
    """Nothing says which neighbour the words of the middle sentence were translated in."""
    rows = parallel(6, seed=3)
    english, hindi = rows["en"].to_list(), rows["hi"].to_list()
    english.insert(3, "Xyzzy.")
    beads = find_beads(model, track(english), track(hindi))
    assert not beads.doubtful.any()
    assert beads.probability.min() >= 0.6
    assert all(track(english).text[start:stop] != "Xyzzy." for start, stop in beads.first)


def test_a_pair_that_its_words_speak_against_is_not_published(model):
    rows = parallel(40)
    hindi = rows["hi"].scatter([20, 21], parallel(2, seed=5)["hi"])
    assert not {bead[0] for bead in sentence_beads(model, track(rows["en"]), track(hindi))} & {20, 21}


def test_a_terse_language_has_its_length_learnt():
    first, second, expected = with_gaps(200)
    terse = Track("hi", second.sentences.with_columns(pl.col("text").str.replace_all(r"(\S{3})\S*[^\s।]", "$1")))
    model = learn_model([(first, terse)])
    assert model.habits.stretch < 0.6
    assert agreement(sentence_beads(model, first, terse), expected) > 0.97


def test_either_language_may_lead():
    first, second, _ = with_gaps(150)
    forwards = sentence_beads(learn_model([(first, second)]), first, second)
    backwards = sentence_beads(learn_model([(second, first)]), second, first)
    assert agreement([(*bead[2:], *bead[:2]) for bead in backwards], set(forwards)) > 0.99


def test_a_model_from_its_bytes_aligns_the_same():
    first, second, _ = with_gaps(100)
    model = learn_model([(first, second)])
    copy = AlignmentModel.from_bytes(model.to_bytes())
    assert copy.to_bytes() == model.to_bytes()
    np.testing.assert_equal(find_beads(copy, first, second), find_beads(model, first, second))


@pytest.mark.parametrize("clock", [None, lambda seconds: seconds])
def test_a_long_lecture_with_many_gaps_is_aligned_with_a_lexicon_from_elsewhere(model, clock):
    first, second, expected = with_gaps(2000, clock=clock)
    assert agreement(sentence_beads(model, first, second), expected) > 0.99


def test_a_large_clean_run_takes_the_short_way_to_the_same_beads():
    lectures = [with_gaps(200, seed)[:2] for seed in range(16)]
    model = learn_model(lectures)
    assert model.held_out is None
    for lecture in lectures[:4]:
        quick, thorough = (weigh_tracks(model, *lecture, shortcuts=shortcuts) for shortcuts in (True, False))
        assert (quick.evident, thorough.evident) == (True, False)
        assert agreement(map(tuple, choose_beads(quick).spans), set(map(tuple, choose_beads(thorough).spans))) > 0.98


def test_a_long_gap_is_crossed_with_few_cells(model):
    rows = parallel(4000)
    first, second = track(rows["en"]), track(rows["hi"][:500].append(rows["hi"][2500:]))
    expected = {(i, i + 1, j, j + 1) for j, i in enumerate([*range(500), *range(2500, 4000)])}
    assert agreement(sentence_beads(model, first, second), expected) > 0.99
    assert first_pass(model, first, second).band.size < 50 * len(rows)


@pytest.mark.parametrize("seed", range(4))
def test_unrelated_tracks_give_no_pairs_even_with_the_same_times(model, seed):
    times = np.arange(80) * 4.0
    first, second = track(parallel(80, seed)["en"], times), track(parallel(80, seed + 10)["hi"], times)
    assert find_beads(model, first, second) is None
    assert find_beads(learn_model([(first, second)]), first, second) is None


@pytest.mark.parametrize("sentences", [3, 6, 11])
def test_short_unrelated_tracks_give_no_pairs_in_a_run_that_knows_their_words(model, sentences):
    for seed in range(10):
        ours, others = parallel(sentences, seed), parallel(sentences, seed + 10)
        assert find_beads(model, track(ours["en"]), track(others["hi"])) is None
        assert match_strength(model, track(ours["en"]), track(ours["hi"])) > 1


SHORT = {
    "en": ["We cannot see the air, but it has weight.", "If you warm it, it rises.", "Why does that happen?"],
    "hi": ["हम हवा को देख नहीं सकते, लेकिन उसमें वज़न होता है।", "अगर आप उसे गरम करें, तो वह ऊपर उठती है।", "ऐसा क्यों होता है?"],
    "bn": ["আমরা বাতাস দেখতে পাই না, কিন্তু এর ওজন আছে।", "যদি আপনি একে গরম করেন, এটি উপরে ওঠে।", "এমন কেন হয়?"],
}
# Much the same lengths, about something else.
OTHER = {
    "hi": ["आज मैं तीन नए उदाहरणों से शुरू करूँगा।", "पहले सभी संख्याएँ यहाँ लिखिए।", "फिर दोनों को जोड़िए।"],
    "bn": ["আজ আমি তিনটি নতুন উদাহরণ দিয়ে শুরু করব।", "প্রথমে সব সংখ্যা এখানে লিখুন।", "তারপর দুটি যোগ করুন।"],
}


@pytest.mark.parametrize("code", OTHER)
def test_a_short_lecture_alone_in_a_run_is_told_from_another(code, tmp_path):
    for name, sentences, kept in (("same", SHORT[code], 3), ("other", OTHER[code], 0)):
        files = lecture_files(pl.DataFrame({"en": SHORT["en"], code: sentences}), "lec")
        built = build(write_files(tmp_path / name, files), tmp_path / f"{name}-out", languages=f"en,{code}")
        assert len(built.kept(f"en-{code}")) == kept
    assert {row["reason"] for row in built.rejected(f"en-{code}")} == {"other-lecture"}


def test_numbers_and_punctuation_tell_short_tracks_whose_words_say_nothing():
    english = track(["Aaa 12 bbb, ccc ddd, eee fff.", "Ggg hhh iii jjj kkk.", 'Lll "mmm" nnn 7 ooo ppp qqq rrr.'])
    same = track(["ककक १२ खखख, गगग घघघ, चचच छछछ।", "जजज झझझ टटट ठठठ डडड।", 'ढढढ "ततत" थथथ सात ददद धधध ननन पपप।'])
    other = track(["ककक ठठ खखख गगग घघघ चचच छछछ।", "जजज, ४५ झझझ, टटट ठठठ ९।", "ढढढ ततत, थथथ ददद धधध ननन पपप।"])
    assert find_beads(learn_model([(english, same)]), english, same) is not None
    assert find_beads(learn_model([(english, other)]), english, other) is None


def test_frequent_words_decide_where_lengths_say_nothing():
    model = learn_model([])
    english = "today now here again always never only very some all two three four next"
    hindi = "आज अब यहाँ दोबारा हमेशा नहीं केवल बहुत कुछ सभी दो तीन चार अगला"
    ours = track([f"{word} {'x' * (20 - len(word))}." for word in english.split()])
    theirs = [f"{word} {'क' * (20 - len(word))}।" for word in hindi.split()]
    assert find_beads(model, ours, track(theirs)) is not None
    assert find_beads(model, ours, track(theirs[::-1])) is None


@given(st.integers(1, 400), st.integers(1, 400), st.booleans())
def test_beads_run_forwards_and_never_overlap(model, ours, theirs, timed):
    rows = parallel(max(ours, theirs))
    times = np.arange(len(rows)) * 4.0
    tracks = [
        track(rows[code][:size], times[:size] if timed else None) for code, size in (("en", ours), ("hi", theirs))
    ]
    beads = find_beads(model, *tracks, test_lecture=False)
    for spans, side in zip(beads[:2], tracks, strict=True):
        assert (np.diff([0, *spans.ravel(), len(side.text)]) >= 0).all()
    assert np.count_nonzero(~beads.doubtful) >= 0.9 * min(ours, theirs) - 1


def test_three_tracks_give_three_way_rows_and_account_for_the_rest(tmp_path):
    rows = parallel(200, languages=("en", "hi", "bn"))
    hindi, bengali = rows["hi"].to_list(), rows["bn"].to_list()
    hindi[10:12] = [hindi[10][:-1] + " " + hindi[11], None]
    bengali[11:13] = [bengali[11][:-1] + " " + bengali[12], None]
    bengali[50] = None
    files = lecture_files(rows.with_columns(hi=pl.Series(hindi), bn=pl.Series(bengali)), "lec")
    built = build(write_files(tmp_path / "in", files), tmp_path / "out", languages="en,hi,bn")

    kept = {row["position"]: row for row in built.kept("en-hi-bn")}
    assert (kept[11]["en"], kept[11]["hi"]) == (" ".join(rows["en"][10:13]), f"{hindi[10]} {hindi[12]}")
    assert kept[11]["bn"] == f"{bengali[10]} {bengali[11]}"
    assert [(row["position"], row["reason"]) for row in built.rejected("en-bn")] == [(51, "unaligned")]
    assert built.rejected("en-hi") == []


def test_a_track_of_another_lecture_is_rejected_whole(tmp_path):
    rows = parallel(60, languages=("en", "hi", "bn")).with_columns(parallel(60, 7, ("bn",)))
    built = build(write_files(tmp_path / "in", lecture_files(rows, "lec")), tmp_path / "out", languages="en,hi,bn")
    assert (len(built.kept("en-hi")), built.kept("en-bn")) == (60, [])
    assert sum(row["reason"] == "other-lecture" for row in built.rejected("en-bn")) == 120
