"""Write the shards of every corpus, and the rejected rows, into the work folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pipelines.core.records import Ordered, Part, Record
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.output.ledger import is_published
from pipelines.report.summary import summarise
from pipelines.steps.filter import Verdicts
from pipelines.steps.measure import PartScores
from pipelines.steps.subwords import SubwordModel
from schemas import columns
from schemas.corpora import Corpora
from schemas.manifest import Corpus, Credit
from schemas.part import by_people, part_schema
from schemas.row import SPLITS, row_schema
from transforms.arrays.row_ids import format_ids
from transforms.export import WrittenFile, write_corpora, write_table
from transforms.filters.base import Filter
from transforms.storage.dataset import REJECTED

# A corpus is cut into about this many shards, so that several workers write it, unless they would be tiny.
USUAL_SHARDS, FEWEST_SHARD_ROWS = 8, 4096
# What one task writes, over all corpora, which bounds its memory. Three languages write nine cells for a row.
MOST_SHARD_CELLS = 150_000


class Shard(Ordered):
    parts: list[tuple[Part, PartScores, Verdicts]]
    first: bool


class Staged(Record):
    """A finished file that waits for its name."""

    file: str
    # A corpus and a split, or `rejected` twice.
    folder: str
    split: str
    order: tuple[str, int, int]
    written: WrittenFile
    is_shard: bool = True

    def path(self, number: int, count: int) -> str:
        """Its name in the dataset, as one of so many files of its split and format."""
        place = f"-{number:05}-of-{count:05}" if self.is_shard else ""
        return f"{self.folder}/{self.split}{place}.{self.written.suffix}"


class ShardSummary(Ordered):
    """What the report needs to know of a shard."""

    file: str
    shard: Shard


@dataclass(frozen=True)
class StoredShard:
    """A shard as the report reads it."""

    work: Work
    record: ShardSummary

    def summary(self) -> bytes:
        return self.work.get(self.record.file)

    def rows_at(self, places: NDArray[np.intp]) -> pl.DataFrame:
        found, start = [], 0
        for part, _, verdicts in self.record.shard.parts:
            if len(own := places[(places >= start) & (places < start + part.rows)]):
                found.append(self.work.get_part(part, verdicts)[own - start])
            start += part.rows
        rows = pl.concat(found, rechunk=True)
        return rows.with_columns(format_ids(rows["id"]))


class ShardTally(Record):
    corpora: dict[str, Corpus]
    credits: list[Credit]
    translators: list[str]

    def counters(self) -> dict[str, int]:
        return {
            f"{name} {fate}": count
            for name, corpus in self.corpora.items()
            for fate, count in {"kept": corpus.kept, **corpus.rejected}.items()
        }


def export_steps(job: Job) -> list[Step]:
    return [
        Gather(
            "Plan shards",
            plan_shards,
            reads=(Part, PartScores, Verdicts),
            gives=(Shard,),
            settings=("pairs", "shards.rows"),
            cached=False,
        ),
        Map(
            "Write shards",
            partial(export, [found for found in job.filters if found.is_built_in()]),
            takes=Shard,
            reads=(SubwordModel,),
            gives=(Staged, ShardSummary, ShardTally),
            settings=("pairs", "formats", "shards"),
            is_elsewhere=is_published,
        ),
    ]


def plan_shards(work: Work) -> Iterator[Record]:
    parts = work.all(Part)
    scores = {found.address: found for found in work.all(PartScores)}
    verdicts = {found.address: found for found in work.all(Verdicts)}
    cells = sum(map(len, work.settings.corpora.values()))
    # A power of two, so that the shards stay as they are while the corpus grows a little.
    usual = 1 << (sum(part.rows for part in parts) // USUAL_SHARDS).bit_length()
    most = min(work.settings.shards.rows, max(usual, FEWEST_SHARD_ROWS), MOST_SHARD_CELLS // cells)
    groups: list[list[Part]] = []
    for part in parts:
        if not groups or sum(member.rows for member in groups[-1]) + part.rows > most:
            groups.append([])
        groups[-1].append(part)
    for number, group in enumerate(groups):
        members = [(part, scores[part.address], verdicts[part.address]) for part in group]
        yield Shard(order=group[0].order, parts=members, first=not number)


def export(filters: Sequence[Filter], work: Work, shard: Shard) -> Iterator[Record]:
    settings, languages, corpora, order = work.settings, work.languages, work.settings.corpora, shard.order
    stem = f"parts/{work.key}"

    def staged(name: str, folder: str, split: str, number: int, files: list[WrittenFile]) -> Iterator[Staged]:
        for written in files:
            work.written.append(f"{name}.{written.suffix}")
            yield Staged(file=work.written[-1], folder=folder, split=split, order=(*order, number), written=written)

    rows = pl.concat((_decided(work, *member) for member in shard.parts), how="vertical_relaxed", rechunk=True)
    yield ShardSummary(file=work.put(summarise(rows, corpora, filters), "summary"), order=order, shard=shard)

    # Writing needs none of the filters' scores.
    of_verdict = columns.kept, columns.reason, columns.detail, columns.score
    verdicts = [column(corpus) for column in of_verdict for corpus in corpora]
    rows = rows.select(*part_schema(languages), *verdicts).with_columns(format_ids(rows["id"]))
    rejected = pl.concat(_rejected(rows, corpus, languages) for corpus in corpora)
    if len(rejected) or shard.first:
        name = f"{stem}-{REJECTED}"
        yield from staged(name, REJECTED, REJECTED, 0, write_table(rejected, work.url(name)))

    models = {model.language: work.get(model.file) for model in work.all(SubwordModel)}
    for piece in write_corpora(rows, corpora, work.url(stem), ("parquet", *settings.formats), models, settings.shards):
        name = stem + piece.stem.removeprefix(work.url(stem))
        yield from staged(name, piece.corpus, piece.split, piece.number, piece.files)
    yield _tally(shard, rows, rejected, corpora)


def _tally(shard: Shard, rows: pl.DataFrame, rejected: pl.DataFrame, corpora: Corpora) -> ShardTally:
    counts = {}
    for corpus, members in corpora.items():
        kept = rows.select("split", by_people=by_people(members)).filter(rows[columns.kept(corpus)])
        splits, machine_made = kept["split"], kept["split"].filter(~kept["by_people"])
        counts[corpus] = Corpus(
            read=sum(scores.read[corpus] for _, scores, _ in shard.parts),
            kept=len(splits),
            rejected=dict(rejected["reason"].filter(rejected["corpus"] == corpus).value_counts().iter_rows()),
            splits={split: int((splits == split).sum()) for split in SPLITS},
            machine_made={split: int((machine_made == split).sum()) for split in SPLITS},
        )
    rows = rows.filter(pl.any_horizontal(columns.kept(corpus) for corpus in corpora))
    credits = rows.group_by("source", "course", "domain", "licence").len("rows")
    translators = {
        name for code in set().union(*corpora.values()) for name in rows[columns.translator(code)].drop_nulls().unique()
    }
    return ShardTally(
        corpora=counts, credits=[Credit(**row) for row in credits.to_dicts()], translators=sorted(translators)
    )


def _decided(work: Work, part: Part, scores: PartScores, verdicts: Verdicts) -> pl.DataFrame:
    return work.get_part(part, scores, verdicts)


def _rejected(rows: pl.DataFrame, corpus: str, languages: tuple[str, ...]) -> pl.DataFrame:
    return (
        rows.lazy()
        .filter(pl.col(columns.reason(corpus)).is_not_null())
        .with_columns(
            corpus=pl.lit(corpus),
            reason=columns.reason(corpus),
            detail=columns.detail(corpus),
            score=columns.score(corpus),
        )
        .select("corpus", "reason", "detail", *row_schema(languages))
        .collect()
    )
