import numpy as np
import polars as pl

from transforms.align.aligner import find_beads
from transforms.align.track import Track


def track(texts, starts=None):
    language = "en" if texts[0].isascii() else "hi"
    times = {} if starts is None else {"start": starts, "end": starts + 3.5}
    return Track(language, pl.DataFrame({"text": texts, **times}))


def sentence_beads(model, first, second, **options):
    """The beads to publish, as the start and stop of their sentences in each track."""
    beads = find_beads(model, first, second, **options)
    sides = np.searchsorted(first.offsets, beads.first), np.searchsorted(second.offsets, beads.second)
    return list(map(tuple, np.hstack(sides)[~beads.doubtful].tolist()))


def published(model, first, second, **options):
    beads = find_beads(model, first, second, **options)
    spans = zip(beads.first[~beads.doubtful], beads.second[~beads.doubtful], strict=True)
    return [(first.text[slice(*ours)], second.text[slice(*theirs)]) for ours, theirs in spans]
