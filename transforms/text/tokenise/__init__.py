"""Word tokens (IndicNLP or Moses) and SentencePiece ids."""

from transforms.text.tokenise.subwords import subword_ids, train_subwords
from transforms.text.tokenise.words import word_tokens

__all__ = ["subword_ids", "train_subwords", "word_tokens"]
