"""Habits of spelling, which carry over to words that people never edited."""

import unicodedata
from collections import Counter

import polars as pl
import regex
from rapidfuzz.distance import Levenshtein

from transforms.postedit.tokens import LETTERS

# A habit shows in this many different words, and in this share of those that it could.
FEWEST_WORDS, LEAST_RATE = 4, 0.04
_WORD = regex.compile(f"{LETTERS}+")


def learn_respellings(changes: pl.DataFrame, words: pl.Series) -> pl.DataFrame:
    """Changes of one letter, with the letter before it, such as ज to ज़. `changes` has words `old` and `new`."""
    done = Counter[tuple[str, str]]()
    for old, new in changes.unique().iter_rows():
        match Levenshtein.opcodes(old, new).as_list():
            case [("equal", *_), (_, start, end, first, last), *rest] if len(rest) <= 1 and max(end, last) <= start + 1:
                done[old[start - 1 : end], new[first - 1 : last]] += 1
    words = words.unique()
    rates = [
        (old, new, count / words.str.contains(old, literal=True).sum())
        for (old, new), count in done.items()
        if count >= FEWEST_WORDS
    ]
    table = pl.DataFrame(rates, {"old": pl.String, "new": pl.String, "rate": pl.Float64}, orient="row")
    return table.filter(pl.col("rate") >= LEAST_RATE)


def respelt(words: pl.Series, respellings: pl.DataFrame) -> pl.DataFrame:
    """Each `word` with each `other` spelling that a habit gives it, and the habit's `rate`."""
    word, old, new = pl.col("word"), pl.col("old"), pl.col("new")
    found = words.unique().to_frame("word").join(respellings, how="cross").filter(word.str.contains(old, literal=True))
    at = word.str.split(old).list.first().str.len_chars()
    other = pl.concat_str(word.str.head(at), new, word.str.slice(at + old.str.len_chars()))
    # A mark that is there already is not added again.
    found = found.filter(~(new.str.starts_with(old) & word.str.slice(at).str.starts_with(new)))
    return found.group_by("word", other=other).agg(pl.col("rate").max())


def typed_forms(texts: pl.Series) -> dict[str, str]:
    """The words that people mostly type in another form than NFC, as many keyboards do ज़, and that form."""
    counts = texts.str.extract_all(f"{LETTERS}+").explode().drop_nulls().rename("typed").value_counts()
    counts = counts.with_columns(word=pl.col("typed").str.normalize("NFC")).sort("count", "typed")
    usual = counts.unique("word", keep="last").filter(pl.col("word") != pl.col("typed"))
    return dict(usual.sort("word").select("word", "typed").iter_rows())


def retype(edited: str, original: str, forms: dict[str, str]) -> str:
    """Give the words that stayed their own code points back, and new words those that people use."""
    own = {unicodedata.normalize("NFC", word): word for word in _WORD.findall(original)}
    return str(_WORD.sub(lambda word: own.get(word[0]) or forms.get(word[0], word[0]), edited))
