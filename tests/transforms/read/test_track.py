import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from schemas import limits
from schemas.errors import UnreadableError
from schemas.reading import Reading
from schemas.row import SENTENCES
from tests.transforms.read.tracks import read_track
from transforms.read.files import InputFile

EXAMPLES = sorted((Path(__file__).parents[3] / "examples" / "lectures").glob("*/*"))


@pytest.fixture
def read(tmp_path):
    def read(content, suffix="vtt", language="en", **options):
        path = tmp_path / f"talk.{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        track = read_track(InputFile(str(path), path.name, path.stat().st_size), language, Reading(**options))
        assert track.schema == SENTENCES
        return track.select("text", "start", "end")

    return read


def vtt(*cues):
    return "WEBVTT\n\n" + "".join(f"00:{start:06.3f} --> 00:{end:06.3f}\n{text}\n\n" for start, end, text in cues)


def in_turn(*texts):
    return vtt(*((n, n + 1, text) for n, text in enumerate(texts)))


def test_time_passes_evenly_within_a_cue(read):
    track = vtt((0, 1, "[MUSIC]"), (10, 20, "Stop. <i>Look</i>"), (22, 30, "around."), (25, 28, "Walk &amp; talk."))
    assert read(track).rows() == [("Stop.", 10, 15), ("Look around.", 16, 25), ("Walk & talk.", 25, 28)]


def test_word_timings_are_used(read):
    words = [{"utf8": "Stop."}, {"utf8": " Look", "tOffsetMs": 7000}, {"utf8": " up.", "tOffsetMs": 7500}]
    track = json.dumps({"events": [{"tStartMs": 1000, "dDurationMs": 9000, "segs": words}]})
    assert read(track, "json3").select("text", "start").rows() == [("Stop.", 1), ("Look up.", 8)]


@pytest.mark.parametrize(
    "cues",
    [
        [
            " \nWe<00:00.500><c> go</c>",
            "We\xa0go\n ",
            "We go\nup<00:02.500><c> now.</c>",
            "up now.\n ",
            "up now.\nStop.",
        ],
        ["We go", "We go\nup now.", "up now.\nStop."],
        ["We", "We\ngo", "We\ngo\nup", "go\nup\nnow.", "up\nnow.\nStop."],
        ["We", "We go", "We go up now.", "Stop."],
    ],
)
def test_rolling_captions_count_once(read, cues):
    assert read(in_turn(*cues))["text"].to_list() == ["We go up now.", "Stop."]


def test_a_line_that_is_said_twice_stays(read):
    assert read(in_turn("Again.", "Again.", "Good."))["text"].to_list() == ["Again.", "Again.", "Good."]


def test_an_unpunctuated_track_is_cut_at_pauses(read):
    track = vtt((0, 2, "salt melts the"), (3, 4, "ice on the road"), (5, 7, "sugar does it"), (7, 8, "more slowly"))
    assert read(track).rows() == [("salt melts the ice on the road", 0, 4), ("sugar does it more slowly", 5, 8)]


def test_a_capital_after_a_cue_stands_for_a_stop(read):
    track = in_turn("This is the input", "And this we owe to", "Newton and to", "The Royal Society.")
    assert read(track)["text"].to_list() == ["This is the input", "And this we owe to Newton and to The Royal Society."]


def test_a_long_run_is_cut_between_clauses(read):
    clause = "so we pour some more water into the tall jar beside the lamp"
    sentences = read("Hello. " * 20 + " ".join([clause] * 12) + ".", "txt")["text"][20:]
    assert " ".join(sentences).count(clause) == 12
    assert all(text.startswith("so we") and len(text.split()) <= 40 for text in sentences)


def test_a_long_sentence_with_commas_stays_whole(read):
    assert len(read("Look. Look. We mix " + "a spoon of fine sand, " * 18 + "and stir.", "txt")) == 3


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Tides\nThe moon pulls on the water of the\nAtlantic and lifts it.", 2),
        ("The moon pulls on the\n\nAtlantic and so on the\n\nPacific, and lifts them.\n", 1),
        ("The moon pulls on all the water\nThe sea rises\nThen it falls again", 3),
        ("0:01\nThe moon pulls on the water\n0:04\nand lifts it.", 1),
    ],
)
def test_line_breaks_in_prose(read, text, sentences):
    track = read(text, "txt")
    assert len(track) == sentences
    assert track["start"].null_count() == sentences
    assert not track["text"].str.contains("0:0").any()


def test_the_licence_notice_and_labels_go(read):
    notice = ["The following content is provided under a Creative", "Commons license. See ocw.mit.edu."]
    assert read(in_turn(*notice, "PROFESSOR: Um, hello."))["text"].to_list() == ["Hello."]


def test_fillers_can_stay(read):
    assert read("Um, the the end.", "txt", remove_fillers=False)["text"].to_list() == ["Um, the the end."]


def test_an_escaped_tag_is_text(read):
    assert read(in_turn("Type &lt;b&gt; if i<n."))["text"].to_list() == ["Type <b> if i<n."]


@pytest.mark.parametrize("suffix", ["srt", "txt", "pdf", "json3"])
def test_content_decides_the_format(read, suffix):
    assert read(in_turn("नमस्ते।").encode("utf-16"), suffix, "hi").rows() == [("नमस्ते।", 0, 1)]


@pytest.mark.parametrize(
    ("content", "suffix", "cause"),
    [
        (" \n", "srt", "empty file"),
        ("", "pdf", "empty file"),
        ("<!DOCTYPE html><p>Please sign in.", "pdf", "a web page saved as .pdf"),
        ("\n<html><p>Not found.", "txt", "a web page saved as .txt"),
        (bytes(range(256)) * 4, "txt", "binary data"),
        ("Only prose.", "srt", "no subtitle cues"),
        ("Only prose.", "pdf", "not a PDF"),
        (in_turn("[MUSIC]"), "vtt", "no speech"),
        (in_turn("<00:01.000>"), "vtt", "no speech"),
    ],
)
def test_refusals(read, content, suffix, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(content, suffix)


def test_an_oversized_track_is_refused_unread():
    with pytest.raises(UnreadableError, match="larger than the limit"):
        read_track(InputFile("absent.srt", "absent.srt", limits.TRACK_BYTES + 1), "en")


@pytest.mark.parametrize("unit", ["<", "[", "(", " ", "A", "-", ".", "1"])
def test_a_million_of_one_character(read, unit):
    assert read(in_turn("First. Go " + unit * 1_000_000 + " on."))["text"][0] == "First."


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_examples(path):
    track = read_track(InputFile(str(path), path.name, path.stat().st_size), path.name.split(".")[1])
    assert 20 <= len(track) <= 22
    assert not track["text"].str.contains(r"[\[(:>]|\b[Uu][mh]\b").any()


PARTS = [*" \n.,?।|-:[]()<>♪", "um", "the ", "Word ", "है", "STUDENT: ", "[MUSIC]", "<00:07.000>", "&amp;", "\u2029"]


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.lists(st.sampled_from(PARTS)).map("".join), max_size=8),
    st.sampled_from(["vtt", "txt"]),
    st.sampled_from(["en", "hi"]),
)
def test_any_track_gives_tidy_rows_or_a_cause(read, texts, suffix, language):
    with suppress(UnreadableError):
        track = read(in_turn(*texts) if suffix == "vtt" else "\n".join(texts), suffix, language)
        assert all(text and text == " ".join(text.split()) and "\0" not in text for text in track["text"])
        assert (track["start"] <= track["end"]).all()
