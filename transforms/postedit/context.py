"""Rows to edit, and what the memory says about each as a whole."""

from functools import cached_property

import polars as pl

from transforms.postedit.memory import FATES, LEAST_AFFINITY, SOUND_BONUS, Memory, cue_words
from transforms.postedit.spelling import respelt
from transforms.postedit.tokens import LETTERS, START, Sentences

# A cue seen in this many rows counts for half in a row's style.
STYLE_ROWS = 3


class EditContext:
    def __init__(self, rows: pl.DataFrame, memory: Memory) -> None:
        self.sources = rows["source"]
        self.machine = Sentences(rows["machine"])
        self.memory = memory

    @cached_property
    def cues(self) -> pl.DataFrame:
        """Each row's source words, with their columns of `Memory.cues`."""
        cues = cue_words(self.sources).join(self.memory.cues, on="cue", how="left", maintain_order="left")
        return cues.fill_null(0)

    @cached_property
    def styles(self) -> pl.DataFrame:
        """How people treated rows with these source words. Habits differ from subject to subject."""
        rows = pl.col("rows")
        weight = rows / (rows + STYLE_ROWS) / (rows + 1).log1p()
        means = [(pl.col(name) * weight).sum() / weight.sum() for name in ("changed", "latin")]
        return self.cues.group_by("row").agg(*means, unknown=(rows == 0).mean(), source_words=pl.len())

    @cached_property
    def overall(self) -> pl.DataFrame:
        """The fates of each word, whatever the source."""
        every_row = self.cues.filter(pl.col("cue_word") == START).select("cue").unique()
        return self.memory.pairs.join(every_row, on="cue").drop("cue")

    @cached_property
    def links(self) -> pl.DataFrame:
        """Words of the source and of the machine's text that are each other's likeliest translation."""
        total = pl.sum_horizontal(FATES)
        words = self.machine.words.filter(pl.col("word").str.contains(LETTERS))
        words = words.join(self.overall.select("id", word_rows=total), on="id", how="left")
        pairs = self.cues.filter(pl.col("cue_word").str.contains(LETTERS)).join(words, on="row")
        pairs = pairs.join(self.memory.pairs, on=["cue", "id"], how="left").fill_null(0)
        dice = 2 * total / (pl.col("rows") + pl.col("word_rows") + 1)
        pairs = pairs.with_columns(link=dice + SOUND_BONUS * (pl.col("sound") == pl.col("cue_sound")))
        best = pairs.filter(pl.col("link") >= LEAST_AFFINITY).sort("link", "at", "cue", descending=True)
        # Without the second test, a word of the source that the machine left out would take another word's place.
        best = best.filter(pl.struct("row", "cue").is_first_distinct(), pl.struct("row", "at").is_first_distinct())
        return best.select("row", "cue", "cue_word", "at", "token", "link")

    @cached_property
    def respelt(self) -> pl.DataFrame:
        return respelt(self.machine.words["word"], self.memory.respellings)
