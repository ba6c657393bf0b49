"""Words, keys, sounds and identification beyond English, Hindi and Bengali. The sentences are model-made."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.languages import get_language
from transforms.text.identify import identify, identify_each, likely_language
from transforms.text.segment import distinct_words, join_text
from transforms.text.sentences.pauses import with_pause_cuts
from transforms.text.tokenise import word_tokens
from transforms.text.words import duplicate_keys, find_words

WATER = {
    "en": "Water boils when we heat it, and then it becomes steam.",
    "hi": "जब हम पानी को गरम करते हैं तो वह उबलता है और भाप बन जाता है।",
    "mr": "आपण पाणी गरम केले की ते उकळते आणि त्याची वाफ होते असे आहे.",
    "mai": "जखन हम पानि कें गरम करैत छी तँ ओ खौलैत अछि आ भाफ बनि जाइत अछि।",
    "te": "మనం నీటిని వేడి చేసినప్పుడు అది మరిగి ఆవిరిగా మారుతుంది.",
    "ur": "جب ہم پانی کو گرم کرتے ہیں تو وہ ابلتا ہے اور بھاپ بن جاتا ہے۔",
    "ar": "يغلي الماء عندما نقوم بتسخينه، ثم يتحول إلى بخار في الهواء.",
    "de": "Wasser kocht, wenn wir es erhitzen, und wird dann zu Dampf.",
    "ru": "Вода кипит, когда мы её нагреваем, и затем становится паром.",
    "el": "Το νερό βράζει όταν το θερμαίνουμε και μετά γίνεται ατμός.",
    "zh": "我们加热水的时候，水会沸腾，然后变成蒸汽。",
    "ja": "水は加熱すると沸騰し、そのあと水蒸気になります。",
    "ko": "물을 가열하면 끓고 나서 수증기가 됩니다.",
    "th": "น้ำจะเดือดเมื่อเราให้ความร้อน แล้วกลายเป็นไอน้ำ",
}


def words_of(*texts):
    return find_words(pl.Series(texts, dtype=pl.String))


@pytest.mark.parametrize("code", WATER)
def test_a_translation_has_about_as_many_words_and_letters(code):
    english, other = words_of(WATER["en"]), words_of(WATER[code])
    assert 0.5 < other.counts[0] / english.counts[0] < 1.6
    assert 0.7 < other.letters[0] / english.letters[0] < 1.4
    assert other.in_script(get_language(code).script).mean() > 0.6
    assert not other.faults[0]


@pytest.mark.parametrize("code", sorted(WATER.keys() - {"ko"}))
def test_distinct_words_are_those_of_the_scan(code):
    spelt = find_words(distinct_words(pl.Series([WATER[code]])))
    assert set(spelt.stems) == set(words_of(WATER[code]).stems)


@pytest.mark.parametrize(
    ("english", "other"),
    [
        ("London", "لندن"), ("Pakistan", "Пакистан"), ("Manipur", "ꯃꯅꯤꯄꯨꯔ"), ("Bengal", "ᱵᱮᱝᱜᱟᱞ"), ("Canada", "カナダ"),
        ("Canada", "캐나다"), ("Canada", "Καναδά"), ("Colombo", "කොලොම්බෝ"), ("Punjab", "ਪੰਜਾਬ"),
    ],
)  # fmt: skip
def test_a_name_sounds_the_same_in_another_script(english, other):
    ours, theirs, unrelated = words_of(english, other, "Brazil").sounds
    assert ours == theirs != unrelated


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("水会沸腾，然后变成蒸汽。", "水会沸腾, 然后变成蒸汽", True),
        ("温度は１００度", "温度は100度", True),
        ("水会沸腾", "水不会沸腾", False),
        ("یہ ایک کتاب ہے۔", "يہ ايك كتاب ہے", True),
        ("ꯃꯁꯤ ꯑꯃꯅꯤ꯫", "ꯃꯁꯤ ꯑꯃꯅꯤ", True),
        ("ꯃꯁꯤ", "ꯃꯁꯨ", False),
        ("ᱱᱚᱶᱟ ᱑᱒᱾", "ᱱᱚᱶᱟ 12", True),
    ],
)
def test_keys_ignore_punctuation_and_the_keyboard(first, second, same):
    ours, theirs = duplicate_keys(pl.Series([first, second]))
    assert (ours == theirs) == same


def test_keys_and_hashes_of_the_first_release_hold():
    """Splits and stored lexicons depend on them."""
    found = words_of("We deﬁne 𝑥 as 3.14 😀, don't we?", "यह ज़रूरी है, १२ बार।", "এটি ৫টি বই।")
    assert found.keys.tolist() == [13538978033450601814, 6929989138763895991, 10334659352199023216]
    assert found.per_cell(found.hashes, dtype="uint32").tolist() == [2188829917, 3284538258, 2281267120]


@given(
    st.lists(st.none() | st.text(st.characters(max_codepoint=0x3200) | st.sampled_from("水沸腾한글𑑋😀"), max_size=8))
)
def test_a_cell_is_read_the_same_whatever_its_neighbours(texts):
    together = words_of(*texts)
    for cell, text in enumerate(texts):
        alone = words_of(text)
        assert (alone.keys[0], alone.letters[0]) == (together.keys[cell], together.letters[cell])
        assert alone.hashes.tolist() == together.hashes[together.offsets[cell] : together.offsets[cell + 1]].tolist()


@pytest.mark.parametrize(
    ("language", "pieces", "joined"),
    [
        ("zh", ["水会沸腾。", "“对。”", "好"], "水会沸腾。“对。”好"),
        ("ja", ["これは Visual", "Studio", "です。"], "これは Visual Studioです。"),
        ("th", ["น้ำเดือด", "แล้ว"], "น้ำเดือด แล้ว"),
        ("en", ["One.", "Two."], "One. Two."),
    ],
)
def test_joining_puts_spaces_only_where_the_language_has_them(language, pieces, joined):
    assert join_text(pieces, language) == joined


def test_chinese_without_stops_is_cut_between_its_cues():
    text = "\n".join(["我们加热水的时候水会沸腾"] * 30)
    cuts = with_pause_cuts(text, [0], {}, "zh")
    assert len(cuts) >= 5
    assert all(text[cut - 1] == "\n" for cut in cuts[1:])


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("zh", "我们加热水。", "我们 加热 水 。"),
        ("ur", "یہ 3.5 ہے۔", "یہ 3.5 ہے ۔"),
        ("mni_Mtei", "ꯃꯁꯤ ꯑꯃꯅꯤ꯫", "ꯃꯁꯤ ꯑꯃꯅꯤ ꯫"),
    ],
)
def test_word_tokens(language, text, tokens):
    assert word_tokens(pl.Series([text]), language).to_pylist() == [tokens.split()]


def test_each_text_is_identified_among_them_all():
    assert identify_each(pl.Series(WATER.values()), list(WATER)).to_list() == list(WATER)
    assert list(map(likely_language, WATER.values())) == list(WATER)


@pytest.mark.parametrize("text", [WATER["de"], WATER["mr"], WATER["mai"], WATER["te"], "1 + 2 = x", ""])
def test_a_text_may_be_in_none_of_the_candidates(text):
    assert identify(text, ("en", "hi")) is None


def test_english_terms_and_control_characters_do_not_mislead():
    assert identify("यह gradient descent algorithm का\x01 learning rate है", ("en", "hi")) == "hi"
