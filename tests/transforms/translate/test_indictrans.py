"""IndicTrans2's text handling, around a tiny real model in the layout of the makers' archive."""

import json
import tarfile

import pytest

from schemas.errors import UserError
from schemas.languages import BUILT_IN_LANGUAGES
from schemas.translation import TranslateSettings
from tests.fakes import tiny_models
from transforms.translate import runtime
from transforms.translate.indictrans.text import finish, prepare
from transforms.translate.load import load_translator
from transforms.translate.local import LocalTranslator

SETTINGS = TranslateSettings(threads=1)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    root = tmp_path_factory.mktemp("archive") / "en-indic-dist"
    tiny_models.build_indictrans(root)
    with tarfile.open(root.with_suffix(".tar.gz"), "w:gz") as packed:
        packed.add(root, root.name)
    return root


@pytest.mark.parametrize(
    ("text", "language", "prepared"),
    [
        ("It’s “cold”, isn't it?", "en", "It 's \" cold , \" isn 't it ?"),
        ("पानी १२ बार।", "hi", "पानी 12 बार ।"),
        ("জল ঠান্ডা।", "bn", "जल ठान्डा ।"),
        ("0.5 लीटर।", "hi", "0.5 लीटर ।"),
        ("నీరు ౧౨.", "te", "नीरु 12 ."),
        ("پاني ۱۲ بار، ٹھنڈا ہے۔", "ur", "پانی 12 بار ، ٹھنڈا ہے ۔"),
        ("ᱫᱟᱜ ᱑᱒ ᱾", "sat", "ᱫᱟᱜ 12 ᱾"),
        ("ꯏꯁꯤꯡ ꯱꯲꯫", "mni_Mtei", "ꯏꯁꯤꯡ 12 ꯫"),
    ],
)
def test_text_is_prepared_as_the_models_expect(text, language, prepared):
    assert prepare(text, language) == prepared


def test_output_returns_to_its_own_script_with_no_unassigned_letter():
    translator = load_translator("indictrans2", SETTINGS)
    assert translator.decode([["▁वि", "श्व", "▁कॉ", "ल", "▁।"]], "en", "bn") == ["বিশ্ব কাল।"]
    assert translator.decode([["▁It", "▁'s", "▁cold", "▁."]], "hi", "en") == ["It's cold."]


@pytest.mark.parametrize("below", ["", "ct2_int8_model"])
def test_an_unpacked_export_serves_its_own_direction(archive, below):
    translator = load_translator(str(archive / below), SETTINGS)
    assert [translator.supports(*pair) for pair in (("en", "bn"), ("bn", "en"), ("hi", "bn"))] == [True, False, False]
    assert translator.encode(["The water"], "en", "bn")[0][:2] == ["eng_Latn", "ben_Beng"]
    for target in ("hi", "bn"):
        assert translator.translate(["The water is cold."], "en", target) == [tiny_models.SENTENCES[0][target]]


def test_the_short_name_unpacks_the_archive_once(archive, monkeypatch):
    asked = []

    def download(*name, repo_type):
        asked.append(name)
        return archive.with_suffix(".tar.gz")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    for _ in range(2):
        assert load_translator("indictrans2", SETTINGS).translate(["The water is cold."], "en", "bn") == ["জল ঠান্ডা।"]
    assert asked == [("ai4bharat/BPCC", "additional/en-indic-dist.tar.gz")]


def test_a_refused_download_says_what_to_do(monkeypatch):
    def download(*name, repo_type):
        raise OSError("401 Client Error")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    with pytest.raises(UserError, match=r"401.*HF_TOKEN"):
        load_translator("indictrans2", SETTINGS).translate(["Water."], "en", "hi")


