"""Run a converted encoder on CTranslate2: the same int8 weights on a CPU and on a GPU."""

from collections import defaultdict
from collections.abc import Iterator
from math import ceil
from pathlib import Path

import numpy as np

from transforms.encoder.convert import HEAD_FILE, TOKENIZER_FILE
from transforms.encoder.vectors import Encoded, Vectors
from transforms.translate.runtime import load_cublas

BATCH_TOKENS = {"cpu": 1024, "cuda": 8192}
# Padding changes how attention is rounded. So a text is padded by its own length alone, whatever shares its batch.
WIDTH_STEP = 16


class Int8Network:
    def __init__(self, folder: Path, threads: int) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        self._device = "cuda" if ctranslate2.get_cuda_device_count() else "cpu"
        if self._device == "cuda":
            load_cublas()
        # A GPU without int8 gets the same weights as floats.
        has_int8 = "int8_float32" in ctranslate2.get_supported_compute_types(self._device)
        compute_type = "int8_float32" if has_int8 else "float32"
        self._model = ctranslate2.Encoder(str(folder), self._device, compute_type=compute_type, intra_threads=threads)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._most_tokens = (self._tokenizer.truncation or {})["max_length"]
        self._head = dict(np.load(folder / HEAD_FILE))

    def __call__(self, texts: list[str]) -> Iterator[tuple[int, Encoded]]:
        """Each text's place in the list with its vectors, in any order."""
        encodings = [self._tokenizer.encode(text) for text in texts]
        tokens = [encoding.ids for encoding in encodings]
        by_width = defaultdict(list)
        for place, ids in enumerate(tokens):
            by_width[min(ceil(len(ids) / WIDTH_STEP) * WIDTH_STEP, self._most_tokens)].append(place)
        for width, places in by_width.items():
            for batch in np.array_split(places, ceil(len(places) * width / BATCH_TOKENS[self._device])):
                for place, states in zip(batch, self._states([tokens[place] for place in batch], width), strict=True):
                    yield place, Encoded.of(self._pooled(states), states, encodings[place].offsets)

    def _states(self, batch: list[list[int]], width: int) -> Iterator[Vectors]:
        from ctranslate2 import Device, StorageView

        padded = np.array([ids + [0] * (width - len(ids)) for ids in batch], np.int32)
        lengths = np.array([len(ids) for ids in batch], np.int32)
        inputs = (StorageView.from_array(array).to_device(getattr(Device, self._device)) for array in (padded, lengths))
        states = self._model.forward_batch(*inputs).last_hidden_state.to_device(Device.cpu)
        return (tokens[:length] for length, tokens in zip(lengths, np.array(states), strict=True))

    def _pooled(self, states: Vectors) -> Vectors:
        # One text at a time, since a matrix product rounds a row differently according to its place.
        vector: Vectors = states.mean(axis=0) if self._head["mean"] else states[0]
        return np.tanh(self._head["weight"] @ vector + self._head["bias"]) if "weight" in self._head else vector
