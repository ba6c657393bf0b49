"""IndicTrans2's text handling, around a tiny real model in the layout of the makers' archive."""

import tarfile

import pytest

from schemas.errors import UserError
from schemas.translation import TranslateSettings
from tests.fakes import tiny_models
from transforms.translate import indictrans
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
    ],
)
def test_text_is_prepared_as_the_models_expect(text, language, prepared):
    assert indictrans.prepare(text, language) == prepared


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
