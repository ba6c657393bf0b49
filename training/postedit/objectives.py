"""The paper's three objectives, as examples for the trainer."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from schemas.postedit import PosteditSettings
from schemas.training import Direction
from training.data.examples import Examples
from training.job import TrainingJob
from training.trainer import train
from transforms.postedit.noise import add_noise
from transforms.postedit.rewriter import network_input

# A small text is noised many times over, or the network would learn its sentences in place of the task.
NOISY_ROWS = 200_000
MOST_COPIES = 30
# One copy in this many is left clean, which teaches the network to leave clean text alone.
CLEAN_EVERY = 5
# Perplexity needs no more, and is measured at every checkpoint.
DEV_ROWS = 300


def train_network(
    triples: pl.DataFrame, dev: pl.DataFrame, language: str, settings: PosteditSettings, folder: Path
) -> None:
    direction, examples = Direction(source=language, target=language), []
    copies = min(max(NOISY_ROWS // len(triples), 1), MOST_COPIES)
    if settings.objective != "denoising":
        # With `both`, the two objectives are drawn equally often.
        weight = copies if settings.objective == "both" else 1
        examples.append(Examples("post-edits", direction, lambda: [_pairs(triples)], weight))
    if settings.objective != "ape":
        examples.append(Examples("noised", direction, partial(_noised, triples, copies, settings)))
    held_out = Examples("dev", direction, lambda: [_pairs(dev.head(DEV_ROWS))])
    train(TrainingJob(examples, folder, settings.train, held_out, recipe=settings.objective))


def _noised(triples: pl.DataFrame, copies: int, settings: PosteditSettings) -> Iterator[pl.DataFrame]:
    for copy in range(copies):
        noisy = add_noise(triples["edited"], settings.drop, settings.swap, seed=copy)
        stays_clean = (pl.int_range(pl.len()) + copy) % CLEAN_EVERY == 0
        yield _pairs(triples.with_columns(machine=pl.when(stays_clean).then("edited").otherwise(noisy)))


def _pairs(triples: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame({"source": network_input(triples), "target": triples["edited"]})
