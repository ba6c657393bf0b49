import numpy as np
import polars as pl
import pytest

from tests.synthetic import parallel
from transforms.align.learn import learn_model
from transforms.align.track import Track
from transforms.pair.trial import try_pair

OURS, OTHER = parallel(20, seed=1), parallel(20, seed=2)


def track(language, *texts):
    return Track(language, pl.DataFrame({"text": [text for part in texts for text in part]}))


def trial_strength(*arguments, **options):
    return try_pair(*arguments, **options).strength


@pytest.fixture(scope="module")
def model():
    return learn_model([], known=parallel(1500))


def test_only_a_translation_passes(model):
    assert trial_strength(model, track("en", OURS["en"]), track("hi", OURS["hi"][5:]), named=False) > 2
    assert trial_strength(model, track("en", OURS["en"]), track("hi", OTHER["hi"]), named=False) == 0


def test_an_untranslated_licence_pairs_nothing(model):
    licence = parallel(15, seed=3)["en"]
    first, second = track("en", OURS["en"][:4], licence), track("hi", OTHER["hi"][:4], licence)
    assert trial_strength(model, first, second, named=False) == 0


class TableEncoder:
    """Stands in for a model that knows these translations."""

    def __init__(self, known):
        self.known = set(known.iter_rows())

    def cosines(self, ours, theirs):
        return np.array([0.9 if pair in self.known else 0.3 for pair in zip(ours, theirs, strict=True)])


@pytest.mark.parametrize(("known", "passes"), [(OURS, True), (OTHER, False)])
def test_an_encoder_has_the_last_word(model, known, passes):
    tracks = track("en", OURS["en"]), track("hi", OURS["hi"])
    assert bool(trial_strength(model, *tracks, named=False, encoder=TableEncoder(known))) == passes
