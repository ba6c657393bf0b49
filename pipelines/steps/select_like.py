"""`--like`: learn what sets the wanted text apart from the corpus, in each language that it has."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pipelines.core.records import Listed, Part, Record
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.sample import choose_parts
from schemas.errors import UnreadableError, UserError
from transforms.arrays.hashing import fractions
from transforms.read.files import InputFile
from transforms.read.listing import list_files
from transforms.read.reader import Reader
from transforms.select.likeness import SLOTS, count_grams, learn_weights, likeness
from transforms.select.wanted import is_wanted, read_wanted
from transforms.text.words import find_words

FILES_IN_TASK = 50
# The corpus's own model is learnt from this many rows.
GENERAL_ROWS = 300_000
# A language with fewer of the wanted text's words than this share of the most has only stray lines.
LEAST_SHARE = 0.05


class WantedFiles(Record):
    files: list[InputFile]


class GeneralSample(Record):
    part: Part
    share: float


class GramCounts(Record):
    language: str
    # That of --like, the corpus's, or the part of the corpus that a first model found alike.
    text: Literal["wanted", "general", "alike"]
    file: str


class LikenessModel(Record):
    language: str
    file: str


def like_steps(job: Job) -> list[Step]:
    if not job.settings.like:
        return []
    return [
        Gather(
            "Find text to be like",
            partial(find_text, job.readers),
            reads=(Listed, Part),
            gives=(WantedFiles, GeneralSample),
            cached=False,
        ),
        Map(
            "Count wanted words",
            partial(count_wanted, job.readers),
            takes=WantedFiles,
            gives=(GramCounts,),
            settings=("reading", "source.columns"),
        ),
        Map("Count the corpus's words", count_general, takes=GeneralSample, gives=(GramCounts,)),
        Gather("Learn likeness", learn, reads=(GramCounts,), gives=(LikenessModel,)),
        Map("Count alike rows' words", count_alike, takes=GeneralSample, reads=(LikenessModel,), gives=(GramCounts,)),
        Gather("Learn likeness again", learn, reads=(GramCounts, LikenessModel), gives=(LikenessModel,)),
    ]


def find_text(readers: Sequence[Reader], work: Work) -> Iterator[Record]:
    for listed in work.all(Listed):
        if listed.role == "like":
            found = list_files(listed.folder or listed.source.input, work.place.output).files
            files = [file for file in found if len(found) == 1 or is_wanted(file, readers)]
            yield from (WantedFiles(files=files[at : at + FILES_IN_TASK]) for at in range(0, len(files), FILES_IN_TASK))
    parts, share = choose_parts(work.all(Part), lambda part: (str(part.order), part.rows), GENERAL_ROWS)
    yield from (GeneralSample(part=part, share=share) for part in parts)


def count_wanted(readers: Sequence[Reader], work: Work, wanted: WantedFiles) -> Iterator[Record]:
    settings = work.settings
    counts: dict[str, list[pl.DataFrame]] = {code: [] for code in work.languages}
    for file in wanted.files:
        try:
            found = read_wanted(
                file, work.languages, settings.source.columns, settings.reading, readers, work.place.cache
            )
            for code, texts in found:
                counts[code].append(count_grams(find_words(texts.unique())))
        except UnreadableError as error:
            raise UserError(f"cannot read {file.name}, which was given to --like: {error}") from None
    for code, frames in counts.items():
        if frames:
            file_name = work.put_frame(pl.concat(frames).group_by("slot").sum().sort("slot"))
            yield GramCounts(language=code, text="wanted", file=file_name)


def count_general(work: Work, sample: GeneralSample) -> Iterator[Record]:
    rows = _sampled(work, sample)
    for code in work.languages:
        yield GramCounts(language=code, text="general", file=work.put_frame(count_grams(find_words(rows[code]))))


def count_alike(work: Work, sample: GeneralSample) -> Iterator[Record]:
    rows = _sampled(work, sample)
    found = likeness_by_language(work, rows)
    rows = rows.filter(np.sum(list(found.values()), axis=0) > 0)
    for code in found:
        yield GramCounts(language=code, text="alike", file=work.put_frame(count_grams(find_words(rows[code]))))


def likeness_by_language(work: Work, rows: pl.DataFrame) -> dict[str, NDArray[np.float64]]:
    return {
        model.language: likeness(np.frombuffer(work.get(model.file), np.int16), find_words(rows[model.language]))
        for model in work.all(LikenessModel)
    }


def _sampled(work: Work, sample: GeneralSample) -> pl.DataFrame:
    rows = work.get_part(sample.part)
    rows = rows.filter(~pl.col("lecture").fill_null(False) & pl.Series(fractions(rows["id"].to_numpy()) < sample.share))
    return rows.select(work.languages).unique(maintain_order=True)


def learn(work: Work) -> Iterator[Record]:
    def total(code: str, text: str) -> NDArray[np.int64]:
        counts = np.zeros(SLOTS, np.int64)
        for record in work.all(GramCounts):
            if (record.language, record.text) == (code, text):
                found = work.get_frame(record.file)
                counts[found["slot"].to_numpy()] += found["count"].to_numpy()
        return counts

    sizes = {code: total(code, "wanted").sum() for code in work.languages}
    if not (most := max(sizes.values())):
        raise UserError(f"--like has no text in {' or '.join(work.languages)}")
    for code, size in sizes.items():
        if size >= LEAST_SHARE * most:
            weights = learn_weights(total(code, "wanted"), total(code, "general"), total(code, "alike"))
            yield LikenessModel(language=code, file=work.put(weights.tobytes(), "weights"))
