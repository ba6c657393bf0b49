"""Word tokens (IndicNLP or Moses) and SentencePiece ids."""

from transforms.tokenise.subwords import subword_ids, train_subwords
from transforms.tokenise.words import word_tokens

__all__ = ["subword_ids", "train_subwords", "word_tokens"]
