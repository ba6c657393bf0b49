import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.errors import UnreadableError
from transforms.read.reader import Cue
from transforms.read.subtitles import parse_cues

CUES = [Cue(1, 2.5, "One\nline."), Cue(3, 4, "Two.")]
EVENTS = [
    {"tStartMs": 0, "dDurationMs": 9000},
    {"tStartMs": 1000, "dDurationMs": 1500, "segs": [{"utf8": "One"}, {"utf8": "\nline.", "tOffsetMs": 500}]},
    {"tStartMs": 2900, "aAppend": 1, "segs": [{"utf8": "\n"}]},
    {"tStartMs": 3000, "dDurationMs": 1000, "segs": [{"utf8": "Two."}]},
]


@pytest.mark.parametrize(
    "text",
    [
        "1\n00:00:01,000 --> 00:00:02,500\nOne\nline.\n\n2\n00:00:03,000 --> 00:00:04,000\nTwo.\n",
        "\ufeff1\r\n0:00:01.0-->0:00:02.50 X1:4\r\nOne\r\nline.\r\n2\r\n00:00:03 --> 00:00:04\r\nTwo.",
        "00:00:01,000 --> 00:00:02,500\rOne\rline.\r \r00:00:03:000 -> 00:00:04:000\rTwo.",
        "1\n\n00:00:01,000 --> 00:00:02,500\n\nOne\nline.\n\n\n2\n\n00:00:03,000 --> 00:00:04,000\n\nTwo.",
        "1\n00:00:01,000 --> 00:00:02,500\nOne\nline.\n\n2\n00:00:03.000,0:00:04.000\nTwo.\n",
        "WEBVTT\n\nSTYLE\n::cue {}\n\nfirst\n00:01.000 --> 00:02.500 line:9%\nOne\nline.\n\nNOTE\nAn aside.\n\n"
        "second\n00:03.000 --> 00:04.000\nTwo.\n\nNOTE The end.",
        "0:00:01.000,0:00:02.500\nOne\nline.\n\n0:00:03.000,0:00:04.000\nTwo.\n",
        json.dumps({"events": EVENTS}),
    ],
)
def test_every_spelling_gives_the_same_cues(text):
    assert parse_cues(text, "srt") == CUES


@pytest.mark.parametrize(
    "text",
    [
        "1\n00:00:01,000 --> 00:00:02,000\nIn\n1947\n\n2\n00:00:03,000 --> 00:00:04,000\n3\n\n"
        "3\n00:00:05,000 --> 00:00:06,000\n4",
        "00:00:01,000 --> 00:00:02,000\nIn\n1947\n00:00:03,000 --> 00:00:04,000\n3\n\n00:00:05,000 --> 00:00:06,000\n4",
    ],
)
def test_a_spoken_number_is_no_index(text):
    assert [cue.text for cue in parse_cues(text, "srt")] == ["In\n1947", "3", "4"]


def test_a_broken_timing_line_costs_only_its_time():
    text = "1\n00:00:01,000 --> 00:00:02,000\nOne.\n\n2\n00:00:??,000 --> 00:00:04,000\nTwo.\n"
    assert parse_cues(text, "srt")[0].text.split() == ["One.", "Two."]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("WEBVTT\n", "no subtitle cues"),
        ('{"events": [', "broken JSON"),
        ('{"events": [3]}', "not YouTube's json3"),
        ('{"events": [{"tStartMs": NaN, "segs": [{"utf8": "a"}]}]}', "not a number"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(UnreadableError, match=cause):
        parse_cues(text, "vtt")


@given(
    st.lists(st.from_regex(r"[a-c1-3]{1,3}(\n[a-c1-3]{1,3})?", fullmatch=True), min_size=1), st.sampled_from(["", "\n"])
)
def test_written_cues_read_back(texts, blank):
    srt = "".join(f"{n + 1}\n00:{n:02}:00,000 --> 00:{n:02}:01,250\n{text}\n{blank}" for n, text in enumerate(texts))
    assert parse_cues(srt, "srt") == [Cue(60 * n, 60 * n + 1.25, text) for n, text in enumerate(texts)]
