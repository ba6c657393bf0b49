import json

import pytest

from schemas.errors import UnreadableError
from tests.transforms.read.tracks import read_track
from transforms.read.sniff import kind_of

SAID = [("Heat flows, slowly.", 1, 3.5), ("R&D is next.", 4, 6)]
ASS = """[Script Info]
Title: x

[V4+ Styles]
Style: broken

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:04.00,0:00:06.00,Default,Sen,0,0,0,,R&D\\his{a note} next.
Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,Not shown.
Dialogue: 0,0:00:00.00,0:00:01.00,Sign,,0,0,0,,{\\p1}m 0 0 l 100 0{\\p0}
Dialogue: 0,never,0:00:01.00,Default,,0,0,0,,Broken.
Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\c&H00FF00&}Heat{\\r} flows,\\Nslowly.
Dialogue: 0,0:00:02.00,0:00:03.50,Default,,0,0,0,,Heat {\\c&H00FF00&}flows,{\\r}\\Nslowly.
"""


def ttml(first, second, root="", division=""):
    return (
        f'<?xml version="1.0" encoding="UTF-16"?>\n<tt xmlns="http://www.w3.org/2006/10/ttaf1" xmlns:p="p" {root}>'
        f"<head><metadata><p>Not shown.</p></metadata></head><body>"
        f"<div {division}><p {first}>Heat\n  <span>flows,</span>"
        f"<br/>slowly.<metadata>No.</metadata></p><p {second}>R&D&nbsp;is next.</p></div></body></tt>"
    )


def srt(*texts):
    return "".join(f"{n}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{text}\n\n" for n, text in enumerate(texts, 1))


def stamped(pattern):
    return "".join(pattern.format(text=text, start=start, end=end) + "\n" for text, start, end in SAID)


TRACKS = [
    ("ass", ASS),
    ("srt", ASS.replace("\n", "\r\n")),
    ("ttml", ttml('begin="00:00:01.000" end="00:00:03.500"', 'begin="4s" dur="2000ms"')),
    ("dfxp", ttml('begin="10t" end="35t"', 'begin="40t" end="60t"', 'p:tickRate="10"').encode("utf-16")),
    ("xml", ttml('begin="0f" end="00:00:02:12"', 'begin="3s" end="120f"', 'p:frameRate="24"', 'begin="1s"')),
    ("ttml", ttml('begin="1s" dur="2.5s"', 'begin="0.5s" dur="2s"', "", 'timeContainer="seq"')),
    (
        "json",
        json.dumps({"text": "x " * 30_000, "segments": [{"start": a, "end": b, "text": f" {t}"} for t, a, b in SAID]}),
    ),
    (
        "json",
        json.dumps({"transcription": [{"offsets": {"from": a * 1000, "to": b * 1000}, "text": t} for t, a, b in SAID]}),
    ),
    ("json", json.dumps({"text": "", "chunks": [{"timestamp": [a, b], "text": t} for t, a, b in SAID]}, indent=1)),
    ("json", json.dumps([{"text": t, "start": a, "duration": b - a} for t, a, b in SAID])),
    ("tsv", "start\tend\ttext\n" + "".join(f"{a * 1000:.0f}\t{b * 1000:.0f}\t{t}\n" for t, a, b in SAID)),
    ("txt", "Detected language: English\n" + stamped("[00:{start:06.3f} --> 00:{end:06.3f}]  {text}")),
    ("txt", stamped("[00:00:{start:06.3f} --> 00:00:{end:06.3f}]   {text}") + "\nwhisper_print_timings: load time"),
    ("txt", stamped("[00:{start:06.3f}\xa0-->\xa000:{end:06.3f}] {text}").replace("\n", "\r")),
    ("txt", stamped("[{start:.2f}s -> {end:.2f}s] {text}")),
    ("txt", stamped("(0:{start:04.1f} - 0:{end:04.1f})\r\n{text}\r\n")),
    ("srt", stamped("00:00:{start:06.3f} --> 00:00:{end:06.3f} {text}")),
]


