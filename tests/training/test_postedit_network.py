import polars as pl
import pytest

from schemas.postedit import PosteditSettings
from tests.postediting import SUBJECTS, triples
from training.postedit.editor import train_editor
from transforms.postedit.distance import outcome
from transforms.postedit.editor import Editor
from transforms.postedit.noise import add_noise
from transforms.text.numbers import find_numbers

NETWORK = {
    "size": "tiny", "layers": 1, "width": 64, "feed_forward": 128, "vocabulary": 512, "dropout": 0,
    "warmup_steps": 30, "learning_rate": 0.01, "batch_tokens": 512, "threads": 1, "device": "cpu",
}  # fmt: skip


def editor(texts, folder, objective, steps, **settings):
    settings = PosteditSettings(objective=objective, train=NETWORK | {"steps": steps}, **settings)
    train_editor(texts, "hi", "en", settings, folder)
    return Editor(str(folder))


def values(texts):
    return [[number.value for number in find_numbers(text)] for text in texts]


def test_the_denoiser_needs_only_clean_text_undoes_noise_and_spares_clean_text(tmp_path):
    denoiser = editor(triples(400).select("edited"), tmp_path, "denoising", steps=200)
    clean = triples(100, seed=1)["edited"]
    noisy = add_noise(clean, 0.1, 0.1, seed=7)
    mended = denoiser.edit(noisy, noisy)
    result = outcome(noisy, mended, clean)
    assert result.errors_after < 0.9 * result.errors_before
    assert values(mended) == values(noisy)
    assert (denoiser.edit(clean, clean) == clean).mean() >= 0.97


@pytest.mark.parametrize("objective", ["ape", "both"])
def test_a_poor_network_is_stopped_by_the_gate_unless_that_is_turned_off(objective, tmp_path):
    rows = triples(60).with_columns(edited="machine")
    gated = editor(rows, tmp_path, objective, steps=30)
    assert gated.record.idle
    assert gated.edit(rows["source"], rows["machine"]).equals(rows["machine"])

    ungated = editor(rows, tmp_path, objective, steps=30, gate=False)
    assert ungated.record.held_out.worse > 0
    assert (ungated.edit(rows["source"], rows["machine"]) != rows["machine"]).any()
    too_long = pl.Series([" ".join(list(SUBJECTS.values()) * 45)])
    assert ungated.edit(rows["source"][:1], too_long).equals(too_long)
