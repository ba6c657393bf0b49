"""Large inputs for the speed benchmark, made by recombining real sentences."""

from pathlib import Path

import numpy as np
import polars as pl

LONGEST_HALF = 16
BATCH_ROWS = 200_000
LECTURE_SENTENCES, CUE_WORDS, SENTENCE_SECONDS = 150, 8, 7.0


def real_rows(dataset: Path) -> pl.DataFrame:
    """Short English-Hindi-Bengali rows of an earlier build."""
    rows = pl.read_parquet(dataset / "en-hi-bn" / "*.parquet", columns=["en", "hi", "bn"])
    return rows.filter(pl.col("en").str.count_matches(" ") < LONGEST_HALF)


def sentences(rows: pl.DataFrame, count: int, random: np.random.Generator) -> pl.DataFrame:
    """Two real sentences joined into one, so that nearly all are distinct."""
    first, second = (rows[random.integers(len(rows), size=count)] for _ in range(2))
    return pl.DataFrame({code: first[code].str.strip_chars_end(".?!।") + ", " + second[code] for code in rows.columns})


def write_bitext(rows: pl.DataFrame, size: int, folder: Path, *, numbered: bool = False) -> None:
    """One row in twenty repeats another, and one in twenty has the wrong Hindi. A number keeps short rows distinct."""
    random = np.random.default_rng(0)
    folder.mkdir(parents=True)
    with (folder / "corpus.en").open("wb") as english, (folder / "corpus.hi").open("wb") as hindi:
        for start in range(0, size, BATCH_ROWS):
            count = min(BATCH_ROWS, size - start)
            batch, fate = sentences(rows.select("en", "hi"), count, random), random.random(count)
            if numbered:
                number = pl.lit(pl.Series(random.integers(10_000, size=count)))
                batch = batch.select(pl.format("{}: {}", number, code).alias(code) for code in batch.columns)
            own, other = np.arange(count), random.integers(count, size=count)
            for file, code, share in ((english, "en", 0.05), (hindi, "hi", 0.1)):
                lines = batch.select(code)[np.where(fate < share, other, own)]
                lines.write_csv(file, include_header=False, quote_style="never")


def write_lectures(rows: pl.DataFrame, count: int, folder: Path) -> None:
    """Subtitles in three languages, whose cues ignore sentence ends. Each track lacks a few sentences."""
    random = np.random.default_rng(0)
    folder.mkdir(parents=True)
    for lecture in range(count):
        for column in sentences(rows, LECTURE_SENTENCES, random):
            words = [
                (word, (number + place / len(parts)) * SENTENCE_SECONDS)
                for number, parts in enumerate(map(str.split, column))
                if random.random() > 0.02
                for place, word in enumerate(parts)
            ]
            cues = (words[start : start + CUE_WORDS] for start in range(0, len(words), CUE_WORDS))
            text = "".join(
                f"{number}\n{_stamp(cue[0][1])} --> {_stamp(cue[-1][1] + 0.3)}\n{' '.join(word for word, _ in cue)}\n\n"
                for number, cue in enumerate(cues, 1)
            )
            (folder / f"lecture{lecture}.{column.name}.srt").write_text(text, encoding="utf-8")


def _stamp(seconds: float) -> str:
    return f"00:{seconds // 60:02.0f}:{seconds % 60:06.3f}".replace(".", ",")
