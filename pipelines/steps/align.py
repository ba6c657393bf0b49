"""Align every lecture's tracks, and make them rows."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

import polars as pl

from pipelines.core.records import Part, Record
from pipelines.core.step import Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.encoder import EncoderVersion
from pipelines.steps.learn_alignment import LearntAligner, lectures_in
from pipelines.steps.read_lectures import Tracks
from pipelines.steps.recognise import IdNames
from schemas import columns
from schemas.part import part_schema
from schemas.row import conform
from transforms.align.aligner import find_beads
from transforms.align.model import AlignmentModel
from transforms.align.rows import lecture_rows, pairs_to_align, track_groups
from transforms.arrays.row_ids import row_ids, text_hashes
from transforms.encoder.encoder import load_encoder


def align_steps(job: Job) -> list[Step]:
    return [
        Map(
            "Align",
            partial(align, job.translates),
            takes=Tracks,
            reads=(LearntAligner, EncoderVersion, IdNames),
            gives=(Part,),
            settings=("pairs", "skip", "adequacy.model"),
        )
    ]


def align(translating: bool, work: Work, bundle: Tracks) -> Iterator[Record]:
    settings, corpora = work.settings, work.settings.corpora
    encoder = load_encoder(settings.adequacy.model, work.place.cache) if settings.adequacy.model else None
    files = {learnt.pair: learnt.file for learnt in work.all(LearntAligner)}
    model = cache(lambda first, second: AlignmentModel.from_bytes(work.get(files[f"{first}-{second}"])))
    beads_of = partial(find_beads, encoder=encoder, test_lecture="other-lecture" not in settings.skip)
    # Lectures with the same languages have the same columns.
    made: dict[tuple[str, ...], dict[str, list[object]]] = defaultdict(lambda: defaultdict(list))
    for name, tracks in lectures_in(work.get_frame(bundle.sentences), work.languages).items():
        if groups := track_groups(list(tracks), corpora, translating=translating):
            beads = {(a, b): beads_of(model(a, b), tracks[a], tracks[b]) for a, b in pairs_to_align(groups)}
            lecture = lecture_rows(tracks, groups, beads)
            for column, values in (lecture | {"document": [name] * len(lecture["position"])}).items():
                made[tuple(tracks)][column] += values
    if made:
        types = {**part_schema(work.languages), "first_text": pl.String(), "occurrence": pl.UInt64()}
        frames = (pl.DataFrame(own, {name: types[name] for name in own}) for own in made.values())
        rows = pl.concat(frames, how="diagonal").sort("document", maintain_order=True)
        yield work.put_part(_described(work, rows, work.get_frame(bundle.lectures)), bundle.order)


def _described(work: Work, rows: pl.DataFrame, lectures: pl.DataFrame) -> pl.DataFrame:
    """Add ids, and what is known of each row's lecture."""
    rows = rows.join(lectures, on="document", maintain_order="left")
    rows = rows.with_columns(
        pl.col("start", "end").fill_nan(None),
        id=row_ids(
            text_hashes(rows["document"].replace(work.one(IdNames).names), rows["first_text"]),
            rows["occurrence"].to_numpy(),
        ),
    )
    rows = conform(rows, part_schema(work.languages)).with_columns(
        pl.when(pl.col(code) != "").then(pl.col(columns.origin(code), columns.translator(code)))
        for code in work.languages
    )
    if "uncertain" in work.settings.skip:
        for code in work.languages:
            certain = pl.col(columns.cell_reason(code)) != "uncertain"
            rows = rows.with_columns(
                pl.when(certain).then(pl.col(columns.cell_reason(code), columns.cell_detail(code)))
            )
    return rows
