import unicodedata
from types import SimpleNamespace

import pytest

from schemas.translation import TranslateSettings
from tests.fakes import tiny_models
from transforms.translate import pretrained
from transforms.translate.load import load_translator

SETTINGS = TranslateSettings(threads=1)
ENGLISH = [row["en"] for row in tiny_models.SENTENCES]


@pytest.mark.parametrize("family", tiny_models.TAGS)
def test_each_family_agrees_with_transformers(family, tmp_path):
    model, tokenizer = tiny_models.build(family, tmp_path)
    translator = load_translator(str(tmp_path / "model"), SETTINGS)
    for target in sorted(tiny_models.TAGS[family].keys() - {"en"}):
        assert translator.supports("en", target)
        ours = [tokenizer.convert_tokens_to_ids(pieces) for pieces in translator.encode(ENGLISH, "en", target)]
        assert ours == [tiny_models.source_ids(family, tokenizer, text, target) for text in ENGLISH]
        theirs = [tiny_models.generate(family, model, tokenizer, text, target) for text in ENGLISH]
        assert translator.translate(ENGLISH, "en", target) == theirs
        assert theirs == [unicodedata.normalize("NFC", row[target]) for row in tiny_models.SENTENCES]
    # A T5 is asked in words, so any language with a name can be asked for.
    assert translator.supports("en", "tlh") == (family == "t5")
    assert translator.supports("hi", "en") == (family != "marian")
    assert translator.encode(["a </s> b"], "en", "hi")[0].count("</s>") == 1


def test_a_model_is_converted_once_and_again_when_it_changes(tmp_path, monkeypatch):
    model, _ = tiny_models.build("marian", tmp_path)
    spec = str(tmp_path / "model")
    first = load_translator(spec, SETTINGS)
    expected = first.translate(ENGLISH, "en", "hi")
    with monkeypatch.context() as patch:
        patch.setattr(pretrained, "convert", pytest.fail)
        patch.setattr(pretrained, "describe", pytest.fail)
        assert load_translator(spec, SETTINGS).translate(ENGLISH, "en", "hi") == expected
    model.final_logits_bias += 1
    model.save_pretrained(spec)
    second = load_translator(spec, SETTINGS)
    assert second.fingerprint() != first.fingerprint()
    assert second.model_folder("en", "hi") != first.model_folder("en", "hi")


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("sat_Beng ory_Orya kas_Arab kas_Deva mni_Beng zho_Hans", "sat_Beng ory_Orya kas_Arab kas_Deva - zho_Hans -"),
        ("__or__ __zh__ __id__ __ks__", "- __or__ __ks__ - - __zh__ __id__"),
        ("zh_CN id_ID", "- - - - - zh_CN id_ID"),
    ],
)
def test_each_language_gets_the_models_own_tag_for_its_script(tags, expected):
    translator = object.__new__(pretrained.PretrainedTranslator)
    translator.description = SimpleNamespace(family="nllb", tags=tags.split())
    codes = ("sat", "or", "ks", "ks_Deva", "mni_Mtei", "zh", "ind")
    assert [(translator.target_prefix(code) or ["-"])[0] for code in codes] == expected.split()
