from collections import Counter
from itertools import islice, pairwise, takewhile

import numpy as np
import pytest

from schemas.training import Direction, TrainSettings
from training.data import batches as batches_module
from training.data.batches import PADDING, Batches, PaddedBatch, encode
from training.data.examples import Examples
from transforms.translate.model_text import Vocabulary

SETTINGS = TrainSettings(batch_tokens=128, one_script=True)


@pytest.fixture
def batches(learnt, tmp_path):
    def make(parts, settings=SETTINGS):
        counts = encode(parts, Vocabulary(learnt), settings, tmp_path / "train")
        return Batches(tmp_path / "train", counts, settings), counts

    return make


def drawn(batches, windows):
    stream = takewhile(lambda item: item[1][0] < windows, batches.stream())
    return Counter(tuple(row[row != PADDING]) for batch, _ in stream for row in batch.source)


def test_rows_are_drawn_by_weight_however_small_the_window(batches, examples, monkeypatch):
    monkeypatch.setattr(batches_module, "WINDOW_ROWS", 50)
    found, _ = batches([examples(0, 100, weight=3), examples(100, 300)])
    assert Counter(drawn(found, windows=10).values()) == {3: 100, 1: 200}


def test_a_position_continues_the_stream_within_the_token_limit(batches, examples):
    found, _ = batches([examples(0, 100)])
    whole = list(islice(found.stream(), 30))
    assert whole[-1][1][0] > 0
    assert all(max(batch.source.size, batch.target.size) <= 128 for batch, _ in whole)
    for (_, position), (following, _) in pairwise(whole):
        assert np.array_equal(next(found.stream(position))[0].target, following.target)


def test_tags_lead_each_side_and_long_rows_are_counted(batches, learnt):
    direction = Direction(source="hi", target="bn", source_tags=("##2BN",), target_tags=("##2EDU",))
    part = Examples.of_pairs("x", direction, lambda: [("आज ##2EN", "আজ"), ("आज " * 300, "আজ")])
    found, (count,) = batches([part])
    (batch,), ids = found.once(), Vocabulary(learnt).ids
    assert (count.rows, count.too_long, len(batch.source)) == (2, 1, 1)
    assert (batch.source[0, 0], batch.target[0, 0], batch.target[0, -1]) == (ids["##2BN"], ids["##2EDU"], ids["</s>"])
    assert ids["##2EN"] not in batch.source


@pytest.mark.parametrize("batch_tokens", [16, 2048, 5000])
def test_every_full_batch_fits_one_of_few_standard_shapes(batch_tokens):
    shapes = set()
    for length in range(1, 257):
        ids = np.ones((max(1, batch_tokens // length), length), np.int64)
        standard = PaddedBatch(ids, ids[:, :1]).in_standard_shape(batch_tokens)
        assert standard.target_tokens == len(ids)
        assert standard.source.size <= 1.125 * max(batch_tokens, length)
        shapes.add(standard.source.shape)
    assert len(shapes) == 48
