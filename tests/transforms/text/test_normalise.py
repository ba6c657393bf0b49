import unicodedata

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from transforms.text.normalise import _clean, normalise

TRICKY = " \t\u00a0\u200b\u200c\u200d\u00ad\u2028<>&;{}\\ibe1\u0301"
TRICKY += "@-âÃ€©अআঅाे"
TRICKY += "नर\u093c\u094d\u095c\u09c7\u09be\u09d7\u09af\u09bc\u09cd\u09df"
texts = st.text(st.sampled_from(TRICKY) | st.characters(codec="utf-8"), max_size=12)


def normal(text):
    return normalise(pl.Series([text], dtype=pl.String))[0]


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (" two\u00a0 words\r\n", "two words"),
        ("fas\u00adter\u200b \u200eसही", "faster सही"),
        ("<i>very</i> <font color='#fff'>bright</font>{\\an8}", "very bright"),
        ("one<br/>two", "one two"),
        ("R&amp;D &amp;gt; 5 &#39;ok&#39;", "R&D > 5 'ok'"),
        ("the &lt;b&gt; tag", "the <b> tag"),
        ("\x1b[32mgreen\x1b[0m", "green"),
        ("प\u095cना", "पड\u093cना"),
        ("ক\u09c7\u09beন", "ক\u09cbন"),
        ("The teacherâ€™s 40 Â°C, SchrÃ¶dinger", "The teacher’s 40 °C, Schrödinger"),
        ("the teacher‚Äôs notes", "the teacher’s notes"),
        ("ऊष्मा".encode().decode("latin-1"), "ऊष्मा"),
        ("â€œquotedâ€ word", "“quoted\ufffd word"),
        ("well @-@ known 1 @,@ 000 ther@@ mo@@ met@@ er -LRB- x -RRB-", "well-known 1,000 thermometer ( x )"),
        ("teacher & apos ; s & amp ; quot ; a & # 124 ; b &#91;", "teacher's \" a | b ["),
        ("{\\fs20\\c&HFF&}big{\\r}", "big"),
        ("\u0905\u093eज \u0905\u093e\u0948र \u0985\u09beজ", "आज और আজ"),
        ("\ufe8d\ufead\ufea9\ufeed ﷺ", "اردو ﷺ"),
        ("oÅ wietlenia elektronÃ³w", "\ufffd wietlenia elektronów"),
        (None, None),
    ],
)
def test_cleans(raw, expected):
    assert normal(raw) == expected


@pytest.mark.parametrize(
    "text",
    ["a < b and b > c", "i<n and j>m", "List<int> x", "[x; y]", "{1, 2}", "Q&A; &notes;", "র\u200d্যাঙ্ক", "x² ≠ १२"],
)
def test_leaves_maths_and_spelling(text):
    assert normal(text) == text


@pytest.mark.parametrize(
    "text", ["SÃO PAULO", "अॅन", "അവന്\u200d", "à « Noël »", "«café»", "2√π", "a & b ; c", "x @ y @@ z", "{\\alpha}"]
)
def test_leaves_what_only_looks_garbled(text):
    assert normal(text) == text


@settings(max_examples=300)
@given(st.lists(texts, min_size=1, max_size=8))
@example(["\u0928\u093c", "क\u094d\u093c", "ক\u09cd\u093c"])
def test_skipping_clean_text_changes_nothing(batch):
    assert normalise(pl.Series(batch)).to_list() == _clean(pl.Series(batch)).to_list()


@pytest.mark.parametrize("block", [0x400, 0x600, 0x680, *range(0x900, 0xE00, 0x80)], ids=hex)
def test_no_pair_of_letters_is_wrongly_taken_for_clean(block):
    letters = [*map(chr, range(block, block + 0x80)), "\u200d"]
    pairs = pl.Series([first + second for first in letters for second in letters])
    assert normalise(pairs).equals(_clean(pairs))


@given(texts)
def test_result_is_one_line_of_nfc(text):
    result = normal(text)
    assert unicodedata.is_normalized("NFC", result)
    assert result == " ".join(result.split())
