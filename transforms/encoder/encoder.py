"""Embed each text once, and compare texts by their cosine."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from transforms.encoder.convert import HEAD_FILE, convert, load_original
from transforms.encoder.files import encoder_folder, fingerprint, loading
from transforms.encoder.int8 import Int8Network
from transforms.encoder.vectors import Encoded, Tokens, Vectors
from transforms.translate.folders import kept_folder

T = TypeVar("T")
Network = Callable[[list[str]], Iterator[tuple[int, Encoded]]]

# For LaBSE, about 150 MB each.
REMEMBERED_SENTENCES, REMEMBERED_TOKENS = 50_000, 1500
# Texts go to the network in lots, since their tokens' vectors take far more room than their own.
LOT = 512
# Further digits of a cosine depend on the processor.
DECIMALS = 2


class SentenceEncoder:
    """The model is loaded when the first text comes, so a run with no doubtful pair never loads it."""

    def __init__(self, name: str, cache: str | None = None, threads: int = 1) -> None:
        self.name, self._cache, self._threads = name, cache, threads
        self._vectors: OrderedDict[str, Vectors] = OrderedDict()
        self._tokens: OrderedDict[str, Tokens] = OrderedDict()
        self._lock = threading.Lock()

    def embed(self, texts: Iterable[str]) -> Vectors:
        """A vector of length one for each text."""
        vectors = self._recalled(list(texts), self._vectors)
        return np.stack(vectors) if vectors else np.empty((0, 0), np.float32)

    def tokens(self, texts: Iterable[str]) -> list[Tokens]:
        """A vector for each token of each text, which shows what part of one text another lacks."""
        return self._recalled(list(texts), self._tokens)

    def cosines(self, ours: Iterable[str], theirs: Iterable[str]) -> NDArray[np.float64]:
        """Of each text with the one in the same place."""
        first, second = self._embed_both(ours, theirs)
        return _rounded((first * second).sum(axis=1))

    def cosine_matrix(self, ours: Iterable[str], theirs: Iterable[str]) -> NDArray[np.float64]:
        """Of each of our texts, in a row, with each of theirs."""
        first, second = self._embed_both(ours, theirs)
        return _rounded(first @ second.T)

    def _recalled(self, texts: list[str], memory: OrderedDict[str, T]) -> list[T]:
        with self._lock:
            found = {text: memory[text] for text in texts if text in memory}
            new = sorted({*texts} - found.keys(), key=lambda text: (len(text), text))
            for lot in (new[start : start + LOT] for start in range(0, len(new), LOT)):
                for place, encoded in self._network(lot):
                    self._remember(lot[place], encoded)
                    found[lot[place]] = memory[lot[place]]
        return [found[text] for text in texts]

    def _remember(self, text: str, encoded: Encoded) -> None:
        self._vectors[text], self._tokens[text] = encoded
        for memory, most in ((self._vectors, REMEMBERED_SENTENCES), (self._tokens, REMEMBERED_TOKENS)):
            memory.move_to_end(text)
            if len(memory) > most:
                memory.popitem(last=False)

    def _embed_both(self, ours: Iterable[str], theirs: Iterable[str]) -> list[Vectors]:
        ours = list(ours)
        return np.split(self.embed([*ours, *theirs]), [len(ours)])

    @cached_property
    def _network(self) -> Network:
        folder = converted_folder(self.name, self._cache)
        with loading(self.name):
            if (folder / HEAD_FILE).exists():
                return Int8Network(folder, self._threads)
            return partial(_run_original, load_original(encoder_folder(self.name, self._cache)))


def converted_folder(name: str, cache: str | None) -> Path:
    """It is empty for a model that has no int8 form."""
    original = encoder_folder(name, cache)
    with loading(name):
        return kept_folder(cache, f"encoder {fingerprint(name, cache)}", partial(convert, original))


def _rounded(cosines: Vectors) -> NDArray[np.float64]:
    return cosines.astype(np.float64).round(DECIMALS)


def _run_original(model: Any, texts: list[str]) -> Iterator[tuple[int, Encoded]]:
    """For a model that has no int8 form. Each text goes alone, so that its vectors do not depend on a batch."""
    for place, text in enumerate(texts):
        (found,) = model.encode([text], output_value=None, show_progress_bar=False)
        vector = found["sentence_embedding"].float().cpu().numpy()
        if "token_embeddings" not in found or not getattr(model.tokenizer, "is_fast", False):
            yield place, Encoded.of(vector, vector[None], [(0, len(text))])
            continue
        options = {"return_offsets_mapping": True, "truncation": True, "max_length": model.max_seq_length}
        offsets = model.tokenizer(text, **options)["offset_mapping"]
        # A prompt's tokens come first.
        yield place, Encoded.of(vector, found["token_embeddings"].float().cpu().numpy()[-len(offsets) :], offsets)


@cache
def load_encoder(name: str, cache: str | None = None, threads: int = 1) -> SentenceEncoder:
    """This process's encoder. `name` is `labse`, another sentence-transformers model's name, or its folder."""
    return SentenceEncoder(name, cache, threads)
