"""CTranslate2's models in this process: where they run, in which precision, and how many stay loaded."""

import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from schemas.errors import UserError

# A larger `model.bin` stays in int8 on any CPU: in float32, a copy for each worker would not fit in memory.
MOST_BYTES_FOR_FLOAT32 = 512 << 20
# The variables that hold oneDNN and MKL to older instructions, and their values that rule out VNNI.
INSTRUCTION_LIMITS = ("ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA", "MKL_ENABLE_INSTRUCTIONS")
BEFORE_VNNI = ("SSE41", "SSE4_2", "AVX", "AVX2", "AVX512", "AVX512_CORE")


@dataclass(frozen=True)
class Loading:
    """How to load a model."""

    folder: Path
    # The fingerprint of the translator that it belongs to.
    owner: str
    compute_type: str
    gpus: int
    threads: int


# The models of one translator, whatever the number of threads. IndicTrans2 has one for each side of English.
_loaded: dict[Loading, Any] = {}
_lock = threading.Lock()


@contextmanager
def loaded_model(loading: Loading, seed: int | None, shares_gpu: bool) -> Iterator[Any]:
    """A machine's processes take turns on its GPUs, whose memory would not hold a copy for each."""
    gpu_lock = FileLock(Path(platformdirs.user_cache_dir("edu-corpus"), "gpu.lock")) if loading.gpus else nullcontext()
    with _lock, gpu_lock:
        # CTranslate2 reads its seed once for each model's thread, so only a fresh model samples reproducibly.
        if loading not in _loaded or seed is not None:
            for other in list(_loaded):
                if other.owner != loading.owner or other.folder == loading.folder:
                    del _loaded[other]
            _loaded[loading] = _load(loading, seed)
        model = _loaded[loading]
        model.load_model()
        try:
            yield model
        finally:
            if loading.gpus and shares_gpu:
                model.unload_model(to_cpu=True)


def _load(loading: Loading, seed: int | None) -> Any:
    import ctranslate2

    if seed is not None:
        ctranslate2.set_random_seed(seed)
    try:
        return ctranslate2.Translator(
            str(loading.folder),
            device="cuda" if loading.gpus else "cpu",
            device_index=list(range(loading.gpus or 1)),
            compute_type=loading.compute_type,
            inter_threads=loading.threads,
            intra_threads=1,
        )
    except (RuntimeError, ValueError, MemoryError) as error:
        raise UserError(f"cannot load the model in {loading.folder}: {error}") from None


def weight_bytes(folder: Path) -> int:
    try:
        return (folder / "model.bin").stat().st_size
    except OSError as error:
        raise UserError(f"cannot load the model in {folder}: {error}") from None


def cpu_compute_type(folder: Path) -> str:
    return "float32" if int8_overflows() and weight_bytes(folder) <= MOST_BYTES_FOR_FLOAT32 else "int8"


def int8_overflows() -> bool:
    """Without VNNI an x86 CPU adds pairs of int8 products in 16 bits, and clips the sums that do not fit."""
    from llvmlite.binding import get_host_cpu_features

    features = get_host_cpu_features()
    limited = any(os.environ.get(name, "").upper() in BEFORE_VNNI for name in INSTRUCTION_LIMITS)
    return "sse2" in features and (limited or not (features.get("avx512vnni") or features.get("avxvnni")))


def gpu_compute_type(wanted: str) -> str:
    import ctranslate2

    load_cublas()
    return wanted if wanted in ctranslate2.get_supported_compute_types("cuda") else "float32"


@cache
def load_cublas() -> None:
    """CTranslate2 asks for cuBLAS 12 by name, which finds the copy from pip only once it is loaded. PyTorch's is 13."""
    for folder in sys.path:
        for library in Path(folder).glob("nvidia/cublas/lib/libcublas.so.12"):
            ctypes.CDLL(str(library))
