import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.row import SENTENCES
from tests.building import build, write_files
from tests.synthetic import lecture_files, parallel
from transforms.align import pair
from transforms.align.bootstrap import bootstrap_lexicon
from transforms.align.pair import Track, align_tracks
from transforms.lexicon.learn import learn_lexicon
from transforms.text.words import find_words

NO_PAIRS = parallel(1).clear()


@pytest.fixture(scope="module")
def lexicon():
    return learn_lexicon(*map(find_words, parallel(2000, seed=99)))


def track(texts, starts=None):
    language = "en" if texts[0].isascii() else "hi"
    times = {"start": None, "end": None} if starts is None else {"start": starts, "end": starts + 3.5}
    return Track(language, pl.DataFrame({"text": texts, **times}, SENTENCES))


def with_gaps(count, seed=0, clock=None):
    """Two tracks that each lack some sentences, and the beads that join them."""
    rows, random = parallel(count, seed), np.random.default_rng(seed)
    ours, theirs = (np.flatnonzero(random.random(count) > 0.06) for _ in range(2))
    _, left, right = np.intersect1d(ours, theirs, return_indices=True)
    first = track(rows["en"].gather(ours), clock and ours * 4.0)
    second = track(rows["hi"].gather(theirs), clock and clock(theirs * 4.0))
    return first, second, {(i, i + 1, j, j + 1) for i, j in zip(left, right, strict=True)}


def agreement(beads, expected):
    found = set(map(tuple, beads))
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
    lexicon, _ = bootstrap_lexicon([(first, second)], NO_PAIRS)
    assert agreement(align_tracks(lexicon, first, second), expected) > 0.98


def test_time_decides_between_sentences_that_look_alike():
    lexicon = learn_lexicon(*map(find_words, NO_PAIRS))
    first = track(["Look at this one."] * 3, np.array([0.0, 4, 8]))
    second = track(["इस वाले को देखिए।"] * 2, np.array([0.0, 8]))
    assert align_tracks(lexicon, first, second).tolist() == [[0, 1, 0, 1], [2, 3, 1, 2]]


def test_sentences_cut_differently_are_merged(lexicon):
    rows = parallel(20)
    hindi = [*rows["hi"][:5], " ".join(rows["hi"][5:8]), *rows["hi"][8:]]
    assert [5, 8, 5, 6] in align_tracks(lexicon, track(rows["en"]), track(hindi)).tolist()


def test_a_long_gap_is_crossed_with_few_cells(lexicon):
    rows = parallel(4000)
    first, second = track(rows["en"]), track(rows["hi"][:500].append(rows["hi"][2500:]))
    expected = {(i, i + 1, j, j + 1) for j, i in enumerate([*range(500), *range(2500, 4000)])}
    assert agreement(align_tracks(lexicon, first, second), expected) > 0.99
    assert pair._band(lexicon, *pair._texts(lexicon, first.words, second.words)).size < 50 * len(rows)


@pytest.mark.parametrize("seed", range(4))
def test_unrelated_tracks_give_no_pairs_even_with_the_same_times(lexicon, seed):
    times = np.arange(80) * 4.0
    first, second = track(parallel(80, seed)["en"], times), track(parallel(80, seed + 10)["hi"], times)
    assert align_tracks(lexicon, first, second) is None
    assert align_tracks(bootstrap_lexicon([(first, second)], NO_PAIRS)[0], first, second) is None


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


def test_frequent_words_vouch_for_a_lecture_whose_lengths_say_nothing():
    lexicon = learn_lexicon(*map(find_words, NO_PAIRS))
    english = "today now here again always never only very some all two three four next"
    hindi = "आज अब यहाँ दोबारा हमेशा नहीं केवल बहुत कुछ सभी दो तीन चार अगला"
    ours = track([f"{word} {'x' * (20 - len(word))}." for word in english.split()])
    theirs = [f"{word} {'क' * (20 - len(word))}।" for word in hindi.split()]
    assert align_tracks(lexicon, ours, track(theirs)) is not None
    assert align_tracks(lexicon, ours, track(theirs[::-1])) is None


@given(st.integers(1, 400), st.integers(1, 400), st.booleans())
def test_beads_run_forwards_and_never_overlap(lexicon, ours, theirs, timed):
    rows = parallel(max(ours, theirs))
    times = np.arange(len(rows)) * 4.0
    tracks = (
        track(rows[code][:size], times[:size] if timed else None) for code, size in (("en", ours), ("hi", theirs))
    )
    beads = align_tracks(lexicon, *tracks, test_lecture=False)
    for edges, size in ((beads[:, :2], ours), (beads[:, 2:], theirs)):
        assert (np.diff([0, *edges.ravel(), size]) >= 0).all()
    assert len(beads) >= 0.9 * min(ours, theirs) - 1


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
