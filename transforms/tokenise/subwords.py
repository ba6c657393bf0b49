"""SentencePiece models, and ids that decode to the text."""

import io
from collections.abc import Sequence

import polars as pl
import sentencepiece

from schemas.errors import UserError


def train_subwords(sentences: Sequence[str], vocabulary_size: int) -> bytes:
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*sentences, "a"]),
        model_writer=model,
        vocab_size=vocabulary_size,
        hard_vocab_limit=False,
        byte_fallback=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()


def subword_ids(texts: pl.Series, model: bytes) -> pl.Series:
    try:
        processor = sentencepiece.SentencePieceProcessor(model_proto=model)
    except RuntimeError:
        raise UserError("not a SentencePiece model") from None
    return pl.Series(texts.name, processor.encode(texts.fill_null("").to_list(), num_threads=1), pl.List(pl.Int32))
