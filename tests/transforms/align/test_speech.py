import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.synthetic import parallel
from tests.transforms.align.tracks import published, track
from transforms.align.aligner import find_beads
from transforms.align.learn import learn_model
from transforms.align.model import AlignmentModel
from transforms.align.speech import spoken_side

ROWS = parallel(240).with_columns(pl.col("hi").str.replace("।", " था।"), en="So " + pl.col("en").str.to_lowercase())


def bare(text):
    return text.lower().replace(".", "").replace("।", "")


def spoken(sentences, piece=25, timed=False):
    """As the reader leaves speech: in pieces that have nothing to do with sentences."""
    words = bare(" ".join(sentences)).split()
    pieces = [" ".join(words[start : start + piece]) for start in range(0, len(words), piece)]
    return track(pieces, np.arange(len(pieces)) * 4.0 if timed else None)


@pytest.fixture(scope="module")
def model():
    return learn_model([(track(ROWS["en"]), spoken(ROWS["hi"]))])


@pytest.mark.parametrize("side", ["en", "hi"])
def test_the_punctuated_track_cuts_the_other(side):
    # Each side lacks a sentence.
    texts = {
        "en": ROWS["en"].filter(ROWS["en"] != ROWS["en"][50]),
        "hi": ROWS["hi"].filter(ROWS["hi"] != ROWS["hi"][90]),
    }
    lecture = [spoken(texts[code]) if code == side else track(texts[code]) for code in ("en", "hi")]
    model = AlignmentModel.from_bytes(learn_model([tuple(lecture)]).to_bytes())
    pairs = [tuple(map(bare, pair)) for pair in published(model, *lecture)]
    right = set(pairs) & {tuple(map(bare, row)) for row in ROWS.iter_rows()}
    assert len(right) > 0.95 * len(pairs) > 0.85 * len(ROWS)


@pytest.mark.parametrize("part", [slice(0, 100), slice(130, 240)])
def test_speech_that_covers_only_a_part_is_found(model, part):
    pairs = published(model, track(ROWS["en"]), spoken(ROWS["hi"][part]))
    right = {(english, bare(hindi)) for english, hindi in ROWS[part].iter_rows()}
    assert len(right & set(pairs)) > 0.93 * max(len(right), len(pairs))


def test_long_pieces_of_speech_are_followed():
    lecture = track(ROWS["en"]), spoken(ROWS["hi"], piece=90)
    assert len(published(learn_model([lecture]), *lecture)) > 0.9 * len(ROWS)


def test_speech_of_another_lecture_gives_no_pairs(model):
    other = parallel(60, seed=8)
    assert find_beads(model, track(ROWS["en"][:60]), spoken(other["hi"])) is None
    lecture = track(ROWS["en"][:60]), spoken(other["hi"])
    assert find_beads(learn_model([lecture]), *lecture) is None


def test_two_tracks_without_stops_give_no_fragments(model):
    assert published(model, spoken(ROWS["en"][:60]), spoken(ROWS["hi"][:60], 26), test_lecture=False) == []


def test_a_punctuated_track_is_never_cut_inside_its_sentences(model):
    rows = ROWS[:30]
    merged = [f"{first[:-1]}, {second}" for first, second in zip(rows["hi"][::2], rows["hi"][1::2], strict=True)]
    assert spoken_side(model, track(rows["en"]), track(merged)) is None


@settings(max_examples=40)
@given(st.integers(2, 60), st.integers(1, 60), st.integers(1, 60), st.booleans(), st.booleans())
def test_spans_run_forwards_and_hold_whole_words(model, written, said, piece, timed, turned):
    lecture = (
        track(ROWS["en"][:written], np.arange(written) * 2.0 if timed else None),
        spoken(ROWS["hi"][:said], piece, timed),
    )
    lecture = lecture[::-1] if turned else lecture
    beads = find_beads(model, *lecture, test_lecture=False)
    for spans, side in zip(beads[:2], lecture, strict=True):
        assert (np.diff([-1, *spans.ravel(), len(side.text) + 1]) > 0).all()
        assert all(f" {side.text} "[start] == f" {side.text} "[stop + 1] == " " for start, stop in spans)
