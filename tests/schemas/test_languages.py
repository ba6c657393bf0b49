import tomllib
from pathlib import Path

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import schemas.languages
from schemas.errors import UserError
from schemas.languages import (
    BUILT_IN_LANGUAGES,
    any_language,
    column_language,
    get_language,
    language_code,
    required_language,
    use_languages,
)
from schemas.languages.cldr import COLUMN_NAMES
from schemas.options import load_settings
from schemas.settings import Settings

SCHEDULED = "as bn brx doi gu hi kn kok ks mai ml mni mr ne or pa sa sat sd ta te ur"


@pytest.fixture(autouse=True)
def no_user_languages():
    yield
    use_languages(())


def test_the_scheduled_languages_and_sinhala_have_files():
    assert {*SCHEDULED.split(), "si", "mni_Mtei", "ks_Deva", "sd_Deva"} <= set(BUILT_IN_LANGUAGES)


@pytest.mark.parametrize("code", BUILT_IN_LANGUAGES)
def test_a_data_file_is_whole_and_in_its_own_script(code):
    language = get_language(code)
    assert language.common_words and language.negations and language.numbers.counting and language.numbers.scales
    assert language.basic_words.keys() <= get_language("en").basic_words.keys()
    assert {required_language(label) for label in (language.tag, language.name, language.flores_code)} == {code}
    assert [required_language(other) for other in language.look_alikes] == list(language.look_alikes)
    text = str(tomllib.loads((Path(schemas.languages.__file__).parent / "data" / f"{code}.toml").read_text("utf-8")))
    assert not regex.findall(rf"(?V1)[\p{{L}}--[a-zA-Z{language.script.pattern}]]", text)


@pytest.mark.parametrize(
    ("label", "code", "tag", "flores_code", "direction", "spaced"),
    [
        ("Telugu", "te", "te", "tel_Telu", "ltr", True),
        ("ory_Orya", "or", "or", "ory_Orya", "ltr", True),
        ("mni-Mtei", "mni_Mtei", "mni-Mtei", "mni_Mtei", "ltr", True),
        ("mni_beng", "mni", "mni", "mni_Beng", "ltr", True),
        ("sat-Deva", "sat_Deva", "sat-Deva", "sat_Deva", "ltr", True),
        ("pa-PK", "pa_Arab", "pa-Arab", "pan_Arab", "rtl", True),
        ("id", "ind", "id", "ind_Latn", "ltr", True),
        ("ind", "ind", "id", "ind_Latn", "ltr", True),
        ("end", "end_Latn", "end", "end_Latn", "ltr", True),
        ("pt-BR", "pt", "pt", "por_Latn", "ltr", True),
        ("ger", "de", "de", "deu_Latn", "ltr", True),
        ("iw", "he", "he", "heb_Hebr", "rtl", True),
        ("arb", "ar", "ar", "arb_Arab", "rtl", True),
        ("cmn", "zh", "zh", "zho_Hans", "ltr", False),
        ("zh-TW", "zh_Hant", "zh-Hant", "zho_Hant", "ltr", False),
        ("Thai", "th", "th", "tha_Thai", "ltr", False),
        ("kor_Hang", "ko", "ko", "kor_Hang", "ltr", True),
        ("Toki Pona", "tok", "tok", "tok_Latn", "ltr", True),
        ("suz", "suz", "suz", "suz_Deva", "ltr", True),
        ("tl", "tl", "tl", "tgl_Latn", "ltr", True),
        ("tcy", "tcy", "tcy", "tcy_Knda", "ltr", True),
    ],
)
def test_any_code_or_tag_is_a_language(label, code, tag, flores_code, direction, spaced):
    found = get_language(required_language(label))
    facts = found.code, found.tag, found.flores_code, found.direction, found.spaced
    assert facts == (code, tag, flores_code, direction, spaced)


@pytest.mark.parametrize("label", ["xx", "Elvish", "und", "", "hi-Qqqq", "../en", "x-private"])
def test_what_is_no_language_is_refused(label):
    with pytest.raises(UserError, match="unknown language"):
        required_language(label)


@given(st.from_regex(r"[a-z]{2,3}([-_](Latn|Deva|Arab|IN|TW))?", fullmatch=True) | st.text(max_size=12))
def test_a_code_names_itself_and_can_be_a_column(label):
    try:
        code = required_language(label)
    except UserError:
        return
    assert required_language(code) == get_language(code).code == code
    assert code not in COLUMN_NAMES and "-" not in code


@pytest.mark.parametrize(
    ("label", "code"),
    [
        ("HI-in", "hi"), ("हिंदी", "hi"), ("English (UK)", "en"), ("en-orig", "en"), ("mni", "mni_Mtei"),
        ("Manipuri", "mni_Mtei"), ("id", "ind"), ("Chinese (Simplified)", "zh"), ("zh-Hans-CN", "zh"),
        ("zh-TW", None), ("hi-Latn", None), ("mni_Beng", None), ("tel", None), ("doi", None), ("no", None),
    ],
)  # fmt: skip
def test_a_label_names_only_a_language_of_the_run(label, code):
    assert language_code(label, ("en", "hi", "mni_Mtei", "ind", "zh")) == code


def test_a_label_chooses_between_a_languages_scripts():
    both = ("mni_Mtei", "mni")
    assert [language_code(label, both) for label in ("mni", "mni-Mtei", "ꯃꯤꯇꯩꯂꯣꯟ")] == ["mni", "mni_Mtei", "mni_Mtei"]


def test_a_column_of_ids_is_not_indonesian():
    assert [column_language(header, ("ind",)) for header in ("ID", "Indonesian", "id-ID")] == [None, "ind", "ind"]


def test_three_letters_alone_name_only_a_major_language():
    labels = ("fr", "fra", "French", "bho_Deva", "lec", "lab-001", "new", "final")
    assert list(map(any_language, labels)) == ["fr", "fr", "fr", "bho", None, None, None, None]


def language_files(path):
    return load_settings(Settings, None, [], {"language_files": str(path)}).language_files


def test_a_users_file_changes_only_what_it_gives_and_only_while_in_use(tmp_path):
    (tmp_path / "hi.toml").write_text('[sentences]\nleading = "आचा"', encoding="utf-8-sig")
    built_in = get_language("hi")
    use_languages(language_files(tmp_path / "hi.toml"))
    assert get_language("hi").sentences.leading == {"आचा"}
    assert get_language("hi").sentences.openers == built_in.sentences.openers
    use_languages(())
    assert get_language("hi") is built_in


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("tcy.toml", 'nmae = "Tulu"', "nmae: unknown key"),
        ("tcy.toml", 'script = "Kannada"', "not an ISO 15924 code"),
        ("tcy.toml", 'look_alikes = "Elvish"', "look_alikes"),
        ("tcy.toml", '[numbers.scales]\nmany = "x"', "numbers.scales.many"),
        ("tcy.toml", "name = ", "cannot read the language file"),
        ("my language.toml", "", "ISO 639 code"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match=message) as raised:
        language_files(tmp_path / name)
    assert name in str(raised.value)
