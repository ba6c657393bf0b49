import pickle
import subprocess
import sys

import pytest

from schemas.errors import UserError
from schemas.translation import TranslateSettings
from transforms.translate.interface import Translator
from transforms.translate.load import load_translator
from transforms.translate.sentences import SentenceTranslator

SETTINGS = TranslateSettings()
SOURCE = """
import functools, os
from transforms.translate.interface import Translator

class Shouting(Translator):
    @functools.cached_property
    def key(self):
        return os.environ.get("SHOUTING_KEY")

    def translate(self, sentences, source, target):
        self.key
        return [sentence.upper() for sentence in sentences]
"""


class Marking(Translator):
    def __init__(self, mark):
        self.mark, self.asked = mark, []

    def translate(self, sentences, source, target):
        self.asked += sentences
        return [None if "poison" in text else text + self.mark for text in sentences]


def translate(translator, sentences, cache):
    path = SentenceTranslator(load_translator(translator, SETTINGS), "en", "hi", SETTINGS, str(cache))
    return [made.text for made in path.translate(sentences)]


def test_answers_are_stored_by_the_instances_attributes_and_failures_are_not(tmp_path):
    first, same, other = Marking("!"), Marking("!"), Marking("?")
    assert translate(first, ["a", "poison"], tmp_path) == translate(same, ["a", "poison"], tmp_path) == ["a!", None]
    assert translate(other, ["a"], tmp_path) == ["a?"]
    assert (sorted(first.asked), same.asked, first.name) == (["a", "poison"], ["poison"], "Marking")


def test_a_class_in_a_file_is_asked_again_when_its_code_changes(tmp_path):
    (file := tmp_path / "mine.py").write_text(SOURCE)
    assert translate(f"{file}:Shouting", ["Ab"], tmp_path) == ["AB"]
    before = load_translator(f"{file}:Shouting", SETTINGS).fingerprint()
    file.write_text(f"# A comment.\n{SOURCE}")
    assert load_translator(f"{file}:Shouting", SETTINGS).fingerprint() == before
    file.write_text(SOURCE.replace("upper", "lower"))
    assert translate(f"{file}:Shouting", ["Ab"], tmp_path) == ["ab"]


def test_it_reaches_a_worker_without_its_file_and_without_its_key(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOUTING_KEY", "a-secret")
    (file := tmp_path / "mine.py").write_text(SOURCE)
    translator = load_translator(f"{file}:Shouting", SETTINGS)
    translator.translate(["a"], "en", "hi")
    data = pickle.dumps(translator)
    file.unlink()
    worker = "import pickle, sys; t = pickle.load(sys.stdin.buffer); print(t.fingerprint(), *t.translate('a', '', ''))"
    assert subprocess.check_output([sys.executable, "-c", worker], input=data).decode().split() == [
        translator.fingerprint(),
        "A",
    ]
    assert b"a-secret" not in data


@pytest.mark.parametrize("result", ['["a"]', '"ab"', "None", "[1, 2]"])
def test_an_answer_of_the_wrong_shape_shifts_no_row(tmp_path, result):
    (file := tmp_path / "mine.py").write_text(SOURCE.replace("[sentence.upper() for sentence in sentences]", result))
    with pytest.raises(UserError, match="Shouting must return a list"):
        translate(f"{file}:Shouting", ["a", "b"], tmp_path)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("{}:Other", "no attribute 'Other'"),
        ("{}:Translator", "abstract"),
        ("gone.py:A", "gone"),
        (str, "not an instance"),
    ],
)
def test_a_wrong_class_is_named(tmp_path, spec, message):
    (file := tmp_path / "mine.py").write_text(SOURCE)
    with pytest.raises(UserError, match=message):
        load_translator(spec.format(file) if isinstance(spec, str) else spec, SETTINGS)
