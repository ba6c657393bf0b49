import io
from itertools import permutations

import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from schemas.errors import UserError
from transforms.text.tokenise import subword_ids, train_subwords

SENTENCES = [" ".join(words) for words in permutations(["heat", "flows", "heating", "ऊष्मा", "बहती", "তাপ।"], 4)]
TEXTS = st.lists(st.text(st.sampled_from("heat  क्\u200d\u2581\xa0ﬁ²\n") | st.characters(codec="utf-8")), min_size=1)


def users_model(**options):
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(SENTENCES),
        model_writer=model,
        vocab_size=330,
        hard_vocab_limit=False,
        num_threads=1,
        minloglevel=2,
        **options,
    )
    return model.getvalue()


@pytest.fixture(scope="module")
def model():
    return train_subwords(SENTENCES, 400)


@pytest.fixture(scope="module")
def normalising_model():
    return users_model(byte_fallback=True)


def test_training_is_silent_and_ignores_order(model, capfd):
    assert train_subwords(SENTENCES[::-1], 400) == model
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("sentences", [[], [""], ["क"], ["word " * 5000]], ids=["none", "blank", "letter", "long"])
def test_any_corpus_gets_a_model(sentences):
    model = train_subwords(sentences, 32_000)
    (ids,) = subword_ids(pl.Series(["তাপ flows"]), model).to_pylist()
    assert SentencePieceProcessor(model_proto=model).decode(ids) == "তাপ flows"


@given(TEXTS)
def test_ids_decode_to_the_text(model, texts):
    ids = subword_ids(pl.Series(texts), model)
    assert ids.type == pa.list_(pa.int32())
    assert [SentencePieceProcessor(model_proto=model).decode(row) for row in ids.to_pylist()] == texts


@given(TEXTS)
def test_ids_decode_to_stored_text_under_a_model_that_normalises(normalising_model, texts):
    texts = [" ".join(text.split()) for text in texts]
    processor = SentencePieceProcessor(model_proto=normalising_model)
    assert [processor.decode(row) for row in subword_ids(pl.Series(texts), normalising_model).to_pylist()] == texts


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"model_type": "bpe", "byte_fallback": True},
        {"split_by_whitespace": False},
        {"add_dummy_prefix": False, "byte_fallback": True},
        {"treat_whitespace_as_suffix": True},
    ],
)
def test_ids_are_the_models_own(options):
    model = users_model(**options)
    texts = [*SENTENCES[::20], "an unseen ঝ word", ""]
    expected = SentencePieceProcessor(model_proto=model).encode(texts)
    assert subword_ids(pl.Series([*texts, None]), model).to_pylist() == [*expected, None]


@pytest.mark.parametrize("model", [b"", b"heat\t-1.5\n"])
def test_a_bad_model_is_refused(model):
    with pytest.raises(UserError, match="not a SentencePiece"):
        subword_ids(pl.Series(["heat"]), model)


def test_too_small_a_vocabulary_is_refused():
    with pytest.raises(UserError, match="vocabulary of 100"):
        train_subwords(SENTENCES, 100)
