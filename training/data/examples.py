"""What the trainer reads: streams of source and target texts, which can be read more than once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import polars as pl
import xxhash

from schemas.training import Direction
from transforms.arrays.hashing import hash_texts

PAIR = pl.Schema({"source": pl.String, "target": pl.String})
FRAME_ROWS = 10_000
# Perplexity is steady well before this many sentences, and is measured at every checkpoint.
DEV_ROWS = 2000
# The share that `build` gives its dev split.
HELD_OUT_SHARE = 0.02


@dataclass(frozen=True)
class Examples:
    name: str
    direction: Direction
    # Starts a new pass, of frames with the columns of `PAIR`.
    read: Callable[[], Iterable[pl.DataFrame]]
    # How often one of these rows is drawn, beside a row of weight 1.
    weight: float = 1.0

    @classmethod
    def of_pairs(
        cls, name: str, direction: Direction, pairs: Callable[[], Iterable[tuple[str, str]]], weight: float = 1.0
    ) -> "Examples":
        """`pairs` must give the same (source, target) texts each time that it is called."""

        def read() -> Iterator[pl.DataFrame]:
            stream = iter(pairs())
            while rows := list(islice(stream, FRAME_ROWS)):
                yield pl.DataFrame(rows, schema=PAIR, orient="row")

        return cls(name, direction, read, weight)

    def count(self) -> int:
        return sum(len(frame) for frame in self.read())

    def has_rows(self) -> bool:
        return any(len(frame) for frame in self.read())

    def where(self, keep: Callable[[pl.DataFrame], pl.Series]) -> "Examples":
        return replace(self, read=lambda: (frame.filter(keep(frame)) for frame in self.read()))

    def sample(self, rows: int) -> pl.DataFrame:
        """The distinct pairs with the lowest hashes, found in flat memory."""
        kept = PAIR.to_frame().with_columns(rank=pl.lit(0, pl.UInt64))
        for frame in self.read():
            ranks = hash_texts((frame["source"] + "\t" + frame["target"]).cast(pl.Binary))
            kept = pl.concat([kept, frame.with_columns(rank=ranks)])
            if len(kept) > 2 * rows:
                # A copy, since each string that is kept would hold on to all the text of its frame.
                kept = kept.unique("rank").bottom_k(rows, by="rank").with_columns(pl.col(PAIR.names()) + "")
        return kept.unique("rank").sort("rank").head(rows).drop("rank")

    def digest(self) -> str:
        """A hash of all that training sees, however the rows are cut into frames."""
        digest = xxhash.xxh3_128(f"{self.direction.model_dump_json()} {self.weight}".encode())
        for frame in self.read():
            digest.update((frame["source"] + "\t" + frame["target"] + "\n").str.join("").item().encode())
        return digest.hexdigest()


def hold_out(examples: list[Examples], direction: Direction) -> tuple[list[Examples], Examples]:
    """Take a dev set out of the examples, for data that comes with none."""
    alike = [part for part in examples if part.direction.source == direction.source]
    alike = [part for part in alike if part.direction.target == direction.target]
    pool = Examples("dev", direction, lambda: (frame for part in alike for frame in part.read()))
    dev = pool.sample(min(DEV_ROWS, int(pool.count() * HELD_OUT_SHARE)))
    # Another direction can hold the same sentence on its other side.
    texts = pl.concat([dev["source"], dev["target"]]).implode()
    rest = [part.where(lambda rows: ~(rows["source"].is_in(texts) | rows["target"].is_in(texts))) for part in examples]
    return rest, replace(pool, read=lambda: [dev])
