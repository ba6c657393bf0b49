"""Group tables by key, for `GroupByKey`. Buckets are ranges of keys, and their number follows the tables' size.

Tasks of bounded size cut their rows into packed blocks by the keys' leading bits. Dataflow and Spark move those
blocks with their own shuffle, in one round. `through_files` moves them through the work folder, in rounds of a small
fan-out, so that no task makes many requests. Either way a bucket has the same rows in the same order.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from math import ceil
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import polars as pl

from pipelines.core.records import Attachment, Keyed, Ordered, Record, Used
from pipelines.core.work import Work, pack, unpack
from transforms import storage

# What one task holds in memory.
BUCKET_BYTES = 24 << 20
# Three rounds of 32 blocks make enough buckets for 800 GB.
ROUND_BITS = 5


class Span(NamedTuple):
    """A packed table in a work file."""

    file: str
    start: int
    end: int
    # The place of a `Keyed` table among all of them. A block has it as a column.
    sender: int | None = None


class Bucket(Ordered):
    spans: list[Span]
    # The address of each `Keyed` table.
    senders: str


class Chunk(Ordered):
    """Rows whose keys share their first `known_bits`, which are to be cut by the next `bits`."""

    spans: list[Span]
    known_bits: int
    bits: int


class Blocks(Ordered):
    """A chunk's blocks, by the number of each one's bucket."""

    spans: dict[int, Span]


def read_bucket(work: Work, bucket: Bucket) -> pl.DataFrame:
    """The rows in the order of their tables, each with its table's address as `sender`."""
    rows = _read(work, bucket.spans)
    return rows.with_columns(sender=work.get_frame(bucket.senders)["address"].gather(rows["sender"]))


def deliver(collection: type[Attachment], work: Work, bucket: Bucket) -> Iterator[Attachment]:
    """The task of a `GroupByKey` whose keys are addresses: it gives each addressee its rows."""
    rows = _read(work, bucket.spans).drop("sender")
    for (address,), own in rows.partition_by("key", as_dict=True, include_key=False).items():
        yield collection(address=address, file=work.put_frame(unpack(pack(own))))


def list_senders(work: Work, tables: Sequence[Keyed]) -> tuple[list[Span], str]:
    tables = sorted(tables, key=attrgetter("order"))
    addresses = pl.Series("address", [table.address for table in tables], pl.UInt64)
    spans = [Span(table.file, 0, table.size, number) for number, table in enumerate(tables)]
    return spans, work.put_frame(addresses.to_frame())


def bucket_bits(spans: Sequence[Span]) -> int:
    return (ceil(sum(span.end - span.start for span in spans) / BUCKET_BYTES) - 1).bit_length()


def chunks(spans: Sequence[Span], bits: int, known_bits: int = 0, bucket: int = 0) -> Iterator[Chunk]:
    ends = accumulate(span.end - span.start for span in spans)
    grouped = defaultdict(list)
    for span, end in zip(spans, ends, strict=True):
        grouped[end // BUCKET_BYTES].append(span)
    for number, members in grouped.items():
        yield Chunk(order=(str(bucket), number), spans=members, known_bits=known_bits, bits=bits)


def cut(work: Work, chunk: Chunk) -> Iterator[tuple[int, bytes]]:
    """Each block of a chunk, after the number of its bucket."""
    rows = _read(work, chunk.spans)
    # In two steps, because a shift by 64 is undefined.
    buckets = rows["key"].to_numpy() >> np.uint64(1) >> np.uint64(63 - chunk.known_bits - chunk.bits)
    for (number,), block in rows.with_columns(_bucket=buckets).partition_by("_bucket", as_dict=True).items():
        yield number, pack(block.drop("_bucket"))


def numbered_blocks(work: Work, chunk: Chunk) -> Iterator[tuple[int, tuple[int, bytes]]]:
    """For an engine's shuffle: each block with its chunk's number, keyed by its bucket."""
    return ((bucket, (chunk.order[1], block)) for bucket, block in cut(work, chunk))


def bucket_of(work: Work, number: int, blocks: Iterable[tuple[int, bytes]], senders: str) -> Bucket:
    """Store the blocks that an engine has brought together."""
    data = pack(pl.concat(unpack(block) for _, block in sorted(blocks)))
    return Bucket(order=("", number), spans=[Span(work.put(data, "keyed"), 0, len(data))], senders=senders)


def files_of(bucket: Bucket) -> Used:
    return Used(files=(bucket.senders, *(span.file for span in bucket.spans)))


def store_blocks(work: Work, chunk: Chunk) -> Iterator[Blocks]:
    blocks = dict(cut(work, chunk))
    file, ends = work.put(b"".join(blocks.values()), "keyed"), accumulate(map(len, blocks.values()))
    spans = {
        number: Span(file, end - len(block), end) for (number, block), end in zip(blocks.items(), ends, strict=True)
    }
    yield Blocks(order=chunk.order, spans=spans)


def through_files(spans: list[Span], senders: str, run: Callable[[list[Chunk]], Iterable[Record]]) -> list[Bucket]:
    """`run` calls `store_blocks` for each chunk of a round."""
    wanted_bits, known_bits, buckets = bucket_bits(spans), 0, {0: spans}
    for rounds_left in range(ceil(wanted_bits / ROUND_BITS), 0, -1):
        bits = ceil((wanted_bits - known_bits) / rounds_left)
        made = run([chunk for number, own in buckets.items() for chunk in chunks(own, bits, known_bits, number)])
        buckets = {}
        for blocks in sorted((found for found in made if isinstance(found, Blocks)), key=attrgetter("order")):
            for number, span in blocks.spans.items():
                buckets.setdefault(number, []).append(span)
        known_bits += bits
    return [Bucket(order=("", number), spans=own, senders=senders) for number, own in buckets.items()]


def _read(work: Work, spans: Sequence[Span]) -> pl.DataFrame:
    def table(span: Span) -> pl.DataFrame:
        rows = unpack(work.get(span.file, span.start, span.end))
        return rows if span.sender is None else rows.with_columns(sender=pl.lit(span.sender, pl.UInt32))

    tables = map(table, spans) if storage.is_local(work.place.work) else storage.each(table, spans)
    return pl.concat(tables, rechunk=True)
