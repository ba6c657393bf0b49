"""Train each language's SentencePiece model on a sample of its training text, or take the user's."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from pipelines.core.step import Gather, Record, Step
from pipelines.core.work import Work, cached_map
from pipelines.job import Job
from pipelines.steps.judge import Judged, for_training, in_order
from pipelines.steps.sample import choose_parts
from schemas.errors import UserError
from schemas.export import TOKENISED_FORMATS
from transforms import storage
from transforms.arrays.hashing import fractions
from transforms.text.tokenise import train_subwords

# Training time grows with the sample, and the pieces hardly change beyond this.
SAMPLE_SENTENCES = 20_000


class TextSample(Record):
    language: str
    parts: list[Judged]
    share: float


class SubwordModel(Record):
    language: str
    file: str


def wants_tokens(job: Job) -> bool:
    return bool(set(TOKENISED_FORMATS).intersection(job.settings.formats))


def subword_steps(job: Job) -> list[Step]:
    return [
        Gather("Sample text", Judged, partial(sample_text, job)),
        cached_map(job, "Train subwords", TextSample, train, job.settings.subwords.size),
    ]


def sample_text(job: Job, parts: list[Judged]) -> Iterator[Record]:
    yield from parts
    work = Work(job)
    for code in job.languages:
        if given := job.settings.subwords.model:
            yield SubwordModel(language=code, file=work.put(_given_model(given, code), "model"))
        else:
            chosen, share = choose_parts(in_order(parts), partial(_training_rows, code), SAMPLE_SENTENCES)
            yield TextSample(language=code, parts=chosen, share=share)
    yield work.used()


def _training_rows(code: str, judged: Judged) -> tuple[str, int]:
    return str(judged.measured.part.order), judged.training_cells[code]


def _given_model(path: str, code: str) -> bytes:
    for url in (f"{path}/{code}.model", path):
        if storage.filesystem(url).isfile(url):
            return storage.read_bytes(url)
    raise UserError(f"subwords.model: {path} is neither a model nor a folder with {code}.model")


def train(work: Work, sample: TextSample) -> Iterator[Record]:
    code, sentences = sample.language, []
    for judged in sample.parts:
        lucky = fractions(work.get_frame(judged.measured.scores, [f"{code}.key"]).to_series().to_numpy()) < sample.share
        chosen = work.get_frame(judged.verdicts).select(for_training(code, work.job.languages) & pl.Series(lucky))
        sentences += work.get_part(judged.measured.part)[code].filter(chosen.to_series()).to_list()
    yield SubwordModel(
        language=code, file=work.put(train_subwords(sentences, work.job.settings.subwords.size), "model")
    )
