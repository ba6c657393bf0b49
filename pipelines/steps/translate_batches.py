"""Price batches of distinct sentences, refuse a run over budget, and translate them."""

import math
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Self

import polars as pl

from pipelines.core.records import Attachment, Estimate, Record
from pipelines.core.work import Work
from pipelines.job import Job
from schemas.errors import UserError
from schemas.translation import Method, TranslateSettings
from transforms import storage
from transforms.arrays.cores import available_cores
from transforms.text.terms import read_glossary
from transforms.translate import google
from transforms.translate.desk import Desk
from transforms.translate.interface import Translator
from transforms.translate.load import load_translator, require_direction
from transforms.translate.price import quote, spare_characters

# Batches are large enough to sort by length, and larger once a bucket has this many in one direction.
BATCHES, BATCH_SENTENCES = 32, 512
# --estimate times a local model on this many.
TIMED_SENTENCES = 32

MADE = pl.Schema(
    dict.fromkeys(("text", "translation", "reason", "detail"), pl.String) | {"terms": pl.Int64, "terms_kept": pl.Int64}
)


class Batch(Record):
    bucket: int
    source: str
    target: str
    method: Method
    file: str
    # Of what the store cannot answer.
    sentences: int
    characters: int


class Shift(Record):
    """The batches that one worker translates in a row."""

    batches: list[Batch]
    # For each batch, the characters that it may send; None if they are free.
    allowances: list[int | None]
    # How many shifts have work for the translator.
    busy: int


class Translated(Attachment):
    """A batch's translations, addressed to its bucket."""


@dataclass(frozen=True)
class Desks:
    """What a worker needs to make a translator, which cannot itself be sent to one."""

    spec: str
    settings: TranslateSettings
    cache: str
    languages: tuple[str, ...]

    @classmethod
    def of(cls, job: Job) -> Self:
        spec, settings = job.settings.translator or "", job.settings.translate
        if settings.glossary:
            settings = settings.model_copy(update={"glossary": storage.absolute(settings.glossary)})
        return cls(storage.absolute(spec) if Path(spec).is_dir() else spec, settings, job.cache, job.languages)

    @property
    def wants_gpu(self) -> bool:
        return not self.spec.startswith(google.PREFIX) and self.settings.device != "cpu"

    def translator(self, busy: int = 1) -> Translator:
        """Copies of a model that run at once share the machine's cores."""
        cores = available_cores()
        copies = min(max(busy, 1), int(os.environ.get("EDU_CORPUS_WORKERS", cores)))
        threads = self.settings.threads or max(1, cores // copies)
        return load_translator(self.spec, self.settings.model_copy(update={"threads": threads}), self.cache)

    def directions(self) -> list[tuple[str, str]]:
        translator = self.translator()
        if self.settings.back_translation == "sampling" and not translator.can_sample:
            raise UserError(f"{translator.name} cannot sample: set translate.back_translation to beam or noise")
        return [pair for pair in permutations(self.languages, 2) if translator.supports(*pair)]

    def desk(self, source: str, target: str, method: Method, busy: int = 1) -> Desk:
        translator = self.translator(busy)
        if self.settings.round_trip is not None:
            require_direction(translator, target, source)
        return Desk(
            translator, source, target, self.settings, self.cache, read_glossary(self.settings.glossary), method
        )


def priced_batches(work: Work, desks: Desks, bucket: int, gaps: pl.DataFrame) -> Iterator[Batch]:
    for (source, target, method), group in gaps.group_by("source", "target", "method", maintain_order=True):
        desk = desks.desk(source, target, method)
        texts = group.select("store_key", "text").unique().sort("store_key", "text")
        count = min(BATCHES, math.ceil(len(texts) / BATCH_SENTENCES))
        # Sentences with one key stay together, because they may make one request.
        texts = texts.select("text", batch=(pl.col("store_key").rank("min").cast(pl.Int64) - 1) * count // len(texts))
        for batch in texts.partition_by("batch", include_key=False):
            sentences, characters = desk.cost(batch["text"])
            file = work.put_frame(batch)
            yield Batch(
                bucket=bucket,
                source=source,
                target=target,
                method=method,
                file=file,
                sentences=sentences,
                characters=characters,
            )


def check_price(desks: Desks, work: Work) -> Iterator[Record]:
    translator, batches = desks.translator(), work.all(Batch)
    batches = sorted(batches, key=lambda batch: (batch.source, batch.target, batch.method, batch.bucket, batch.file))
    characters = sum(batch.characters for batch in batches)
    price = quote(translator, sum(batch.sentences for batch in batches), characters)
    busy = [batch for batch in batches if batch.sentences]
    if work.settings.estimate:
        over = translator.dollars_per_million_characters and characters > desks.settings.budget
        yield Estimate(
            label="Price", text=price + (f"; over translate.budget ({desks.settings.budget:,})" if over else "")
        )
        if busy:
            seconds = characters / _characters_per_second(work, translator, busy[0])
            yield Estimate(label="Translation time", text=f"about {math.ceil(seconds / 60):,} min or more")
        return
    print(price, file=sys.stderr, flush=True)
    spare = spare_characters(translator, characters, desks.settings)
    count = min(len(busy), translator.most_callers or len(busy))
    for shift in [busy[first::count] for first in range(count)] + [[batch] for batch in batches if not batch.sentences]:
        # What the budget has to spare is shared out, so that second attempts cannot overspend it either.
        allowances = [
            None if spare is None else b.characters + spare * b.characters // max(characters, 1) for b in shift
        ]
        yield Shift(batches=shift, allowances=allowances, busy=count)


def _characters_per_second(work: Work, translator: Translator, batch: Batch) -> float:
    if translator.most_characters_per_second:
        return translator.most_characters_per_second
    texts = work.get_frame(batch.file)["text"].head(TIMED_SENTENCES).to_list()
    translator.translate(texts[:1], batch.source, batch.target)
    started = time.perf_counter()
    translator.translate(texts, batch.source, batch.target)
    return sum(map(len, texts)) / (time.perf_counter() - started)


def translate_shift(desks: Desks, work: Work, shift: Shift) -> Iterator[Record]:
    for batch, allowance in zip(shift.batches, shift.allowances, strict=True):
        desk = desks.desk(batch.source, batch.target, batch.method, shift.busy)
        desk.allowance = math.inf if allowance is None else allowance
        outcomes = desk.translate(work.get_frame(batch.file)["text"].to_list())
        made = [
            (o.sentence, o.text, o.reason, o.detail and f"{batch.target}: {o.detail}", len(o.terms), o.terms_kept)
            for o in outcomes
        ]
        # Sampled or noised text is fit to be a source only, so its mark says how it was made.
        name = desk.translator.name + ("" if batch.method == "beam" else f" ({batch.method})")
        labels = {"source": batch.source, "target": batch.target, "method": batch.method, "translator": name}
        rows = pl.DataFrame(made, MADE, orient="row").with_columns(
            pl.lit(value).alias(key) for key, value in labels.items()
        )
        yield Translated(address=batch.bucket, file=work.put_frame(rows))
