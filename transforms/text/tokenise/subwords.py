"""SentencePiece models, and ids that decode to the text."""

import io
from collections.abc import Sequence
from functools import lru_cache

import polars as pl
import pyarrow as pa
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from schemas.errors import UserError
from transforms.text.tokenise.memo import WordMemo, cuts_between

# SentencePiece's sign for a space.
SPACE_MARK = "\u2581"
# The trainer skips sentences over 4,192 bytes, so longer ones are cut.
TRAINING_CHARACTERS = 1000
# That a process keeps loaded, each with its memo. A build has one for each language.
MOST_MODELS = 64


def train_subwords(sentences: Sequence[str], vocabulary_size: int) -> bytes:
    """Train a unigram model, with fewer pieces if the text is too small to fill it. Sentence order is immaterial.

    Give it about 20,000 sentences, which take a second. Half as many lengthen the ids by up to 5%, and 32,000
    shorten them by up to 3%. That many yield 10,000 to 13,000 pieces: a larger vocabulary needs a larger sample.
    """
    distinct = sorted({sentence[:TRAINING_CHARACTERS] for sentence in sentences})
    model = io.BytesIO()
    try:
        SentencePieceTrainer.train(
            # The extra word lets a corpus with no usable sentence have a model too.
            sentence_iterator=iter([*distinct, "a"]),
            model_writer=model,
            vocab_size=vocabulary_size,
            hard_vocab_limit=False,
            # These three let any text be decoded exactly.
            byte_fallback=True,
            normalization_rule_name="identity",
            remove_extra_whitespaces=False,
            # The scores depend on the number of threads.
            num_threads=1,
            minloglevel=2,
        )
    except (RuntimeError, ValueError) as error:
        if "vocab" not in str(error).lower():
            raise
        raise UserError(
            f"a subword vocabulary of {vocabulary_size} cannot hold the 256 bytes and the text's letters: raise it"
        ) from None
    return model.getvalue()


def subword_ids(texts: pl.Series, model: bytes) -> pa.Array:
    """Return each text's ids as a list of int32.

    A word that the model would change is spelt in bytes, so the ids decode exactly if the model has byte pieces.
    """
    return _memo(model)(texts)


@lru_cache(maxsize=MOST_MODELS)
def _memo(model: bytes) -> WordMemo:
    processor = SentencePieceProcessor()
    try:
        processor.load_from_serialized_proto(model)
    except (RuntimeError, ValueError):
        raise UserError("the subword model is not a SentencePiece .model file, or is damaged") from None
    by_word = _works_by_word(processor)
    byte_ids = processor.piece_to_id([f"<0x{byte:02X}>" for byte in range(256)])
    space = [processor.piece_to_id(SPACE_MARK)] if by_word else []

    def encode(words: list[str]) -> list[list[int]]:
        texts = [word[:-1] for word in words]
        ids: list[list[int]] = processor.encode(texts, num_threads=1)
        if processor.is_byte(byte_ids[0]):
            for index, decoded in enumerate(processor.decode(ids, num_threads=1)):
                if decoded != texts[index]:
                    ids[index] = space + [byte_ids[byte] for byte in texts[index].encode()]
        return ids

    beside_a_cut = bytes(range(0x21, 0x100)) if by_word else b""
    return WordMemo(encode, cuts_between(beside_a_cut, beside_a_cut), pa.int32())


def _works_by_word(processor: SentencePieceProcessor) -> bool:
    """Whether each word starts with the space mark and no piece spans two words, as by default."""
    pieces = processor.id_to_piece(list(range(len(processor))))
    return (
        SPACE_MARK in pieces
        and not any(SPACE_MARK in piece.lstrip(SPACE_MARK) for piece in pieces)
        and processor.encode("a b") == processor.encode("a") + processor.encode("b")
    )
