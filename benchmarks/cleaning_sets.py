"""Labelled pairs for the adequacy filter: people's labels, and people's translations spoilt on purpose."""

import gzip
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from transforms.text.normalise import normalise

RIGHT, UNRELATED, NEAR_MISS, UNLABELLED = 0, 1, 2, -1
# ParaCrawl's labels: valid, free, and misaligned. Its misaligned pairs had fooled a cleaner, so they are near misses.
_PARACRAWL = {"V": RIGHT, "F": RIGHT, "A": NEAR_MISS}
_FLORES = {
    "hi": "hin_Deva", "ta": "tam_Taml", "ml": "mal_Mlym", "ur": "urd_Arab", "mr": "mar_Deva", "de": "deu_Latn",
    "ru": "rus_Cyrl", "zh": "zho_Hans", "ja": "jpn_Jpan", "th": "tha_Thai",
}  # fmt: skip


class LabelledSet(NamedTuple):
    name: str
    language: str
    # `en`, `text` and `label`; for ParaCrawl also `mark`, the annotator's own label.
    rows: pl.DataFrame


def labelled_sets(data: Path) -> Iterator[LabelledSet]:
    for table in sorted((data / "labelled-paracrawl").glob("*.tsv")):
        cells = [found for line in _lines(table) if len(found := line.split("\t")) >= 8]
        rows = [(row[2], row[3], _PARACRAWL.get(row[7].strip(), UNLABELLED), row[7].strip()) for row in cells]
        yield _normalised(f"paracrawl-{table.stem[3:]}", table.stem[3:], rows)
    for name, language, english, translated in translations(data):
        yield _normalised(f"{name}-{language}", language, _spoilt(english, translated))


def translations(data: Path) -> Iterator[tuple[str, str, list[str], list[str]]]:
    english = _lines(data / "test-flores200/eng_Latn.devtest")
    for number, (language, file) in enumerate(_FLORES.items()):
        translated = _lines(data / f"test-flores200/{file}.devtest")
        yield "flores", language, english, translated
        if number < 6:
            # A lexicon from so few pairs is weak, and the weights must allow for that.
            few = slice(100 * number, 100 * number + (150, 300)[number % 2])
            yield "flores-few", language, english[few], translated[few]
    verses = [
        line.split("\t")
        for line in gzip.decompress((data / "bitext-bible/en-hi-bn.tsv.gz").read_bytes()).decode().splitlines()
    ]
    yield "bible", "hi", [verse[1] for verse in verses[12000:28000]], [verse[2] for verse in verses[12000:28000]]
    yield "bible", "bn", [verse[1] for verse in verses[1:4000]], [verse[3] for verse in verses[1:4000]]
    short = [line.split("\t") for line in _lines(data / "bitext-tatoeba/hin.txt")]
    yield "tatoeba", "hi", [row[0] for row in short], [row[1] for row in short]
    for name, language, stem, suffixes in (
        ("news", "bn", "bitext-risingnews-bn-en/RisingNews.test", ("en", "bn")),
        ("tico", "bn", "test-tico19/test.eng-ben", ("eng", "ben")),
        ("wmt", "hi", "test-wmt14-en-hi/newstest2014", ("eng", "hin")),
    ):
        yield name, language, _lines(data / f"{stem}.{suffixes[0]}"), _lines(data / f"{stem}.{suffixes[1]}")


def _spoilt(english: list[str], translated: list[str]) -> list[tuple[str, str, int, str]]:
    chance = random.Random(len(english))
    rows = []
    for line, pair in enumerate(zip(english, translated, strict=True)):
        cells, side, draw = list(pair), chance.randrange(2), chance.random()
        texts = (english, translated)[side]
        words, label, mark = texts[line].split(), NEAR_MISS, ""
        if draw < 0.045:
            cells[side], label, mark = texts[line - chance.choice((1, 97))], UNRELATED, "unrelated"
        elif draw < 0.07:
            cells[side], mark = " ".join(chance.sample((texts[line], texts[line - 1]), 2)), "extra"
        elif draw < 0.08 and len(words) > 9:
            cells[side], mark = " ".join(words[: int(len(words) * chance.uniform(0.4, 0.65))]), "cut"
        elif 0.08 < draw < 0.1 and len(words) > 3:
            count = max(2, int(len(words) * chance.uniform(0.4, 0.7)))
            at = chance.randint(0, len(words) - count)
            words[at : at + count] = chance.choice(texts).split()[:count]
            cells[side], mark = " ".join(words), "mixed"
        else:
            label, mark = RIGHT, "clean"
        rows.append((cells[0], cells[1], label, mark))
    return rows


def _normalised(name: str, language: str, rows: list[tuple[str, str, int, str]]) -> LabelledSet:
    frame = pl.DataFrame(rows, ["en", "text", "label", "mark"], orient="row")
    return LabelledSet(name, language, frame.with_columns(normalise(frame["en"]), normalise(frame["text"])))


def _lines(path: Path) -> list[str]:
    return path.read_bytes().decode("utf-8-sig").rstrip("\n").split("\n")
