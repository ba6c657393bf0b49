"""What people did to the machine's text, as tables of counts. Each count is of rows.

A word or phrase is `kept` if a row has it before and after editing, `lost` if only before, and `added` if only after.
"""

from dataclasses import dataclass, fields
from pathlib import Path

import polars as pl

from transforms import storage
from transforms.postedit.differences import differences, replaced_words
from transforms.postedit.spelling import learn_respellings
from transforms.postedit.tokens import LONGEST_PHRASE, Sentences

FATES = ("kept", "lost", "added")
# The neighbours that an edit is counted with. One that is left out is an empty text.
CONTEXTS = ((), ("left",), ("right",))
# People put a longer phrase in place of a short one more often than the reverse.
LONGEST_REPLACEMENT = LONGEST_PHRASE + 1
TRANSLATIONS = 3
# What sounding alike adds to the Dice coefficient of two words, and the least sum that makes them translations.
SOUND_BONUS = 0.4
LEAST_AFFINITY = 0.12
LATIN = r"[A-Za-z]"

IN_MACHINE, IN_EDITED = pl.col("kept") + pl.col("lost"), pl.col("kept") + pl.col("added")


@dataclass(frozen=True)
class Memory:
    # phrase, and the fates.
    phrases: pl.DataFrame
    # left, old, right, new; how often that was `done`, and the place `seen`.
    edits: pl.DataFrame
    # A word of the source: cue (its id), rows, and the mean shares of their words that were `changed` and are `latin`.
    cues: pl.DataFrame
    # cue, id, and the fates of that word in the rows whose source has the cue. `START` is a cue of every row.
    pairs: pl.DataFrame
    # cue, word: what people write for it.
    translations: pl.DataFrame
    # old, new, rate: letters that people change inside words.
    respellings: pl.DataFrame

    def save(self, folder: Path) -> None:
        for table, name in zip(fields(self), TABLE_FILES, strict=True):
            with storage.writing(str(folder / name)) as file:
                getattr(self, table.name).sort(pl.all()).write_parquet(file)

    @classmethod
    def load(cls, folder: Path) -> "Memory":
        return cls(*(pl.read_parquet(folder / name, glob=False) for name in TABLE_FILES))


TABLE_FILES = tuple(f"{table.name}.parquet" for table in fields(Memory))


def cue_words(sources: pl.Series) -> pl.DataFrame:
    return Sentences(sources.str.to_lowercase()).words.select("row", cue="id", cue_word="word", cue_sound="sound")


def remember(triples: pl.DataFrame) -> Memory:
    machine, edited = Sentences(triples["machine"]), Sentences(triples["edited"])
    phrases = _fates(machine.phrases, edited.phrases, ["phrase"]).group_by("phrase").agg(pl.col(FATES).sum())
    words = _fates(machine.words, edited.words, ["id", "sound", "word"])
    in_source = cue_words(triples["source"])
    styles = words.group_by("row").agg(
        changed=1 - pl.col("kept").mean(), latin=(IN_EDITED * pl.col("word").str.contains(LATIN)).mean()
    )
    by_cue = in_source.join(styles, on="row").sort("row").group_by("cue")
    cues = by_cue.agg(pl.col("changed", "latin").mean().round(4), rows=pl.len())
    pairs = (
        in_source.drop("cue_word")
        .join(words.drop("word"), on="row")
        .group_by("cue", "id")
        .agg(pl.col(FATES).sum(), alike=(pl.col("sound") == pl.col("cue_sound")).first())
        # Most pairs meet once, by chance.
        .filter((pl.sum_horizontal(FATES) > 1) | pl.col("alike"))
    )
    replaced = replaced_words(machine, edited)
    changes = machine.locate(replaced).select(pl.col("old", "new").str.strip_chars())
    return Memory(
        phrases,
        _edits(pl.concat([differences(machine, edited), replaced]), machine, phrases),
        cues,
        pairs.drop("alike"),
        _translations(pairs, cues, words),
        learn_respellings(changes, machine.words["word"]),
    )


def in_context(sides: tuple[str, ...]) -> list[pl.Expr]:
    return [pl.col(side) if side in sides else pl.lit("").alias(side) for side in ("left", "right")]


def _fates(before: pl.DataFrame, after: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    marked = [rows.select("row", *keys, was=pl.lit(was)) for rows, was in ((before, True), (after, False))]
    found = pl.concat(marked).group_by("row", *keys).agg(before=pl.col("was").any(), after=~pl.col("was").all())
    was, stays = pl.col("before"), pl.col("after")
    found = found.select("row", *keys, kept=was & stays, lost=was & ~stays, added=~was & stays)
    return found.with_columns(pl.col(FATES).cast(pl.Int32))


def _edits(made: pl.DataFrame, machine: Sentences, phrases: pl.DataFrame) -> pl.DataFrame:
    made = made.filter(pl.col("new").str.count_matches(" ") <= LONGEST_REPLACEMENT)
    made = made.join(machine.sites, on=["row", "start", "end"])
    made = pl.concat(made.select("row", "old", "new", *in_context(sides)) for sides in CONTEXTS).unique()
    counts = made.group_by("left", "old", "right", "new").len("done")
    seen = phrases.select("phrase", seen=IN_MACHINE)
    return counts.with_columns(phrase=pl.concat_str("left", "old", "right")).join(seen, on="phrase").drop("phrase")


def _translations(pairs: pl.DataFrame, cues: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    written = words.group_by("id").agg(pl.col("word").min(), written=IN_EDITED.sum())
    found = pairs.filter(IN_EDITED > 0).join(cues, on="cue").join(written, on="id")
    found = found.with_columns(
        affinity=2 * IN_EDITED / (pl.col("rows") + pl.col("written") + 1) + SOUND_BONUS * pl.col("alike")
    )
    found = found.filter(pl.col("affinity") >= LEAST_AFFINITY).sort("affinity", "word", descending=True)
    return found.group_by("cue").head(TRANSLATIONS).select("cue", "word", "affinity")
