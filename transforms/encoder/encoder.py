"""Embed each text once, and compare texts by their cosine."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial

import numpy as np
from numpy.typing import NDArray

from transforms.encoder.convert import HEAD_FILE, convert, load_original
from transforms.encoder.files import encoder_folder, fingerprint, loading
from transforms.encoder.int8 import Int8Network
from transforms.translate.folders import kept_folder

Vectors = NDArray[np.float32]
Network = Callable[[list[str]], Vectors]

# About 150 MB of LaBSE's vectors.
REMEMBERED_TEXTS = 50_000
# Vectors are rounded to multiples of this. Their products then add up exactly, in whatever order.
STEP = 2.0**-11
# Further digits of a cosine depend on the processor.
DECIMALS = 2


class SentenceEncoder:
    """The model is loaded when the first text comes, so a run with no doubtful pair never loads it."""

    def __init__(self, name: str, cache: str | None = None, threads: int = 1) -> None:
        self.name, self._cache, self._threads = name, cache, threads
        self._vectors: OrderedDict[str, Vectors] = OrderedDict()
        self._lock = threading.Lock()

    def embed(self, texts: Iterable[str]) -> Vectors:
        """A vector of length one for each text."""
        if not (texts := list(texts)):
            return np.empty((0, 0), np.float32)
        with self._lock:
            if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
                vectors = self._network(new)
                vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
                self._vectors.update(zip(new, np.rint(vectors / STEP) * STEP, strict=True))
            found = np.stack([self._vectors[text] for text in texts])
            while len(self._vectors) > REMEMBERED_TEXTS:
                self._vectors.popitem(last=False)
        return found

    def cosines(self, ours: Iterable[str], theirs: Iterable[str]) -> NDArray[np.float64]:
        """Of each text with the one in the same place."""
        first, second = self._embed_both(ours, theirs)
        return np.round((first * second).sum(axis=1, dtype=np.float64), DECIMALS)

    def cosine_matrix(self, ours: Iterable[str], theirs: Iterable[str]) -> NDArray[np.float64]:
        """Of each of our texts, in a row, with each of theirs."""
        first, second = self._embed_both(ours, theirs)
        return np.round((first @ second.T).astype(np.float64), DECIMALS)

    def _embed_both(self, ours: Iterable[str], theirs: Iterable[str]) -> list[Vectors]:
        ours = list(ours)
        return np.split(self.embed([*ours, *theirs]), [len(ours)])

    @cached_property
    def _network(self) -> Network:
        original = encoder_folder(self.name, self._cache)
        with loading(self.name):
            identity = f"encoder {fingerprint(self.name, self._cache)}"
            folder = kept_folder(self._cache, identity, partial(convert, original))
            if (folder / HEAD_FILE).exists():
                return Int8Network(folder, self._threads)
            return partial(load_original(original).encode, show_progress_bar=False)


@cache
def load_encoder(name: str, cache: str | None = None, threads: int = 1) -> SentenceEncoder:
    """This process's encoder. `name` is `labse`, another sentence-transformers model's name, or its folder."""
    return SentenceEncoder(name, cache, threads)
