"""From a transcript's running text to the sentences that were spoken."""

from transforms.text.sentences.boundaries import sentence_starts, split_sentences

__all__ = ["sentence_starts", "split_sentences"]
