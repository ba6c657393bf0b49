"""Muon, as `torch.optim.Muon` with `match_rms_adamw`. That takes one matrix at a time, and this all of one shape."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
# Muon's steps have a fixed size, so without decay the matrices would grow for ever.
WEIGHT_DECAY = 0.1
# The size of a typical step of Adam, so that one learning rate suits both.
STEP_RMS = 0.2
# Keller Jordan's quintic, which takes each singular value to about 1 in these few rounds.
POLYNOMIAL, ROUNDS = (3.4445, -4.7750, 2.0315), 5


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], lr: Tensor, dtype: torch.dtype) -> None:
        """It orthogonalises in `dtype`. bfloat16 is enough, but very slow on a CPU that has to emulate it."""
        super().__init__(matrices, {"lr": lr})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        by_shape: dict[torch.Size, list[Any]] = {}
        for matrix in group["params"]:
            by_shape.setdefault(matrix.shape, []).append(matrix)
            if not self.state[matrix]:
                self.state[matrix]["momentum_buffer"] = torch.zeros_like(matrix)
        for shape, matrices in by_shape.items():
            gradients = [matrix.grad for matrix in matrices]
            momenta = [self.state[matrix]["momentum_buffer"] for matrix in matrices]
            torch._foreach_lerp_(momenta, gradients, 1 - MOMENTUM)
            directions = _orthogonalise(torch.stack(torch._foreach_lerp(gradients, momenta, MOMENTUM)).to(self._dtype))
            steps = directions.float() * (group["lr"] * STEP_RMS * max(shape) ** 0.5)
            torch._foreach_mul_(matrices, 1 - group["lr"] * WEIGHT_DECAY)
            torch._foreach_sub_(matrices, steps.unbind())


def _orthogonalise(matrices: Tensor) -> Tensor:
    """Newton-Schulz on (matrices, rows, columns)."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalise(matrices.mT).mT.contiguous()
    linear, cubic, quintic = POLYNOMIAL
    matrices = torch.nn.functional.normalize(matrices, dim=(1, 2), eps=1e-7)  # type: ignore[arg-type]
    for _ in range(ROUNDS):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), matrices, beta=linear)
    return matrices
