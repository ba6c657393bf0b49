import pytest
import torch

from training.loop.muon import WEIGHT_DECAY, Muon


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_muon_takes_the_librarys_steps(dtype):
    torch.manual_seed(0)
    start = [torch.randn(shape) for shape in ((16, 16), (48, 16), (16, 48), (16, 16), (48, 16))]
    ours, theirs = ([matrix.clone() for matrix in start] for _ in range(2))
    library = torch.optim.Muon(theirs, 0.1, WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw")
    optimisers = Muon(ours, torch.tensor(0.1), dtype), library
    for _ in range(3):
        for mine, other in zip(ours, theirs, strict=True):
            mine.grad = other.grad = torch.randn_like(mine)
        for optimiser in optimisers:
            optimiser.step()
    # The library works in bfloat16.
    for mine, other, first in zip(ours, theirs, start, strict=True):
        assert (mine - other).norm() < 0.03 * (other - first).norm()
