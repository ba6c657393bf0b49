import copy

import numpy as np
import pytest
import torch

from schemas.training import TrainSettings
from training.data.batches import PADDING, PaddedBatch
from training.loop import loss as loss_module
from training.loop.loss import Loss
from training.model.network import _dropout, new_network

SETTINGS = TrainSettings(layers=2, heads=2, width=16, feed_forward=32, dropout=0)
BATCH = PaddedBatch(
    np.array([[5, 6, 7, 2], [8, 2, PADDING, PADDING]]), np.array([[9, 2, PADDING, PADDING, PADDING], [4, 5, 9, 9, 2]])
)
TENSORS = torch.from_numpy(BATCH.source), torch.from_numpy(BATCH.target)


def test_the_fast_path_gives_the_librarys_loss_and_gradients(monkeypatch):
    monkeypatch.setattr(loss_module, "FEWEST_ROWS", 3)
    monkeypatch.setitem(loss_module.SCORES_AT_ONCE, "cpu", 1)
    ours = new_network(20, SETTINGS)
    stock = copy.deepcopy(ours)
    source, target = TENSORS
    output = stock(source.clamp(min=1), source != PADDING, labels=target)
    smoothed = torch.nn.CrossEntropyLoss(reduction="sum", label_smoothing=0.1)
    smoothed(output.logits.flatten(0, 1), target.flatten()).backward()

    loss = Loss(ours, SETTINGS)
    assert loss.backward(*TENSORS).item() == pytest.approx(output.loss.item() * 7, rel=1e-5)
    assert loss.measure(*TENSORS).item() == pytest.approx(output.loss.item() * 7, rel=1e-5)
    for found, expected in zip(ours.parameters(), stock.parameters(), strict=True):
        torch.testing.assert_close(found.grad, expected.grad, atol=1e-4, rtol=1e-4)


def test_dropout_drops_its_share_and_only_in_training():
    torch.manual_seed(0)
    dropped = _dropout(torch.ones(50_000, 4), 0.1)
    assert (dropped == 0).float().mean(dim=0).tolist() == pytest.approx([0.1] * 4, abs=0.005)
    assert dropped.mean().item() == pytest.approx(1, abs=0.005)

    network = new_network(20, SETTINGS)
    loss = Loss(network, SETTINGS.model_copy(update={"dropout": 0.3}))
    assert loss.measure(*TENSORS) != loss.measure(*TENSORS)
    network.eval()
    assert loss.measure(*TENSORS) == loss.measure(*TENSORS)


def test_each_layer_compiles_as_one_graph(monkeypatch):
    """Generating code takes minutes, so this traces only."""
    compile = torch.compile
    monkeypatch.setattr(
        torch,
        "compile",
        lambda function, **options: compile(function, backend="eager", fullgraph=True, **options),
    )
    network = new_network(20, SETTINGS.model_copy(update={"layers": 1}))
    expected = Loss(copy.deepcopy(network), SETTINGS).backward(*TENSORS)
    assert Loss(network, SETTINGS.model_copy(update={"compile": True})).backward(*TENSORS) == pytest.approx(expected)


def test_padding_to_a_standard_shape_changes_neither_loss_nor_gradients():
    plain = new_network(20, SETTINGS)
    padded, batch = copy.deepcopy(plain), PaddedBatch(BATCH.source, np.tile(BATCH.target[1:], (2, 5)))
    standard = batch.in_standard_shape(128)
    assert standard.source.shape == standard.target.shape == (5, 26)
    losses = [
        Loss(network, SETTINGS).backward(torch.from_numpy(ids.source), torch.from_numpy(ids.target))
        for network, ids in ((plain, batch), (padded, standard))
    ]
    torch.testing.assert_close(*losses)
    for found, expected in zip(padded.parameters(), plain.parameters(), strict=True):
        torch.testing.assert_close(found.grad, expected.grad, atol=1e-4, rtol=1e-4)
