from collections import defaultdict
from functools import partial

import numpy as np
import polars as pl
import pytest

from pipelines.core import shuffle
from pipelines.core.driver import Driver
from pipelines.core.records import Attachment, Keyed, Record
from pipelines.core.step import GroupByKey
from pipelines.core.work import Work
from tests.building import make_job
from transforms import storage
from transforms.arrays.hashing import mix

ROWS = 400


class Seen(Record):
    rows: list[tuple[int, int, int]]


def see(work, bucket):
    yield Seen(rows=shuffle.read_bucket(work, bucket).select("key", "sender", "row").rows())


class OwnShuffle(Driver):
    """What Dataflow and Spark do."""

    def shuffle(self, step, spans, senders):
        work, grouped = Work(step.context.place, step.context.settings), defaultdict(list)
        for chunk in reversed(list(shuffle.chunks(spans, shuffle.bucket_bits(spans)))):
            for number, block in shuffle.numbered_blocks(work, chunk):
                grouped[number].append(block)
        return [shuffle.bucket_of(work, number, blocks, senders) for number, blocks in grouped.items()]


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.setattr(shuffle, "BUCKET_BYTES", 12_000)
    monkeypatch.setattr(shuffle, "ROUND_BITS", 2)
    return make_job(tmp_path / "in", tmp_path / "out")


def tables(job, count):
    work, chance = Work(job.place, job.settings), np.random.default_rng(count)
    keys = (mix(chance.integers(count * ROWS // 2, size=ROWS).astype(np.uint64)) for _ in range(count))
    return [
        work.put_keyed(Keyed, pl.DataFrame({"key": own}).with_row_index("row"), ("a", n)) for n, own in enumerate(keys)
    ]


def buckets(job, given, driver=Driver):
    step = GroupByKey("See", see, takes=Keyed, gives=(Seen,), cached=False).for_job(job)
    return sorted(record.rows for record in driver().run_plan([step], given[::-1]) if isinstance(record, Seen))


@pytest.mark.parametrize("count", [1, 5, 40])
def test_a_key_is_in_one_bounded_bucket_in_the_inputs_order_on_any_engine(job, count):
    given = tables(job, count)
    found, places = buckets(job, given), {table.address: number for number, table in enumerate(given)}
    assert found == buckets(job, given, OwnShuffle)
    assert sum(map(len, found)) == count * ROWS
    assert sum(len({key for key, _, _ in rows}) for rows in found) == len({key for rows in found for key, _, _ in rows})
    for rows in found:
        order = [(places[sender], row) for _, sender, row in rows]
        assert order == sorted(order)
        assert len(rows) < 3 * ROWS


def test_requests_do_not_grow_with_the_square_of_the_rows(job, monkeypatch):
    reads, real = [], storage.read_bytes
    monkeypatch.setattr(storage, "read_bytes", lambda *given: reads.append(given) or real(*given))
    counts = []
    for size in (32, 128):
        reads.clear()
        buckets(job, tables(job, size))
        counts.append(len(reads))
    # Four times the rows, and one more round.
    assert counts[1] < 7 * counts[0]


def test_each_addressee_gets_its_own_rows(job):
    work = Work(job.place, job.settings)
    rows = pl.DataFrame({"key": pl.Series([7, 2**63 + 1, 7], dtype=pl.UInt64), "text": ["a", "b", "c"]})
    step = GroupByKey("Deliver", partial(shuffle.deliver, Attachment), takes=Keyed, gives=(Attachment,)).for_job(job)
    made = Driver().run_plan([step], [work.put_keyed(Keyed, rows, ("a", 0))])
    found = {own.address: work.get_frame(own.file)["text"].to_list() for own in made if isinstance(own, Attachment)}
    assert found == {7: ["a", "c"], 2**63 + 1: ["b"]}
