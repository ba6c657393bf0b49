"""Where a run computes: one CPU or GPU, or one for each process that `torchrun` started."""

import atexit
import os
import sys
from collections.abc import Callable
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import torch
from numpy.typing import NDArray
from torch import Tensor, distributed

from schemas.errors import UserError
from schemas.training import TrainSettings

T = TypeVar("T")

# The others wait while the first process learns a vocabulary or scores a model.
PATIENCE = timedelta(hours=12)


class Devices:
    def __init__(self, settings: TrainSettings) -> None:
        self.rank, self.count = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
        self.device = _device(settings)
        reduced = settings.precision == "bfloat16" or (settings.precision == "auto" and _has_bfloat16(self.device))
        self.dtype = torch.bfloat16 if reduced else torch.float32
        self.graphs = settings.cuda_graphs and self.device.type == "cuda"
        if settings.threads:
            torch.set_num_threads(settings.threads)
        if self.count > 1 and not distributed.is_initialized():
            self._join()

    def on_first(self, work: Callable[[], T]) -> T:
        """Do something once, such as writing files, and give every process its result."""
        result: list[Any] = [work() if self.rank == 0 else None]
        if self.count > 1:
            distributed.broadcast_object_list(result)
        shared: T = result[0]
        return shared

    def add_up(self, tensor: Tensor) -> Tensor:
        if self.count > 1:
            distributed.all_reduce(tensor)
        return tensor

    def send(self, array: NDArray[Any]) -> Tensor:
        """Copy to the device without waiting for it."""
        tensor = torch.from_numpy(array)
        return tensor.pin_memory().to(self.device, non_blocking=True) if self.device.type == "cuda" else tensor

    def seed(self, seed: int, step: int) -> None:
        """Make dropout depend on the step alone, so that a resumed run draws the same masks."""
        generator = torch.default_generator
        if self.device.type == "cuda":
            generator = torch.cuda.default_generators[self.device.index]
        generator.manual_seed(hash((seed, step, self.rank)))

    def _join(self) -> None:
        meeting = "env://"
        # torchrun gives each process a folder, within a private one for each attempt.
        error_file = os.environ.get("TORCHELASTIC_ERROR_FILE")
        if error_file and int(os.environ.get("LOCAL_WORLD_SIZE", 0)) == self.count:
            # On one machine, meet through a file and talk over loopback: PyTorch's defaults listen on the network.
            meeting = (Path(error_file).resolve().parents[1] / "meeting").as_uri()
            for variable in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
                os.environ.setdefault(variable, "lo0" if sys.platform == "darwin" else "lo")
        # Imported later, this would keep the group as a default argument, and its threads could abort the exit.
        import_module("torch.distributed.nn")
        backend = "nccl" if self.device.type == "cuda" else "gloo"
        distributed.init_process_group(backend, meeting, PATIENCE, self.count, self.rank)
        atexit.register(distributed.destroy_process_group)


def _device(settings: TrainSettings) -> torch.device:
    if settings.device == "cpu" or (settings.device == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    index = int(os.environ.get("LOCAL_RANK", 0))
    if index >= torch.cuda.device_count():
        raise UserError(f"{index + 1} GPU(s) needed, but PyTorch finds {torch.cuda.device_count()}")
    torch.cuda.set_device(index)
    torch.cuda.init()
    return torch.device("cuda", index)


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
