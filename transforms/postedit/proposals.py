"""Edits worth showing to the gate. Most are bad: the aim here is only to miss few good ones."""

import unicodedata

import polars as pl

from schemas.languages import get_language
from transforms.postedit.context import EditContext
from transforms.postedit.differences import differences, in_place_of
from transforms.postedit.memory import CONTEXTS, in_context
from transforms.postedit.tokens import EDIT, LETTERS, SPACED_LETTERS, Sentences

# The gate all but never takes an edit that people made more seldom than this, nor any but a place's likeliest.
LEAST_RATE = 0.03
MOST_PER_PLACE = 4
# Editors of rows like this one leave about a word in each in Latin letters.
LEAST_LATIN = 0.03
# In tokens. A translator that is stuck repeats a word or two.
LONGEST_LOOP = 6
ORIGINS = ("remembered", "translated", "copied", "respelt", "digits", "unlooped", "rewritten")


def learnt_edits(context: EditContext, language: str) -> pl.DataFrame:
    found = {
        "remembered": _remembered(context),
        "translated": _translated(context),
        "copied": _copied(context),
        "respelt": _replacing(context.machine.tokens.join(context.respelt, on="word"), "other"),
        "digits": _other_digits(context, language),
        "unlooped": _repeats(context.machine),
    }
    return _merge(context.machine, found)


def rewritten_edits(context: EditContext, rewrites: pl.Series) -> pl.DataFrame:
    return _merge(context.machine, {"rewritten": differences(context.machine, Sentences(rewrites))})


def _merge(machine: Sentences, found: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """One row for each edit, with a flag for each of `ORIGINS`, and located."""
    edits = pl.concat(rows.select(*EDIT).cast(EDIT).with_columns(origin=pl.lit(name)) for name, rows in found.items())
    edits = edits.with_columns((pl.col("origin") == name).alias(name) for name in ORIGINS)
    edits = machine.locate(edits.group_by(*EDIT).agg(pl.col(ORIGINS).any()).sort(*EDIT))
    return edits.filter(pl.col("old") != pl.col("new"), ~_runs_words_together())


def _runs_words_together() -> pl.Expr:
    ends, starts = rf"(?:{SPACED_LETTERS}|\d)$", rf"^(?:{SPACED_LETTERS}|\d)"
    before = pl.col("left").str.contains(ends) & pl.concat_str("new", "right").str.contains(starts)
    return before | (pl.col("new").str.contains(ends) & pl.col("right").str.contains(starts))


def _remembered(context: EditContext) -> pl.DataFrame:
    done, place = pl.col("done"), ["left", "old", "right"]
    # Once is enough only for a plain replacement, which is how a name is corrected.
    plain = (pl.col("left") == "") & (pl.col("right") == "") & (pl.col("new") != "")
    edits = context.memory.edits.filter(done >= LEAST_RATE * pl.col("seen"), plain | (done > 1))
    edits = edits.sort("done", "new", descending=True).group_by(place).head(MOST_PER_PLACE)
    sites = context.machine.sites
    return pl.concat(sites.with_columns(in_context(sides)).join(edits, on=place) for sides in CONTEXTS)


def _translated(context: EditContext) -> pl.DataFrame:
    """People's word for a word of the source, in place of the machine's."""
    found = context.links.join(context.memory.translations.select("cue", other="word"), on="cue")
    found = found.join(context.machine.words, left_on=["row", "other"], right_on=["row", "word"], how="anti")
    return _replacing(found.filter(pl.col("other").str.contains(LETTERS)), "other")


def _copied(context: EditContext) -> pl.DataFrame:
    """The word of the source itself."""
    written = Sentences(context.sources).words.select("row", other="word", cue_word=pl.col("word").str.to_lowercase())
    found = context.links.join(context.styles.filter(pl.col("latin") >= LEAST_LATIN), on="row")
    return _replacing(found.join(written, on=["row", "cue_word"]), "other")


def _other_digits(context: EditContext, language: str) -> pl.DataFrame:
    """A number in the script's own digits, or in plain ones: whichever people more often change to."""
    letters = (chr(point) for block in get_language(language).script.letters for point in block)
    to_plain = {letter: str(unicodedata.decimal(letter)) for letter in letters if letter.isdecimal()}
    # Arabic has two sets of digits. The later is that of Urdu and Persian.
    to_own = {plain: own for own, plain in to_plain.items()}
    numbers = context.machine.tokens.filter(pl.col("word").str.contains(r"^\d"))
    made = context.memory.edits.filter(pl.col("old").str.contains(r"\d"), left="", right="")

    def times_done(table: dict[str, str]) -> int:
        return int(made.filter(pl.col("old").str.replace_many(table) == pl.col("new"))["done"].sum()) if table else 0

    table = max(to_own, to_plain, key=times_done)
    other = pl.col("word").str.replace_many(table) if times_done(table) else pl.col("word")
    return _replacing(numbers.with_columns(other=other), "other")


def _repeats(machine: Sentences) -> pl.DataFrame:
    """Take out every copy but the first of a phrase that comes several times in a row."""
    token, at, runs = pl.col("token"), pl.col("at"), []
    for period in range(1, LONGEST_LOOP + 1):
        tokens = machine.tokens.with_columns(again=(token == token.shift(period)) & (at >= period))
        repeated = tokens.with_columns(run=pl.col("again").rle_id()).filter("again").group_by("row", "run")
        found = repeated.agg(start=at.min(), end=at.min() + pl.len() // period * period)
        runs.append(found.filter(pl.col("end") > pl.col("start")))
    return pl.concat(runs).with_columns(new=pl.lit(""))


def _replacing(tokens: pl.DataFrame, word: str) -> pl.DataFrame:
    return tokens.select("row", start="at", end=pl.col("at") + 1, new=in_place_of("token", word))
