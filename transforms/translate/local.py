"""What all models on CTranslate2 share: the device, batches sorted by length, and never cutting a sentence."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import xxhash

from schemas.errors import UserError, needs_extra
from schemas.translation import TranslateSettings
from transforms.arrays.cores import available_cores
from transforms.translate.halves import halves, rejoin
from transforms.translate.interface import Answers, LanguagePair, Translator
from transforms.translate.runtime import (
    Loading,
    cpu_compute_type,
    gpu_compute_type,
    load_cublas,
    loaded_model,
    weight_bytes,
)

END = "</s>"
BATCH_TOKENS = {"cpu": 1024, "cuda": 8192}
# A small model leaves a GPU idle on such a batch, and memory for larger ones: these nearly double its speed.
SMALL_MODEL_BYTES, SMALL_MODEL_FACTOR = 350 << 20, 4
# A GPU needs many sentences at once to fill its batches with ones of like length.
GPU_CALL_FACTOR = 16
# Hindi and Bengali can take three pieces for an English one. Output that runs past this is a loop.
OUTPUT_RATIO = 4
OUTPUT_SLACK = 32

_BYTE = re.compile(r"<0x[0-9A-F]{2}>")


class LocalTranslator(Translator):
    """A subclass finds the model, and turns text into pieces and back."""

    can_sample = True
    fails_alike = True
    # Models trained on sentences drop clauses well before their position tables end. Longer text goes in halves.
    max_source_pieces = 200
    # The decoder's position table must be longer than this.
    max_output_pieces = 500
    # A GPU that lacks it uses float32.
    gpu_type = "float16"
    # Whether the weights leave the GPU after each call, for another process's turn.
    shares_gpu = True

    def __init__(self, name: str, settings: TranslateSettings) -> None:
        self.name = name
        self.settings = settings
        if self.gpus:
            self.call_sentences *= GPU_CALL_FACTOR
            self.call_characters *= GPU_CALL_FACTOR

    @abstractmethod
    def identity(self) -> str:
        """Tells its weights from any others."""

    def fingerprint(self) -> str:
        precision = "" if self.settings.precision == "auto" else f" {self.settings.precision}"
        return f"{self.identity()} beam={self.settings.beam}{precision}"

    @abstractmethod
    def model_folder(self, source: str, target: str) -> Path:
        """The folder that holds `model.bin`."""

    @abstractmethod
    def encode(self, sentences: Sequence[str], source: str, target: str) -> list[list[str]]:
        """The pieces that the encoder reads, with any tags and end token."""

    @abstractmethod
    def decode(self, hypotheses: Sequence[list[str]], source: str, target: str) -> list[str]:
        """Text from pieces, which come without the target prefix and the end token."""

    def target_prefix(self, target: str) -> list[str]:
        return []

    @cached_property
    def gpus(self) -> int:
        with needs_extra("translate"):
            import ctranslate2
        return 0 if self.settings.device == "cpu" else int(ctranslate2.get_cuda_device_count())

    @property
    def device(self) -> str:
        return "cuda" if self.gpus else "cpu"

    def folders(self, pairs: Sequence[LanguagePair]) -> list[Path]:
        """Fetch and convert all that these directions need, and return the folders."""
        return list(dict.fromkeys(self.model_folder(*pair) for pair in pairs))

    def answer(self, requests: Sequence[str], pair: LanguagePair, sample: bool) -> Answers:
        return Answers(self.translate(requests, *pair, sample))

    def translate(self, sentences: Sequence[str], source: str, target: str, sample: bool = False) -> list[str | None]:
        if not sentences:
            return []
        sources = self.encode(sentences, source, target)
        fitting = [i for i, pieces in enumerate(sources) if len(pieces) <= self.max_source_pieces]
        whole = self._search({i: sources[i] for i in fitting if sentences[i].strip()}, source, target, sample)
        texts = dict(zip(whole, self.decode(list(whole.values()), source, target), strict=True))
        # Unfinished output is a loop, unless the source is long enough to have needed more room than there is.
        safe = min(self.max_source_pieces, self.max_output_pieces // OUTPUT_RATIO)
        long = [i for i, pieces in enumerate(sources) if i not in whole and len(pieces) > safe and sentences[i][1:]]
        parts = self.translate([half for i in long for half in halves(sentences[i])], source, target, sample)
        joined = {i: rejoin(parts[2 * n : 2 * n + 2], target) for n, i in enumerate(long)}
        return [texts.get(i, "").strip() or joined.get(i) for i in range(len(sentences))]

    def _search(self, sources: dict[int, list[str]], source: str, target: str, sample: bool) -> dict[int, list[str]]:
        """Return the hypotheses that reached their end token."""
        if not sources:
            return {}
        prefix = self.target_prefix(target)
        beam, top_k = (1, self.settings.top_k) if sample else (self.settings.beam, 1)
        seed = xxhash.xxh32_intdigest(repr(sources).encode()) >> 1 if sample else None
        folder = self.model_folder(source, target)
        with self._model(folder, seed) as model:
            pending: dict[int, Any] = {}
            for batch in self._batches(sources, self.settings.batch_tokens or self._default_batch_tokens(folder)):
                results = model.translate_batch(
                    [sources[i] for i in batch],
                    target_prefix=[prefix] * len(batch) if prefix else None,
                    max_input_length=0,
                    max_decoding_length=min(
                        self.max_output_pieces, OUTPUT_RATIO * len(sources[batch[0]]) + OUTPUT_SLACK
                    ),
                    return_end_token=True,
                    disable_unk=True,
                    asynchronous=True,
                    beam_size=beam,
                    sampling_topk=top_k,
                    # With a length penalty the search stops at a beam's worth of short, poor hypotheses, even while
                    # the best is unfinished. Without one it waits for the best, and `_best` applies the penalty.
                    length_penalty=0,
                    num_hypotheses=beam,
                    return_scores=True,
                )
                pending.update(zip(batch, results, strict=True))
            found = {i: _best(result.result()) for i, result in pending.items()}
        return {i: pieces[len(prefix) : -1] for i, pieces in found.items() if pieces[-1:] == [END]}

    def _default_batch_tokens(self, folder: Path) -> int:
        small = self.gpus and weight_bytes(folder) < SMALL_MODEL_BYTES
        return BATCH_TOKENS[self.device] * (SMALL_MODEL_FACTOR if small else 1)

    def _batches(self, sources: dict[int, list[str]], tokens: int) -> Iterator[list[int]]:
        """Sentences of like length, the longest first, so that little is padding."""
        order = sorted(sources, key=lambda i: -len(sources[i]))
        start = 0
        while start < len(order):
            end = start + max(1, tokens // max(1, len(sources[order[start]])))
            yield order[start:end]
            start = end

    @contextmanager
    def _model(self, folder: Path, seed: int | None) -> Iterator[Any]:
        if self.settings.device == "cuda" and not self.gpus:
            raise UserError("translate.device is cuda, but CTranslate2 finds no GPU")
        compute_type: str = self.settings.precision
        if compute_type == "auto":
            compute_type = gpu_compute_type(self.gpu_type) if self.gpus else cpu_compute_type(folder)
        elif self.gpus:
            load_cublas()
        # Each thread takes whole batches: sharing a batch's small matrices among threads is slower than using one.
        # Which thread takes a batch is chance, so sampling has a single one.
        threads = 1 if self.gpus or seed is not None else self.settings.threads or available_cores()
        loading = Loading(folder, self.fingerprint(), compute_type, self.gpus, threads)
        try:
            with loaded_model(loading, seed, self.shares_gpu) as model:
                yield model
        except (RuntimeError, MemoryError) as error:
            raise UserError(f"{self.name} failed ({error}). If memory ran out, lower translate.batch_tokens") from None


def _best(result: Any) -> list[str]:
    scored = zip(result.scores, result.hypotheses, strict=True)
    return list(max(scored, key=lambda found: found[0] / max(1, len(found[1])))[1])


def load_tokenizer(path: Path) -> Any:
    """It cuts and pads nothing, and a tag or an end token that is spelt out in a sentence stays text."""
    with needs_extra("translate"):
        from tokenizers import Tokenizer
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer


def join_pieces(pieces: Sequence[str]) -> str:
    """SentencePiece's decoding, which needs no model: `▁` is a space and `<0xE0>` a byte."""
    data = b"".join(bytes.fromhex(piece[3:5]) if _BYTE.fullmatch(piece) else piece.encode() for piece in pieces)
    return data.decode(errors="replace").replace("▁", " ").strip()
