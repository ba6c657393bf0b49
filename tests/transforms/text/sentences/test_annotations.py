import pytest
from hypothesis import given
from hypothesis import strategies as st

from transforms.text.sentences.annotations import preamble, without_annotations
from transforms.text.sentences.marks import BREAK


def spoken(text):
    return " ".join(without_annotations(text).split())


@pytest.mark.parametrize(
    ("text", "speech"),
    [
        ("[DOOR SLAMS]\nGood morning. [Applause]", "Good morning."),
        ("It is the [INAUDIBLE]. Next.", "It is the. Next."),
        ("Right. [INAUDIBLE]? Yes, [LAUGHS], it is.", "Right. Yes, it is."),
        ("We call it a [? heap. ?] It grows.", "We call it a heap. It grows."),
        ("It fell. (class laughs ) Again. (glass breaking) Oh.", "It fell. Again. Oh."),
        ("Try it. 🎵Music🎵 Now listen. ♪ soft music ♪", "Try it. Now listen."),
        ("♪ Let the music play ♪", "Let the music play"),
        ("♪ ♪ Hello *students clap* there.", "Hello there."),
        ("[संगीत] नमस्ते। (तालियाँ)", "नमस्ते।"),
        ("[হাততালি] ধন্যবাদ।", "ধন্যবাদ।"),
        ("TEACHER: Who knows?\nMEERA DAS: I do. STUDENT 2: So do I.", "Who knows? I do. So do I."),
        (">> Ready?\n- Yes.\n[Ravi] Go on. [Student: Why?]", "Ready? Yes. Go on. Why?"),
        ("Asha: One.\nAsha: Two.\nAsha: Three.\nStudent: Four.", "One. Two. Three. Four."),
        ("Dr. Sen: Look\n(silence)\nhere. NARRATOR (ON FILM): Go.", "Look here. Go."),
        ("[సంగీతం] విద్యార్థి: ఎందుకు?", "ఎందుకు?"),
        ("[Ravi] एक।\n[Ravi] दो।\n[Ravi] तीन।", "एक। दो। तीन।"),
        ("छात्र: क्यों?\nप्रोफेसर: देखिए।", "क्यों? देखिए।"),
    ],
)
def test_annotations_go(text, speech):
    assert spoken(text) == speech


@pytest.mark.parametrize(
    "text",
    [
        "The vector [a; b] lies in [0, 1], and a[MAX] has dimension [L].",
        "We track [NADH] over time. [Mass] is M, and [sorting] is a step.",
        "[Hydrogen] हाइड्रोजन आयनों की सांद्रता है। यह [sorting] का चरण है।",
        "Take [Force] here, [Force] there and\n[Force]. We call it [Sorting]. [Sound] is a wave.",
        "The [CLS] and [MASK] tokens come first.",
        "Take f(x, y) and (m plus M), or a wave (like the music of a flute).",
        "NOTE: This matters. Example: A cat. DNA: the code of life. My rule is this: wait.",
        "Shift x\n>> 2 places, and take y\n- z at 10:30.",
        "Then 2 *a* b is the product.",
        "उदाहरण: यह ध्वनि (शोर) है।",
    ],
)
def test_speech_stays(text):
    assert spoken(text) == " ".join(text.split())


@pytest.mark.parametrize(
    "note",
    [
        "(Refer Slide Time: 01:23)",
        "(refer slide time 1:23)",
        "( Refer Slide Time : 01.23 )",
        "(Refer Time:\n01:02:03)",
        "(Reffer Side Time: 01:23",
        "Refer Slide Time: 01:23)",
        "[Refer Slide Time: 01:23]",
        "(Refer Slide Time:)",
        "(స్లయిడ్ సమయం చూడండి: 01:23)",
        "(ஸ்லைடு நேரத்தைப் பார்க்கவும்: 01:23)",
        "(स्लाइड समय देखें: 01:23)",
        "(স্লাইড সময় পড়ুন: ০১:২৩)",
    ],
)
def test_slide_times(note):
    assert spoken(f"We add {note} two terms.") == "We add two terms."


def test_a_new_speaker_ends_the_sentence():
    assert without_annotations("and so we-- AUDIENCE: why").split(BREAK) == ["and so we-- ", " why"]


def test_preamble():
    notice = [
        "The following content is provided under a Creative Commons license.",
        "Your gift helps MIT OpenCourseWare.",
        "Please visit ocw.mit.edu.",
    ]
    assert preamble([*notice, "Let us begin.", "The notes are on OpenCourseWare."]) == range(3)
    assert not preamble(["Creative Commons is a family of licences.", "We compare them today."])


@given(st.lists(st.sampled_from(["[", "]", "(", ")", "\n", " ", "MUSIC", "STUDENT", ":", ".", "?", "-", "Al", "♪"])))
def test_line_breaks_stay(parts):
    text = "".join(parts)
    assert without_annotations(text).count("\n") == text.count("\n")
