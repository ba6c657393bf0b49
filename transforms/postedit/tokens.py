"""Sentences as tokens that carry the space before them, so that any run of tokens joins back into text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from transforms.arrays.hashing import hash_texts
from transforms.text.segment import UNSPACED_LETTERS
from transforms.text.words import find_words

# Tidy text holds neither, so they can stand for its ends.
START, END = "\t", "\n"
LETTERS = r"[\p{L}\p{M}\u200c\u200d]"
# Those of scripts that put spaces between words. For Polars only.
SPACED_LETTERS = rf"[{LETTERS}--[{UNSPACED_LETTERS}]]"
# In a script without spaces each character is a token, so that tokens stay the same whatever is edited around them.
_TOKEN = rf" ?(?:\d+(?:[.,]\d+)*|[{UNSPACED_LETTERS}]\p{{M}}*|{SPACED_LETTERS}+|\S)|[\t\n]"
# The most tokens that a learnt edit replaces. Longer phrases seldom come back.
LONGEST_PHRASE = 3
# Twice the words that `build` allows in a cell.
MOST_TOKENS, MOST_CHARACTERS = 300, 3000
# Puts the text `new` in place of a row's tokens `start:end`.
EDIT = pl.Schema({"row": pl.UInt32, "start": pl.Int32, "end": pl.Int32, "new": pl.String})


@dataclass(frozen=True)
class Sentences:
    # As `tidy` leaves them.
    texts: pl.Series

    @cached_property
    def marked(self) -> pl.Series:
        return (f"{START} " + self.texts).str.strip_chars_end(" ") + END

    @cached_property
    def lists(self) -> pl.Series:
        return self.marked.str.extract_all(_TOKEN)

    @cached_property
    def tokens(self) -> pl.DataFrame:
        """`at` counts tokens from the start of the row, and `offset` characters of `marked`."""
        tokens = pl.DataFrame({"token": self.lists}).with_row_index("row").explode("token")
        length = pl.col("token").str.len_chars()
        return tokens.with_columns(
            at=pl.int_range(pl.len(), dtype=pl.Int32).over("row"),
            offset=(length.cum_sum() - length).over("row"),
            word=pl.col("token").str.strip_chars_start(" "),
        )

    @cached_property
    def words(self) -> pl.DataFrame:
        """Each row's distinct words and marks, at their first place, with the columns of `describe_words`."""
        words = self.tokens.unique(["row", "word"], keep="first", maintain_order=True).filter(pl.col("word") != END)
        return words.join(describe_words(words["word"]), on="word", maintain_order="left")

    @cached_property
    def sites(self) -> pl.DataFrame:
        """Every place that a learnt edit could have: its text `old`, which may be empty, and the token on each side."""
        token = pl.col("token")
        return pl.concat(
            self.tokens.select(
                "row",
                start="at",
                end=pl.col("at") + length,
                old=pl.concat_str(pl.lit(""), *(token.shift(-step) for step in range(length))),
                left=token.shift(1),
                right=token.shift(-length),
            ).filter(pl.col("start") > 0, pl.col("right").is_not_null(), ~pl.col("old").str.contains(END, literal=True))
            for length in range(LONGEST_PHRASE + 1)
        )

    @cached_property
    def phrases(self) -> pl.DataFrame:
        """Each row's distinct runs of tokens, its ends included."""
        token = pl.col("token")
        runs = pl.concat(
            self.tokens.select("row", phrase=pl.concat_str(token.shift(-step) for step in range(length)))
            for length in range(1, LONGEST_PHRASE + 1)
        )
        return runs.filter(~pl.col("phrase").str.contains(END + START, literal=True)).unique()

    def locate(self, edits: pl.DataFrame) -> pl.DataFrame:
        """Add to each edit the text that it replaces, the token on each side, and the row's text after it."""
        first = (self.lists.list.len().cum_sum() - self.lists.list.len()).gather(edits["row"]).cast(pl.Int64)
        token, offset = self.tokens["token"], self.tokens["offset"]
        start, end = first + edits["start"], first + edits["end"]
        text, opening, closing = pl.lit(self.marked.gather(edits["row"])), offset.gather(start), offset.gather(end)
        return edits.with_columns(
            old=text.str.slice(opening, closing - opening),
            left=token.gather(start - 1),
            right=token.gather(end),
            result=pl.concat_str(text.str.head(opening), "new", text.str.slice(closing)).str.strip_chars(),
        )


def describe_words(words: pl.Series) -> pl.DataFrame:
    """Each distinct word with a lasting `id`, and a `sound` that a name or a loan word has in any script."""
    words = words.unique().rename("word")
    found = find_words(words)
    ids = hash_texts(words.cast(pl.Binary)).astype(np.uint32)
    sounds = found.per_cell(found.sounds, dtype=np.uint32)
    return pl.DataFrame({"word": words, "id": ids, "sound": np.where(found.counts == 1, sounds, ids)})


def tidy(texts: pl.Series) -> pl.Series:
    """NFC with single spaces. Unlike stored text it keeps its markup, which a line must not lose by being edited."""
    return texts.fill_null("").str.replace_all(r"\s+", " ").str.strip_chars().str.normalize("NFC")


def fits() -> pl.Expr:
    """Whether a row's texts are short enough: the work on a row grows with the product of their lengths."""
    texts = pl.col("^(source|machine|edited)$")
    short = (texts.str.len_chars() <= MOST_CHARACTERS) & (texts.str.count_matches(_TOKEN) <= MOST_TOKENS)
    return pl.all_horizontal(short) & (pl.col("machine") != "")
