import subprocess
import sys

import pytest

from schemas.errors import UnreadableError, UserError
from tests.building import ROOT
from tests.transforms.read.tracks import read_track
from transforms.read.reader import Block, Cue, Reader
from transforms.read.registry import track_formats
from transforms.read.track import read_contents

TEXT = "STUDENT: Um, the the <b> tag. It [MUSIC] works.\nA note\nNext"


class Notes(Reader):
    suffixes = ("notes", "txt")

    def read(self, file):
        first, note, last = file.text.split("\n")
        return [Block(first), Block(" "), Block(note, "comment"), Block(last, "heading", 1, recognised=True)]


class Talk(Notes):
    speech = True


class Mixed(Notes):
    def read(self, file):
        return [Cue(0, 1, "a"), Block("b")]


def test_written_text_keeps_its_words(save):
    track = read_track(save("a.txt", TEXT), "en", readers=[Notes()])
    assert track.select("text", "paragraph", "recognised").rows() == [
        ("STUDENT: Um, the the <b> tag.", 0, False),
        ("It [MUSIC] works.", 0, False),
        ("Next", 2, True),
    ]


def test_speech_is_tidied(save):
    assert read_track(save("a.notes", TEXT), "en", readers=[Talk()])["text"].to_list() == [
        "The <b> tag.",
        "It works.",
        "Next",
    ]


def test_a_users_formats_come_first():
    assert track_formats([Notes()])[:3] == ("notes", "txt", "srt")
    with pytest.raises(UserError, match="not an instance"):
        track_formats([Notes])


def test_a_fault_in_a_users_reader_is_named(save):
    with pytest.raises(UnreadableError, match="Notes raised ValueError"):
        read_track(save("a.notes", "One line"), "en", readers=[Notes()])
    with pytest.raises(UserError, match="only cues or only blocks"):
        read_track(save("a.notes", TEXT), "en", readers=[Mixed()])


def test_a_bilingual_text_gives_a_block_for_each_language(save):
    lines = ["Lecture 12", "Heat flows from a hot body to a cold one", "ऊष्मा गरम वस्तु से ठंडी वस्तु की ओर बहती है।"]
    lines += ["We call this the second law of thermodynamics."]
    assert [block.text for block in read_contents(save("a.txt", "\n".join(lines)), ("hi", "en")).blocks] == lines


def test_no_format_loads_its_library_before_it_is_read():
    libraries = {
        "pypdfium2",
        "pdfminer",
        "pdftotext",
        "lxml",
        "markdown_it",
        "pysubs2",
        "polib",
        "fastexcel",
        "chardet",
    }
    program = "import sys, pipelines.plan; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True, cwd=ROOT)
    assert not {*libraries, "transforms.read.pdf.pages"} & set(loaded.stdout.split())