@pytest.mark.parametrize(("suffix", "content"), TRACKS, ids=range(len(TRACKS)))
def test_every_format_gives_the_same_sentences(save, suffix, content):
    file = save(f"talk.{suffix}", content)
    assert read_track(file, "en").select("text", "start", "end").rows() == SAID
    if suffix in ("json", "xml", "tsv", "txt"):
        assert kind_of(file, ("en", "hi")) == "lecture"


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("package.json", '{"name": "x", "text": "y", "files": [{"text": "z"}]}', None),
        ("sitemap.xml", "<urlset/>", None),
        ("pairs.tsv", "en\thi\n", "table"),
        ("pairs.txt", "en,hi\nHeat,ऊष्मा\n", "table"),
        ("hin.txt", "Heat flows.\tऊष्मा बहती है।\nIt is hot.\tयह गरम है।\n", "table"),
        (
            "fra.txt",
            "The heat flows from the hot body.\tLa chaleur s'écoule du corps chaud vers le corps froid.\n",
            "table",
        ),
        ("talk.txt", "Sen\tऊष्मा बहती है।\n" * 9, "lecture"),
        ("talk.txt", "\tHeat flows.\n\tIt is hot.\n", "lecture"),
        ("pairs.txt", "Heat flows.;ऊष्मा बहती है।\nIt is hot.;यह गरम है।\nWe stop here.;हम यहाँ रुकते हैं।\n", "table"),
        ("talk.txt", "यह force है, और वह mass है।\nदेखिए, यह गरम है।\nअब, हम यहाँ रुकते हैं।\n", "lecture"),
        ("talk.txt", "Hello, all\nHeat flows, slowly\n", "lecture"),
    ],
)
def test_what_a_file_is(save, name, content, kind):
    assert kind_of(save(name, content), ("en", "hi")) == kind


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        ("ttml", '<!DOCTYPE tt [<!ENTITY a SYSTEM "outside.txt">]><tt><body><p>&a;</p></body></tt>', "entity"),
        ("ttml", "<tt><body><p>Cut", "not well-formed"),
        ("ttml", "<svg/>", "not TTML"),
        ("ttml", ttml("", "", 'p:frameRate="0"'), "frame rate"),
        ("tsv", "start\tend\ttext\n0\t900\tOne.\nsoon\t1800\tTwo.\n", "line 3 does not start with two times"),
        ("ass", "[Script Info]\n", "no subtitle cues"),
        ("json", '{"segments": [{"start": 1, "text": "Cut', "broken JSON"),
        ("json", '{"segments": [{"start": 1, "end": "soon", "text": "a"}]}', "not Whisper's"),
        ("json", '{"segments": [{"start": 1, "end": NaN, "text": "a"}]}', "not a number"),
    ],
)
def test_refusals(save, suffix, content, cause):
    with pytest.raises(UnreadableError, match=cause):
        read_track(save(f"talk.{suffix}", content), "en")


@pytest.mark.parametrize(
    "cues",
    [
        ["We\\hgo\\h\nup\\Nnow.\\h\\h", "Stop."],
        ["<u>We</u> go", "We go", "We <u>go</u>", "We go", "<u>up</u> now.", "up <u>now.</u>", "<u>Stop.</u>"],
        ['<font color="#0f0">We</font> go up now.', 'We go up <font color="#0f0">now.</font>', "Stop."],
        ["We go...", "<i>...up</i> …", "… now.", "Stop."],
        ["We go", "...up now.", "Stop."],
        ["We...", "go up...", "now.", "Stop."],
        ["We go--", "--up now.", "Stop."],
        ["Translator: A. Rao\nReviewer: dev_42", "We go up now.", "Stop.", "Subtitles by the Amara.org community"],
        ["अनुवादक: आशा राव समीक्षक: दीपा सेन\nWe go", "up now.", "Stop.", "<i>Synced & corrected by\nAsha Rao</i>"],
    ],
)
def test_what_captions_add_to_the_speech_goes(save, cues):
    assert read_track(save("talk.srt", srt(*cues)), "en")["text"].to_list() == ["We go up now.", "Stop."]


@pytest.mark.parametrize(
    "cues",
    [
        ["Write \\hat x and \\hbar in C:\\home\\Notes."],
        ["Count 1, 2, ...", "and stop.", "We wait...", "and go."],
        ["Translated by two units, it fits.", "Translation: a shift of the plane."],
        ["Go on.", "Go on."],
    ],
)
def test_speech_that_looks_like_it_stays(save, cues):
    assert " ".join(read_track(save("talk.srt", srt(*cues)), "en")["text"]) == " ".join(cues)


def test_a_highlighted_line_that_is_said_twice_stays(save):
    track = read_track(save("talk.srt", srt(*["<u>Go</u> on.", "Go <u>on.</u>"] * 2, "Stop.")), "en")
    assert track.select("text", "start", "end").rows() == [("Go on.", 1, 3), ("Go on.", 3, 5), ("Stop.", 5, 6)]


@pytest.mark.parametrize(
    "text",
    [
        "0:01 We meet at 10:30 and\n0:04 go up.\n1:09 Take a[10:20] here.",
        "00:00:01 - We meet at 10:30 and\n00:00:04 - go up.\n00:01:09 - Take a[10:20] here.",
        "[00:01] We meet at 10:30 [00:04] and go up. [01:09] Take a[10:20] here.",
        "Speaker 1  0:01\nWe meet at 10:30 and\nSpeaker 1  0:04\ngo up.\n\nAsha Rao (01:09):\nTake a[10:20] here.",
        "Transcriber: Asha Rao\nWe meet at 10:30 and go up. Take a[10:20] here.",
    ],
)
def test_times_and_credits_in_a_transcript_go(save, text):
    said = ["We meet at 10:30 and go up.", "Take a[10:20] here."]
    assert read_track(save("talk.txt", text), "en")["text"].to_list() == said
