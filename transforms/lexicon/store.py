"""A lexicon as a Parquet file of real words, which people can read and later releases can load."""

import io
import json
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.errors import UserError
from schemas.versions import check_format_version
from transforms.arrays.cores import on_two_threads
from transforms.lexicon.tables import UNKNOWN, Lexicon, StemIndex, Table
from transforms.text.segment import distinct_words
from transforms.text.words import find_words

FORMAT_VERSION = 1
_METADATA_KEY = "edu-corpus"
_SCHEMA = pl.Schema(
    {
        "language": pl.String(),
        "word": pl.String(),
        "rate": pl.Float32(),
        "unexplained": pl.Float32(),
        "translations": pl.List(pl.String),
        "probabilities": pl.List(pl.Float32),
    }
)


def save_lexicon(lexicon: Lexicon, texts: dict[str, pl.Series], facts: dict[str, Any]) -> bytes:
    """`texts` holds each language's sentences, which supply a spelling for each stem. `facts` ride along."""
    spellings = on_two_threads(_spellings, lexicon.vocabularies, texts.values())
    sides = []
    for side, language in enumerate(texts):
        outgoing, incoming = lexicon.tables[side], lexicon.tables[1 - side]
        entries = pl.DataFrame(
            {
                "word": spellings[side].gather(np.repeat(np.arange(len(spellings[side])), np.diff(outgoing.offsets))),
                "translations": spellings[1 - side].gather(outgoing.targets),
                "probabilities": outgoing.lifts * outgoing.rates[outgoing.targets],
            }
        ).drop_nulls()
        likeliest_first = entries.sort("probabilities", descending=True, maintain_order=True).group_by("word").all()
        words = pl.DataFrame(
            {"language": language, "word": spellings[side], "rate": incoming.rates, "unexplained": incoming.unexplained}
        )
        sides.append(words.drop_nulls().reverse().join(likeliest_first, on="word", how="left", maintain_order="left"))
    file = io.BytesIO()
    pl.concat(side.cast(_SCHEMA) for side in sides).write_parquet(
        file, metadata={_METADATA_KEY: json.dumps({"format_version": FORMAT_VERSION, **facts})}
    )
    return file.getvalue()


def load_lexicon(data: bytes, languages: tuple[str, ...]) -> tuple[Lexicon, dict[str, Any]]:
    try:
        facts = json.loads(pl.read_parquet_metadata(io.BytesIO(data))[_METADATA_KEY])
    except (pl.exceptions.PolarsError, KeyError):
        raise UserError(f"the file for {'-'.join(languages)} is not a lexicon of edu-corpus") from None
    check_format_version(facts.pop("format_version"), FORMAT_VERSION, f"the lexicon for {'-'.join(languages)}")
    words = pl.read_parquet(data).with_row_index("rank").sort("rank", descending=True)
    ours, theirs = (words.filter(pl.col("language") == code).with_row_index("id", 1) for code in languages)
    return Lexicon((_vocabulary(ours), _vocabulary(theirs)), (_table(ours, theirs), _table(theirs, ours))), facts


def _vocabulary(words: pl.DataFrame) -> StemIndex:
    return StemIndex(_after(UNKNOWN, _stems(words["word"])), pl.Series([None], dtype=pl.String).append(words["word"]))


def _stems(words: pl.Series) -> NDArray[np.uint32]:
    found = find_words(words)
    return found.per_cell(found.stems, dtype=np.uint32)


def _after(unknown: float, values: NDArray[Any]) -> NDArray[Any]:
    return np.insert(values, 0, unknown)


def _spellings(vocabulary: StemIndex, texts: pl.Series) -> pl.Series:
    """The shortest word with each stem."""
    if vocabulary.spellings is not None:
        return vocabulary.spellings
    known = pl.DataFrame({"word": distinct_words(texts)}).sort(pl.col("word").str.len_bytes(), "word")
    known = (
        known.with_columns(stem=_stems(known["word"])).filter(pl.col("stem") != UNKNOWN).unique("stem", keep="first")
    )
    return pl.DataFrame({"stem": vocabulary.stems}).join(known, on="stem", how="left", maintain_order="left")["word"]


def _table(source: pl.DataFrame, target: pl.DataFrame) -> Table:
    entries = source.select("id", "translations", "probabilities").explode("translations", "probabilities").drop_nulls()
    entries = entries.join(target.select(translations="word", target="id"), on="translations", maintain_order="left")
    rates, targets = _after(0, target["rate"].to_numpy()), entries["target"].to_numpy(writable=True)
    offsets = np.searchsorted(entries["id"].to_numpy(), np.arange(len(source) + 2))
    lifts = entries["probabilities"].to_numpy() / rates[targets]
    return Table(offsets, targets, lifts, _after(1, target["unexplained"].to_numpy()), rates)
