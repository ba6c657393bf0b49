"""Tracks as they were read, stored so that any task can fetch one without the rest of its bundle."""

import polars as pl

from pipelines.core.records import Attachment, Ordered
from pipelines.core.work import Work, unpack
from transforms.read.document import Role

# The columns of an index that belong to a track. The others describe its document.
PLACE = ("language", "path", "sentences", "file", "first_byte", "stop_byte")


class ReadTracks(Ordered):
    """A bundle's tracks, each still with the document of its name."""

    role: Role
    # A row for each track, and its sketch.
    index: str
    sketches: str
    languages: tuple[str, ...]


class NewHomes(Attachment):
    """In place of a bundle's index: the tracks that it has after pairing, with each one's document as `home`."""


def load_sentences(work: Work, index: pl.DataFrame) -> list[pl.DataFrame]:
    """The sentences of each track. Neighbours in one file come in one request."""
    apart = (pl.col("file") != pl.col("file").shift()) | (pl.col("first_byte") != pl.col("stop_byte").shift())
    runs = index.group_by(apart.fill_null(True).cum_sum().alias("run"), maintain_order=True)
    tracks = []
    for _, file, firsts, stops in runs.agg(pl.col("file").first(), "first_byte", "stop_byte").iter_rows():
        data = work.get(file, firsts[0], stops[-1])
        tracks += [
            unpack(data[first - firsts[0] : stop - firsts[0]]) for first, stop in zip(firsts, stops, strict=True)
        ]
    return tracks
