"""Price batches of distinct sentences, refuse a run over budget, and translate them."""

import math
import sys
import time
from collections.abc import Iterator

import polars as pl

from pipelines.core.records import Attachment, Estimate, Record
from pipelines.core.work import Work
from pipelines.steps.translate_setup import TranslatorSetup
from schemas.translation import Method
from transforms.translate.interface import Surroundings, Translator
from transforms.translate.local import LocalTranslator
from transforms.translate.price import quote, require_budget
from transforms.translate.sending import Allowance

# Batches are large enough to sort by length, and larger once a bucket has this many in one direction.
BATCHES, BATCH_SENTENCES = 32, 512
# --estimate times a local model on this many.
TIMED_SENTENCES = 32

MADE = pl.Schema(
    dict.fromkeys(("text", "translation", "reason", "detail"), pl.String) | {"terms": pl.Int64, "terms_kept": pl.Int64}
)


class SentenceBatch(Record):
    bucket: int
    source: str
    target: str
    method: Method
    file: str
    # Of what the store cannot answer. The size is in the translator's unit.
    sentences: int
    size: int


class BatchQueue(Record):
    """The batches that one worker translates in a row."""

    batches: list[SentenceBatch]
    # For each batch, what it may send; None if there is no budget.
    allowances: list[int | None]
    # How many queues have work for the translator.
    busy: int


class Translated(Attachment):
    """A batch's translations, addressed to its bucket."""


def priced_batches(work: Work, setup: TranslatorSetup, bucket: int, gaps: pl.DataFrame) -> Iterator[SentenceBatch]:
    for (source, target, method), group in gaps.group_by("source", "target", "method", maintain_order=True):
        direction = setup.for_direction(source, target, method)
        # A repeated sentence is translated once, in the context of its first place.
        texts = group.unique("text", keep="first").sort("store_key", "text")
        count = min(BATCHES, math.ceil(len(texts) / BATCH_SENTENCES))
        # Sentences with one key stay together, because they may make one request.
        number = (pl.col("store_key").rank("min").cast(pl.Int64) - 1) * count // len(texts)
        for batch in texts.select("text", "title", "before", batch=number).partition_by("batch", include_key=False):
            sentences, size = direction.cost(batch["text"], _surroundings(batch))
            labels = {"bucket": bucket, "source": source, "target": target, "method": method}
            yield SentenceBatch(**labels, file=work.put_frame(batch), sentences=sentences, size=size)


def check_price(setup: TranslatorSetup, work: Work) -> Iterator[Record]:
    translator, batches = setup.translator(), work.all(SentenceBatch)
    batches.sort(key=lambda batch: (batch.source, batch.target, batch.method, batch.bucket, batch.file))
    size, budget = sum(batch.size for batch in batches), translator.budget(setup.settings.budget)
    price = quote(translator, sum(batch.sentences for batch in batches), size)
    busy = [batch for batch in batches if batch.sentences]
    if work.settings.estimate:
        over = f"; over translate.budget ({budget:,})" if budget is not None and size > budget else ""
        yield Estimate(label="Price", text=price + over)
        if busy and (speed := _characters_per_second(work, translator, busy[0])):
            yield Estimate(label="Translation time", text=f"about {math.ceil(size / speed / 60):,} min or more")
        return
    print(price, file=sys.stderr, flush=True)
    require_budget(size, budget, translator.unit)
    count = min(len(busy), translator.most_callers or len(busy))
    already_stored = [[batch] for batch in batches if not batch.sentences]
    for queue in [busy[first::count] for first in range(count)] + already_stored:
        # What the budget has to spare is shared out, so that second attempts cannot overspend it either.
        allowances = [None if budget is None else budget * batch.size // max(size, 1) for batch in queue]
        yield BatchQueue(batches=queue, allowances=allowances, busy=count)


def translate_queue(setup: TranslatorSetup, work: Work, queue: BatchQueue) -> Iterator[Record]:
    left = 0.0
    for batch, share in zip(queue.batches, queue.allowances, strict=True):
        direction = setup.for_direction(batch.source, batch.target, batch.method, queue.busy)
        texts = work.get_frame(batch.file)
        direction.allowance = Allowance(Allowance.of(share).left + left)
        made = [
            (m.sentence, m.text, m.reason, m.detail and f"{batch.target}: {m.detail}", len(m.terms), m.terms_kept)
            for m in direction.translate(texts["text"].to_list(), _surroundings(texts))
        ]
        left = direction.allowance.left
        # Sampled or noised text is fit to be a source only, so its mark says how it was made.
        name = direction.translator.name + ("" if batch.method == "beam" else f" ({batch.method})")
        labels = {"source": batch.source, "target": batch.target, "method": batch.method, "translator": name}
        rows = pl.DataFrame(made, MADE, orient="row").with_columns(
            pl.lit(value).alias(key) for key, value in labels.items()
        )
        yield Translated(address=batch.bucket, file=work.put_frame(rows))


def _surroundings(batch: pl.DataFrame) -> dict[str, Surroundings]:
    placed = batch.drop_nulls("before").select("text", "title", "before")
    return {text: Surroundings(title or "", tuple(before)) for text, title, before in placed.iter_rows()}


def _characters_per_second(work: Work, translator: Translator, batch: SentenceBatch) -> float | None:
    """Only a local model is timed: an estimate sends nothing to a service."""
    if not isinstance(translator, LocalTranslator):
        return translator.most_characters_per_second
    texts = work.get_frame(batch.file)["text"].head(TIMED_SENTENCES).to_list()
    translator.translate(texts[:1], batch.source, batch.target)
    started = time.perf_counter()
    translator.translate(texts, batch.source, batch.target)
    return sum(map(len, texts)) / (time.perf_counter() - started)
