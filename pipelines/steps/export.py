"""Write the shards of every corpus, and the rejected rows, into the work folder."""

from collections.abc import Iterator
from functools import partial

import polars as pl
import xxhash
from pydantic_core import to_json

from pipelines.core.records import Part
from pipelines.core.shuffle import Span, collect, slice_of_each
from pipelines.core.step import Gather, Map, Record, Step, of_type
from pipelines.core.work import Work, run_cached
from pipelines.job import Job
from pipelines.output.ledger import Ledger
from pipelines.report import summarise
from pipelines.steps.judge import Judged, Losses, in_order
from pipelines.steps.subwords import SubwordModel
from schemas.languages import corpora
from schemas.manifest import Corpus, Credit
from schemas.part import by_people
from schemas.row import SPLITS, row_schema
from transforms import storage
from transforms.arrays.row_ids import format_ids
from transforms.export import WrittenFile, write_corpora, write_table
from transforms.splits.deduplicate import LOSS, apply_losses

REJECTED = "rejected"
# A corpus is cut into about this many shards, so that several workers write it, unless they would be tiny.
USUAL_SHARDS, FEWEST_SHARD_ROWS = 8, 4096
# What one task writes, over all corpora, which bounds its memory. Three languages write nine cells for a row.
MOST_SHARD_CELLS = 150_000


class Settled(Record):
    """A part with all that was decided about it."""

    part: Part
    scores: str
    verdicts: str
    losses: list[Span]
    read: dict[str, int]


class Shard(Record):
    parts: list[Settled]
    subwords: dict[str, str]
    first: bool


class Staged(Record):
    """A finished file that waits for its name."""

    file: str
    # A corpus and a split, or `rejected` twice.
    folder: str
    split: str
    order: tuple[str, int, int]
    written: WrittenFile


class Summary(Record):
    """What the report needs to know of a shard."""

    file: str
    order: tuple[str, int]


class Tally(Record):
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
        Gather("Plan shards", (Judged, Losses, SubwordModel), partial(plan_shards, job)),
        Map("Write shards", Shard, partial(_export_unless_done, job)),
    ]


def plan_shards(job: Job, records: list[Judged | Losses | SubwordModel]) -> Iterator[Record]:
    parts = in_order(of_type(records, Judged))
    losses = [record.slices for record in of_type(records, Losses)]
    models = sorted(of_type(records, SubwordModel), key=lambda model: model.language)
    yield from models
    cells = sum(map(len, corpora(job.languages).values()))
    # A power of two, so that the shards stay as they are while the corpus grows a little.
    usual = 1 << (sum(judged.measured.part.rows for judged in parts) // USUAL_SHARDS).bit_length()
    most = min(job.settings.shards.rows, max(usual, FEWEST_SHARD_ROWS), MOST_SHARD_CELLS // cells)
    groups: list[list[Settled]] = []
    for number, judged in enumerate(parts):
        spans = slice_of_each(losses, number)
        settled = Settled(
            **judged.measured.model_dump(include={"part", "scores", "read"}), verdicts=judged.verdicts, losses=spans
        )
        if not groups or sum(member.part.rows for member in groups[-1]) + settled.part.rows > most:
            groups.append([])
        groups[-1].append(settled)
    for number, group in enumerate(groups):
        yield Shard(parts=group, subwords={model.language: model.file for model in models}, first=not number)


def _export_unless_done(job: Job, shard: Shard) -> Iterator[Record]:
    ledger = Ledger.load(job)
    depends_on = "export", job.settings.formats, job.settings.shards
    return run_cached(job, export, depends_on, shard, lambda url: storage.exists(url) or bool(ledger.intact(job, url)))


def export(work: Work, shard: Shard) -> Iterator[Record]:
    job, order = work.job, shard.parts[0].part.order
    settings, languages = job.settings, job.languages
    stem = f"parts/{xxhash.xxh3_128_hexdigest(to_json([job.code_version, languages, settings.shards, shard]))}"

    def staged(name: str, folder: str, split: str, number: int, files: list[WrittenFile]) -> Iterator[Staged]:
        for written in files:
            work.written.append(f"{name}.{written.suffix}")
            yield Staged(file=work.written[-1], folder=folder, split=split, order=(*order, number), written=written)

    rows = pl.concat((_decided(work, settled) for settled in shard.parts), rechunk=True)
    rejected = pl.concat(_rejected(rows, corpus, languages) for corpus in corpora(languages))
    if len(rejected) or shard.first:
        name = f"{stem}-{REJECTED}"
        yield from staged(name, REJECTED, REJECTED, 0, write_table(rejected, work.url(name)))

    models = {code: work.get(file) for code, file in shard.subwords.items()}
    kept = {name: rows.filter(f"{name}.kept").with_columns(score=f"{name}.score") for name in corpora(languages)}
    formats = ("parquet", *settings.formats)
    for piece in write_corpora(rows, corpora(languages), work.url(stem), formats, models, settings.shards):
        name = stem + piece.stem.removeprefix(work.url(stem))
        yield from staged(name, piece.corpus, piece.split, piece.number, piece.files)
    yield Summary(file=work.put(summarise(kept, rejected, languages), "summary"), order=order)
    yield _tally(shard, rows, kept, rejected, languages)


def _tally(
    shard: Shard, rows: pl.DataFrame, kept: dict[str, pl.DataFrame], rejected: pl.DataFrame, languages: tuple[str, ...]
) -> Tally:
    counts = {}
    for corpus, members in corpora(languages).items():
        splits = kept[corpus]["split"]
        machine_made = splits.filter(kept[corpus].select(~by_people(members)).to_series())
        counts[corpus] = Corpus(
            read=sum(settled.read[corpus] for settled in shard.parts),
            kept=len(splits),
            rejected=dict(rejected["reason"].filter(rejected["corpus"] == corpus).value_counts().iter_rows()),
            splits={split: int((splits == split).sum()) for split in SPLITS},
            machine_made={split: int((machine_made == split).sum()) for split in SPLITS},
        )
    rows = rows.filter(pl.any_horizontal(f"{corpus}.kept" for corpus in kept))
    credits = rows.group_by("source", "course", "domain", "licence").len("rows")
    translators = {name for code in languages for name in rows[f"{code}_translator"].drop_nulls().unique()}
    return Tally(corpora=counts, credits=[Credit(**row) for row in credits.to_dicts()], translators=sorted(translators))


def _decided(work: Work, settled: Settled) -> pl.DataFrame:
    verdicts = apply_losses(
        work.get_frame(settled.verdicts), collect(work, settled.losses, LOSS)[0], work.job.languages
    )
    rows = work.get_part(settled.part)
    lengths = work.get_frame(settled.scores, [f"{code}.words" for code in work.job.languages])
    return rows.with_columns(format_ids(rows["id"]), *verdicts, *lengths)


def _rejected(rows: pl.DataFrame, corpus: str, languages: tuple[str, ...]) -> pl.DataFrame:
    return (
        rows.lazy()
        .filter(pl.col(f"{corpus}.reason").is_not_null())
        .with_columns(corpus=pl.lit(corpus), **{name: f"{corpus}.{name}" for name in ("reason", "detail", "score")})
        .select("corpus", "reason", "detail", *row_schema(languages))
        .collect()
    )
