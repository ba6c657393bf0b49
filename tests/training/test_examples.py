import polars as pl

from schemas.training import Direction
from training.data.examples import Examples


def test_a_sample_does_not_hold_on_to_the_text_that_it_passed_over():
    def read():
        for number in range(40):
            texts = [f"sentence {number} {row} " * 10 for row in range(500)]
            yield pl.DataFrame({"source": texts, "target": texts})

    sample = Examples("many", Direction(source="hi", target="bn"), read).sample(100)
    held = sample.to_arrow(compat_level=pl.CompatLevel.newest()).get_total_buffer_size()
    assert len(sample) == 100
    assert held < 3 * sample.estimated_size()
