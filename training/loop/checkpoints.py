"""Checkpoints. They are safetensors files, so loading one runs no code."""

from collections.abc import Collection, Sequence
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from schemas.errors import UserError
from schemas.training import TrainingProgress

# The last weights and the optimiser's state: what a resumed run, or a child, goes on from.
CHECKPOINT_FILE = "checkpoint.safetensors"


def save(path: Path, tensors: dict[str, Tensor], progress: TrainingProgress) -> None:
    partial = path.with_suffix(".partial")
    copies = {name: tensor.to("cpu", copy=True) for name, tensor in tensors.items()}
    save_file(copies, partial, {"progress": progress.model_dump_json()})
    partial.replace(path)


def load(path: Path) -> tuple[dict[str, Tensor], TrainingProgress]:
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
            return tensors, TrainingProgress.model_validate_json((file.metadata() or {}).get("progress", ""))
    except (SafetensorError, ValueError):
        raise UserError(f"{path} is damaged, or is not a checkpoint of `edu-corpus train`") from None


class Snapshots:
    """The weights at the checkpoints that may yet be averaged."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, weights: dict[str, Tensor], progress: TrainingProgress) -> None:
        save(self._path(progress.steps), weights, progress)

    def __contains__(self, step: int) -> bool:
        return self._path(step).exists()

    def keep_only(self, steps: Collection[int]) -> None:
        for path in set(self._folder.glob("step-*.safetensors")) - set(map(self._path, steps)):
            path.unlink()

    def mean(self, steps: Sequence[int]) -> dict[str, Tensor]:
        total = load(self._path(steps[0]))[0]
        for step in steps[1:]:
            total = {name: total[name] + weight for name, weight in load(self._path(step))[0].items()}
        return {name: weight / len(steps) for name, weight in total.items()}

    def _path(self, step: int) -> Path:
        return self._folder / f"step-{step}.safetensors"