def test_two_indic_languages_meet_in_english(monkeypatch):
    def translate(self, sentences, source, target, sample=False):
        return [f"{text} {source}>{target}" if text.startswith("जल") else None for text in sentences]

    monkeypatch.setattr(LocalTranslator, "translate", translate)
    assert load_translator("indictrans2", SETTINGS).translate(["आग", "जल"], "hi", "bn") == [None, "जल hi>en en>bn"]


@pytest.mark.parametrize(
    ("output", "language", "finished"),
    [
        ("0 . 001 छोटा है ।", "hi", "0.001 छोटा है।"),
        ("< आईडी 1 > जल", "bn", "<ID1> জল"),
        ("< आई . डी . 2 > जल", "bn", "<ID2> জল"),
        ("[ आयडी1 ] आहे", "mr", "<ID1> आहे"),
        ("< ऐटि 1 >", "ta", "<ID1>"),
        ("< آئی ڈی 1 > ہے ۔", "ur", "<ID1> ہے۔"),
        ("< ᱟᱭᱰᱤ ᱾ 1 > ᱫᱟᱜ ᱾", "sat", "<ID1> ᱫᱟᱜ᱾"),
        ("< ꯑꯥꯏꯗꯤ1 > ꯏꯁꯤꯡ ꯫", "mni_Mtei", "<ID1> ꯏꯁꯤꯡ꯫"),
        ("आईडी 5 है", "hi", "आईडी 5 है"),
        ("समय़", "or", "ସମୟ"),
    ],
)
def test_numbers_marks_and_placeholders_come_out_whole(output, language, finished):
    assert finish([output], language) == [finished]


def test_long_numbers_are_hidden_unless_the_model_loses_them(monkeypatch):
    asked = []

    def translate(self, sentences, source, target, sample=False):
        asked.extend(sentences)
        return ["खो गया" if "lose <ID" in text else text.replace("0.5", "0. 5") for text in sentences]

    monkeypatch.setattr(LocalTranslator, "translate", translate)
    sentences = ["0.001 of 0.5 in 1947, at 10:45.", "We lose 12.25."]
    assert load_translator("indictrans2", SETTINGS).translate(sentences, "en", "hi") == sentences
    assert asked == ["<ID1> of 0.5 in 1947, at <ID2>.", "We lose <ID1>.", "We lose 12.25."]


def test_every_scheduled_language_is_served_and_no_other():
    translator = load_translator("indictrans2", SETTINGS)
    codes = [*BUILT_IN_LANGUAGES, "de"]
    assert {code for code in codes if not translator.supports("en", code)} == {"si", "pa_Arab", "de"}


def test_both_models_stay_loaded_between_two_indic_languages(archive, monkeypatch):
    loads, load = [], runtime._load
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, repo_type: archive.with_suffix(".tar.gz"))
    monkeypatch.setattr(runtime, "_load", lambda *given: loads.append(given) or load(*given))
    monkeypatch.setattr("transforms.translate.indictrans.translator.finish", lambda texts, _: ["water"] * len(texts))
    for _ in range(3):
        load_translator("indictrans2", SETTINGS).translate(["The water is cold."], "hi", "bn")
    assert len(loads) == 2


def test_the_direct_model_is_converted_from_its_checkpoint(tmp_path):
    tiny_models.build_indictrans_checkpoint(tmp_path)
    translator = load_translator(str(tmp_path), SETTINGS)
    assert [translator.supports(*pair) for pair in (("hi", "bn"), ("en", "bn"), ("hi", "en"))] == [True, False, False]
    hindi, bengali = ([row[code] for row in tiny_models.SENTENCES[:2]] for code in ("hi", "bn"))
    assert translator.translate(hindi[:1], "hi", "bn") == bengali[:1]
    assert translator.translate(bengali, "bn", "hi") == hindi
    (tmp_path / "config.json").write_text(json.dumps({"encoder_layers": 1}))
    with pytest.raises(UserError, match="not laid out as IndicTrans2 is"):
        load_translator(str(tmp_path), SETTINGS).translate(hindi, "hi", "bn")
