"""What only a GPU can show. Where there is one, the other tests of training and translating run on it too."""

import gc
from dataclasses import replace

import pytest
import torch

from training.loop import checkpoints
from training.loop.replay import Replayed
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


def test_a_resumed_run_reaches_the_same_weights(small_job, tmp_path, monkeypatch):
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


def test_each_replay_draws_new_dropout():
    dropout, ones = Replayed(torch.nn.functional.dropout), torch.ones(100, device="cuda")
    assert len({tuple(dropout(ones).tolist()) for _ in range(4)}) == 4


def test_an_earlier_models_graphs_are_not_freed_while_recording():
    def double(values):
        if torch.cuda.is_current_stream_capturing():
            earlier.clear()
            # Enough new objects to start a collection of every generation.
            [[] for _ in range(2_000_000)]
        return values * 2

    later, earlier, ones = Replayed(double), [Replayed(torch.sin)], torch.ones(4, device="cuda")
    earlier[0].cycle = earlier[0]
    for function in (earlier[0], earlier[0], later):
        function(ones)
    assert later(ones * 3).tolist() == [6] * 4
    assert gc.isenabled()
