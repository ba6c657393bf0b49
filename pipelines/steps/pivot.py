"""`--pivot`: keys are shuffled to find each row's partner, and only the cells that join another row are moved."""

from collections.abc import Iterator
from operator import attrgetter

import numpy as np
import polars as pl

from pipelines.core.records import Part
from pipelines.core.shuffle import (
    Scattered,
    Span,
    buckets,
    collect,
    collect_rows,
    scatter,
    scatter_by_key,
    scatter_rows,
    slice_of_each,
)
from pipelines.core.step import Gather, Record, Step, of_type
from pipelines.core.work import Work, cached_map
from pipelines.job import Job
from schemas.errors import UserError
from transforms.pair.pivot import JOIN, OFFER, guest_schema, joins, offers, take_in


class Offered(Record):
    part: Part
    keys: Scattered


class OfferBucket(Record):
    # One span of offers for each part, in the parts' order.
    spans: list[Span]


class Joins(Record):
    # One slice for each part, of its rows that move.
    slices: Scattered


class ToSend(Record):
    part: Part
    joins: list[Span]
    parts: int


class Sent(Record):
    sender: ToSend
    # One slice for each part, of the rows that move to it.
    guests: Scattered


class ToReceive(Record):
    sender: ToSend
    guests: list[Span]


def pivot_steps(job: Job) -> list[Step]:
    if len(job.languages) < 3:
        raise UserError("--pivot joins bitexts on the first of --languages, so it needs three languages or more")
    return [
        cached_map(job, "Key the pivot language", Part, offer),
        Gather("Group pivot keys", Offered, group_offers),
        cached_map(job, "Match bitexts", OfferBucket, match),
        Gather("Hand out matches", (Offered, Joins), hand_out_joins),
        cached_map(job, "Send cells", ToSend, send),
        Gather("Hand out cells", Sent, hand_out_guests),
        cached_map(job, "Join bitexts", ToReceive, receive),
    ]


def offer(work: Work, part: Part) -> Iterator[Record]:
    records = offers(work.get_part(part), work.job.languages)
    yield Offered(part=part, keys=scatter_by_key(work, records)) if len(records) else part


def group_offers(parts: list[Offered]) -> Iterator[Record]:
    yield from parts
    files = [offered.keys for offered in sorted(parts, key=attrgetter("part.order"))]
    yield from (OfferBucket(spans=spans) for spans in buckets(files))


def match(work: Work, bucket: OfferBucket) -> Iterator[Record]:
    yield Joins(slices=scatter(work, *joins(*collect(work, bucket.spans, OFFER)), len(bucket.spans)))


def hand_out_joins(records: list[Offered | Joins]) -> Iterator[Record]:
    parts = sorted((record.part for record in of_type(records, Offered)), key=attrgetter("order"))
    files = [record.slices for record in of_type(records, Joins)]
    yield from (ToSend(part=part, joins=slice_of_each(files, n), parts=len(parts)) for n, part in enumerate(parts))


def send(work: Work, task: ToSend) -> Iterator[Record]:
    moves, _ = collect(work, task.joins, JOIN)
    guests = work.get_part(task.part)[moves["row"].copy()].with_columns(host_row=moves["host_row"].copy())
    guests = guests.select(*guest_schema(work.job.languages))
    yield Sent(sender=task, guests=scatter_rows(work, guests, moves["host_part"], task.parts))


def hand_out_guests(sent: list[Sent]) -> Iterator[Record]:
    files = [record.guests for record in sent if record.guests.offsets[-1]]
    for number, record in enumerate(sorted(sent, key=attrgetter("sender.part.order"))):
        yield ToReceive(sender=record.sender, guests=slice_of_each(files, number))


def receive(work: Work, task: ToReceive) -> Iterator[Record]:
    part, languages = task.sender.part, work.job.languages
    rows = take_in(work.get_part(part), collect_rows(work, task.guests, guest_schema(languages)), languages)
    staying = np.ones(len(rows), np.bool_)
    staying[collect(work, task.sender.joins, JOIN)[0]["row"]] = False
    if staying.any():
        yield work.put_part(rows.filter(pl.Series(staying)), part.order)
