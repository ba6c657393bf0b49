import unicodedata

import polars as pl
import pytest
from indicnlp.transliterate.unicode_transliterate import UnicodeIndicTransliterator

from transforms.translate.model_text import from_model_script, to_model_script
from transforms.translate.term_tags import remove_tags, tag_shared_terms, tag_terms


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("bn", "হঠাৎ র\u200d্যাম ৩টি বড় গাঢ় কৌণিক মান x² নেয়।"),
        ("as", "ৰাতিপুৱা আহিবা।"),
        ("ta", "இது ஒரு எண்."),
        ("hi", "यह वही ज़रूरी कॉलम है।"),
        ("en", "Let x be 2."),
    ],
)
def test_one_script_is_indicnlps_and_is_undone(language, text):
    text = unicodedata.normalize("NFC", text)
    shared = to_model_script(pl.Series([text]), language, one_script=True)
    assert shared[0] == UnicodeIndicTransliterator.transliterate(text, language, "hi")
    assert from_model_script(shared, language, one_script=True)[0] == text
    assert to_model_script(pl.Series([text]), language, one_script=False)[0] == text


@pytest.mark.parametrize("language", ["bn", "ta"])
def test_output_has_no_unassigned_letter_and_no_line_break(language):
    everything = "".join(map(chr, range(0x900, 0x980))) + "\n\x00a"
    (text,) = from_model_script(pl.Series([everything]), language, one_script=True)
    assert not {"Cn", "Cc"} & set(map(unicodedata.category, text))


def test_hindi_letters_that_bengali_lacks_become_the_nearest():
    assert from_model_script(pl.Series(["वेक्टर कॉलम"]), "bn", one_script=True)[0] == "বেক্টর কালম"


def test_only_terms_that_the_target_copies_are_tagged_in_training():
    pairs = pl.DataFrame({"source": ["x_1 और np.array लें"], "target": ["অ্যারে এবং x_1 নিন"]})
    assert tag_shared_terms(pairs).row(0) == ("<REW>x_1</REW> और np.array लें", "অ্যারে এবং <REW>x_1</REW> নিন")
    tagged = tag_terms(pairs["source"][0])
    assert tagged == "<REW>x_1</REW> और <REW>np.array</REW> लें"
    assert remove_tags(pl.Series([tagged]))[0] == pairs["source"][0]
