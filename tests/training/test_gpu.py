"""What only a GPU can show. Where there is one, the other tests of training and translating run on it too."""

from dataclasses import replace

import pytest
import torch

from training import checkpoints
from training.trainer import train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("optimiser", ["adam", "muon"])
def test_cuda_graphs_learn_as_the_cpu_does(optimiser, small_job, examples, tmp_path):
    common = {"steps": 40, "checkpoint_steps": 10, "dropout": 0, "precision": "float32", "optimiser": optimiser}
    cpu, gpu = (
        train(small_job(tmp_path / device, dev=examples(60, 200), device=device, **common)).progress.dev_losses
        for device in ("cpu", "cuda")
    )
    assert gpu == pytest.approx(cpu, rel=0.01)
    assert gpu[40] < 0.8 * gpu[10]


def test_a_replayed_step_draws_new_dropout_and_a_resumed_one_the_same(small_job, tmp_path, monkeypatch):
    job, save = small_job(tmp_path / "whole", steps=40, checkpoint_steps=20, optimiser="muon"), checkpoints.save
    train(job)

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(checkpoints, "save", save_and_stop)
        train(replace(job, output=tmp_path / "resumed"))
    train(replace(job, output=tmp_path / "resumed"))
    whole, resumed = (checkpoints.load(tmp_path / name / "checkpoint.safetensors")[0] for name in ("whole", "resumed"))
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)
