import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from indicnlp.normalize.indic_normalize import IndicNormalizerFactory
from indicnlp.tokenize.indic_tokenize import trivial_tokenize
from sacremoses import MosesTokenizer

from schemas.languages import BUILT_IN_LANGUAGES, get_language
from transforms.text.tokenise import memo, word_tokens

MOSES = MosesTokenizer("en")
# Spaces come often, so that every rule meets a word's edge.
SIGNS = [*"      ..,,''\"-:/(|1५\t\n\x01\xa0\u200d\u200b\ufeff’“—…`"]


def texts_of(*words):
    return st.lists(st.lists(st.sampled_from([*SIGNS, *words]), max_size=14).map("".join), min_size=20, max_size=40)


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("en", "Dr. Rao doesn't say a < b & c.", "Dr. Rao doesn 't say a < b & c ."),
        ("en", "See No. 5, etc. and stop. Then 1,000.", "See No. 5 , etc. and stop . Then 1,000 ."),
        ("hi", "मान 3.14 है, “लगभग”|", 'मान 3.14 है , " लगभग " ।'),
        ("bn", "তাপ কী? শক্তি।", "তাপ কী ? শক্তি ।"),
    ],
)
def test_examples(language, text, tokens):
    assert word_tokens(pl.Series([text, None, ""]), language).to_pylist() == [tokens.split(), None, []]


@settings(max_examples=100)
@given(texts_of("a", "s", "The", "No", "Dr", "é", "É", "DOTDOTMULTI"))
def test_english_equals_moses_on_whole_texts(texts):
    assert word_tokens(pl.Series(texts), "en").to_pylist() == [MOSES.tokenize(text, escape=False) for text in texts]


@settings(max_examples=100)
@given(
    texts_of("क", "ज़", "\u0958", "।", "ক", "ে", "া", "க", "a", "22"),
    st.sampled_from([code for code in BUILT_IN_LANGUAGES if get_language(code).indicnlp_code]),
)
def test_indian_languages_equal_indicnlp_on_whole_texts(texts, language):
    code = get_language(language).indicnlp_code
    normaliser = IndicNormalizerFactory().get_normalizer(code)
    expected = [list(filter(None, trivial_tokenize(normaliser.normalize(text), code))) for text in texts]
    assert word_tokens(pl.Series(texts), language).to_pylist() == expected


def test_no_texts():
    assert word_tokens(pl.Series(dtype=pl.String), "hi").type == pa.list_(pa.string())


def test_words_are_remembered_until_the_memo_is_full(monkeypatch):
    asked = []
    cuts = memo.cuts_between(b"ab", b"ab")
    spell = memo.WordMemo(lambda words: asked.extend(words) or [word[:-1] for word in words], cuts, pa.string())
    assert spell(pl.Series(["ab ab b", "ab a"])).to_pylist() == [list("ababb"), list("aba")]
    assert asked == ["ab ", "b\n", "a\n"]
    monkeypatch.setattr(memo, "MEMO_BYTES", 1)
    assert spell(pl.Series(["b"])).to_pylist() == [["b"]]
    assert asked[3:] == ["b\n"]


def test_a_batch_may_have_more_words_than_the_memo(monkeypatch):
    monkeypatch.setattr(memo, "MEMO_WORDS", 8)
    spell = memo.WordMemo(lambda words: [[word[:-1]] for word in words], np.ones((256, 256), bool), pa.string())
    for count in (3, 500, 2, 7, 7):
        words = list(map(str, range(count, 2 * count)))
        assert spell(pl.Series([" ".join(words)])).to_pylist() == [words]
