"""Align every lecture's tracks, and make them rows."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial

import polars as pl

from pipelines.core.records import Part, Record
from pipelines.core.step import Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.encoder import EncoderVersion
from pipelines.steps.learn_alignment import LearntAligner, lectures_in
from pipelines.steps.read_lectures import Tracks, corpora_by_lecture
from pipelines.steps.recognise import IdNames
from schemas import columns
from schemas.part import part_schema
from schemas.row import conform
from transforms import storage
from transforms.align.aligner import find_beads
from transforms.align.model import AlignmentModel
from transforms.align.rows import lecture_rows, pairs_to_align, track_groups
from transforms.align.track import Track
from transforms.arrays.row_ids import row_ids, text_hashes
from transforms.encoder.encoder import load_encoder

# A process keeps this many for its next bundle. Each takes about 10 MB.
KEPT_MODELS = 12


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
    settings = work.settings
    encoder = load_encoder(settings.adequacy.model, work.place.cache) if settings.adequacy.model else None
    files = {learnt.pair: learnt.file for learnt in work.all(LearntAligner)}
    beads_of = partial(find_beads, encoder=encoder, test_lecture="other-lecture" not in settings.skip)
    facts = work.get_frame(bundle.lectures)
    corpora = corpora_by_lecture(facts, settings.corpora)
    # Lectures with the same languages and corpora are made into rows together.
    alike: dict[tuple[tuple[str, ...], ...], dict[str, dict[str, Track]]] = defaultdict(dict)
    for name, tracks in lectures_in(work.get_frame(bundle.sentences), work.languages).items():
        alike[tuple(tracks), tuple(corpora[name])][name] = tracks
    made = []
    for (present, _), lectures in alike.items():
        if groups := track_groups(present, corpora[next(iter(lectures))], translating=translating):
            beads = {}
            for first, second in pairs_to_align(groups):
                model = _load_model(work.url(files[f"{first}-{second}"]))
                beads[first, second] = [beads_of(model, tracks[first], tracks[second]) for tracks in lectures.values()]
            made.append(lecture_rows(lectures, groups, beads))
    if made:
        rows = pl.concat(made, how="diagonal").sort("document", maintain_order=True)
        yield work.put_part(_described(work, rows, facts), bundle.order)


@lru_cache(KEPT_MODELS)
def _load_model(url: str) -> AlignmentModel:
    """A work file is named by its content, so what is kept cannot go stale."""
    return AlignmentModel.from_bytes(storage.read_bytes(url))


def _described(work: Work, rows: pl.DataFrame, lectures: pl.DataFrame) -> pl.DataFrame:
    """Add ids, and what is known of each row's lecture."""
    rows = rows.join(lectures, on="document", maintain_order="left")
    hashes = text_hashes(rows["document"].replace(work.one(IdNames).names), rows["first_text"])
    rows = rows.with_columns(row_ids(hashes, rows["occurrence"].to_numpy()))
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
