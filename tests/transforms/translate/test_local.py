"""Real inference, on t5-small from English to German."""

import platform
import re
import subprocess
import sys

import pytest

from schemas.errors import UserError
from schemas.translation import TranslateSettings
from transforms.text.terms import Glossary
from transforms.translate import local, runtime
from transforms.translate.load import load_translator, require_direction
from transforms.translate.sentences import SentenceTranslator
from transforms.translate.texts import sentences_of_lines, translate_lines

SETTINGS = TranslateSettings(threads=1)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    cache = str(tmp_path_factory.mktemp("models"))
    return lambda: load_translator("google-t5/t5-small", SETTINGS, cache)


def test_sentences_come_back_in_order(load):
    sentences = ["The house is small.", "", "My sister has been reading a very long book today.", "Thank you."]
    house, empty, sister, thanks = load().translate(sentences, "en", "de")
    assert (house, empty) == ("Das Haus ist klein.", None)
    assert "Schwester" in sister
    assert "Dank" in thanks or "danke" in thanks
    load().translate(sentences[:1], "en", "fr")
    assert len(runtime._loaded) == 1


def test_a_long_text_is_translated_to_its_end(load):
    translator = load()
    translator.max_source_pieces = 18
    (text,) = translator.translate([" ".join(f"The school has {n} children." for n in range(101, 113))], "en", "de")
    assert re.findall(r"\d+", text) == [str(number) for number in range(101, 113)], text


def test_output_that_would_be_cut_is_no_translation(load, monkeypatch):
    monkeypatch.setattr(local, "OUTPUT_RATIO", 1)
    monkeypatch.setattr(local, "OUTPUT_SLACK", -12)
    assert load().translate(["My sister has been reading a very long book today."], "en", "de") == [None]


def test_sampling_varies_the_text_and_is_repeatable(load):
    sentences = ["We will now look at some more examples of this idea."] * 6
    samples = load().translate(sentences, "en", "de", sample=True)
    assert len(set(samples)) > 2
    assert load().translate(sentences, "en", "de", sample=True) == samples


def test_terms_survive_a_real_model(load, tmp_path):
    path = SentenceTranslator(load(), "en", "de", SETTINGS, str(tmp_path), Glossary([{"en": "tree"}]))
    (outcome,) = path.translate(["We use np.array to compute x^2 + y_1 for the tree."])
    assert (outcome.reason, outcome.attempts) == (None, 2)
    assert all(word in outcome.text for word in ("np.array", "x^2 + y_1", "tree", "berechnen"))


def test_a_direction_that_the_model_lacks_is_refused(load):
    with pytest.raises(UserError, match="t5-small does not translate from en to hi"):
        require_direction(load(), "en", "hi")


@pytest.mark.parametrize(
    ("spec", "message"),
    [("./missing", "no model folder"), ("{}", "holds neither"), ("google:", "name a Google Cloud project")],
)
def test_a_wrong_spec_is_named(spec, message, tmp_path):
    with pytest.raises(UserError, match=message):
        load_translator(spec.format(tmp_path), SETTINGS)


def test_threads_change_neither_translations_nor_samples(load):
    sentences = [f"The school has {n} children, and they like to read." for n in range(8)]
    one, three = load(), load()
    one.settings, three.settings = (TranslateSettings(threads=count, batch_tokens=40) for count in (1, 3))
    for sample in (False, True):
        assert one.translate(sentences, "en", "de", sample) == three.translate(sentences, "en", "de", sample)


@pytest.mark.skipif((sys.platform, platform.machine()) != ("linux", "x86_64"), reason="pip has no cuBLAS for it")
def test_the_extra_brings_the_cublas_that_ctranslate2_asks_for():
    script = r"""
import ctypes, importlib.metadata, re
from transforms.translate.runtime import load_cublas
(library,) = (file for file in importlib.metadata.files("ctranslate2") if file.name.startswith("libctranslate2"))
load_cublas()
print(ctypes.CDLL(re.search(rb"libcublas\.so\.\d+", library.read_binary())[0].decode()).cublasGemmEx.__name__)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "cublasGemmEx\n"


def test_a_paragraph_keeps_its_sentences_and_its_formulas(load):
    lines = sentences_of_lines(["Thank you. The house is small. We read a book.", "3.14", "x^2 + y_1 = 3"], "en")
    paragraph, *others = translate_lines(SentenceTranslator(load(), "en", "de", SETTINGS, None), lines)
    assert all(word in paragraph.text.lower() for word in ("dank", "haus", "buch"))
    assert [line.text for line in others] == ["3.14", "x^2 + y_1 = 3"]
    assert ("en", "de") in load().directions(["en", "hi"])


def test_another_precision_does_not_reuse_stored_answers(load):
    translator, fingerprints = load(), set()
    assert translator.fingerprint().endswith(" beam=4")
    for precision in ("auto", "int8", "float32"):
        translator.settings = TranslateSettings(precision=precision)
        fingerprints.add(translator.fingerprint())
    assert len(fingerprints) == 3
