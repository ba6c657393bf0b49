import pytest
from hypothesis import given
from hypothesis import strategies as st

from transforms.read.reader import Cue
from transforms.read.subtitles import parse_cues
from transforms.translate.cues import Transcript, write_cues


def timed(*texts):
    return [Cue(2.0 * place, 2.0 * place + 1.5, text) for place, text in enumerate(texts)]


def test_whole_sentences_are_translated_and_spread_over_their_cues():
    transcript = Transcript(timed("If the water\nis <i>cold</i>,", "we wait. Then", "we go home."), "en")
    assert transcript.sentences == ["If the water is cold, we wait.", "Then we go home."]
    translated = transcript.translated(["अगर पानी ठंडा है, तो हम रुकते हैं।", "फिर हम घर जाते हैं।"], "hi")
    assert translated == timed("अगर पानी ठंडा है,", "तो हम रुकते हैं। फिर", "हम घर जाते हैं।")


def test_a_short_translation_stays_on_the_screen():
    assert Transcript(timed("Thank you", "very much."), "en").translated(["धन्यवाद।"], "hi") == timed(
        "धन्यवाद।", "धन्यवाद।"
    )


def test_long_cues_get_even_lines():
    (cue,) = Transcript(timed("Short."), "en").translated(["word " * 12], "hi")
    assert cue.text.split("\n") == ["word word word word word word"] * 2


def test_speech_without_punctuation_is_divided():
    cues = timed(*(f"and then number {number} comes along" for number in range(100)))
    assert max(map(len, Transcript(cues, "en").sentences)) < 450
    assert Transcript([Cue(0, 1, "so we"), Cue(9, 10, "go on")], "en").sentences == ["so we", "go on"]


def test_rolling_captions_are_said_once():
    cues = timed("one two", "one two\nthree four", "three four\nfive six", "five six\nseven")
    assert Transcript(cues, "en").sentences == ["one two three four five six seven"]


@given(st.lists(st.lists(st.sampled_from(["We", "go.", "elephants,", "far?"]), min_size=1, max_size=25), min_size=1))
def test_no_word_or_time_is_lost(lines):
    cues = timed(*(" ".join([f"N{place}", *words]) for place, words in enumerate(lines)))
    transcript = Transcript(cues, "en")
    translated = transcript.translated(transcript.sentences, "hi")
    assert [cue[:2] for cue in translated] == [cue[:2] for cue in cues]
    assert " ".join(cue.text for cue in translated).split() == " ".join(cue.text for cue in cues).split()
    assert all(0 < len(line) <= 42 for cue in translated for line in cue.text.split("\n"))


@pytest.mark.parametrize("suffix", ["srt", "vtt", "sbv"])
def test_written_cues_read_back(suffix):
    cues = [Cue(0.001, 59.999, "एक\nदो"), Cue(3600.5, 3661.0, "তিন")]
    assert parse_cues(write_cues(cues, suffix), suffix) == cues


def test_text_without_spaces_is_spread_over_its_cues_and_read_from_them():
    english = Transcript(timed("If the water is cold,", "then we stop here."), "en")
    cues = english.translated(["如果水很冷，我们就停在这里。"], "zh")
    assert cues == timed("如果水很冷，", "我们就停在这里。")
    assert Transcript(cues, "zh").sentences == ["如果水很冷，我们就停在这里。"]
