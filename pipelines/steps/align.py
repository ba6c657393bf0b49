"""Learn a lexicon from a sample of the lectures, and align every lecture with it."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from pipelines.core.records import Part
from pipelines.core.step import Gather, Record, Step, of_type
from pipelines.core.work import Work, cached_map
from pipelines.job import Job
from pipelines.steps.lexicons import load_model, saved_lexicon
from pipelines.steps.read import Tracks
from pipelines.steps.sample import choose_parts
from transforms.align.bootstrap import bootstrap_lexicon
from transforms.align.pair import Track, align_tracks
from transforms.align.rows import place_sentences, wide_rows
from transforms.arrays.hashing import fractions, hash_texts
from transforms.arrays.row_ids import Ids
from transforms.filters.adequacy import AdequacyModel, Calibration
from transforms.filters.base import Cells

# Alignment stops improving well before this many sentences.
SAMPLE_SENTENCES = 10_000
# Bitexts in the same run help most when the lectures are few.
BITEXT_PARTS, BITEXT_ROWS = 4, 2500


class LectureSample(Record):
    pair: str
    sentences: list[str]
    share: float
    bitexts: list[Part]


class AlignmentLexicon(Record):
    pair: str
    file: str


class ToAlign(Record):
    tracks: Tracks
    lexicons: dict[str, str]


def align_steps(job: Job) -> list[Step]:
    return [
        Gather("Sample lectures", (Tracks, Part), partial(sample_lectures, job)),
        cached_map(job, "Learn words for aligning", LectureSample, learn),
        Gather("Hand out lexicons", (Tracks, AlignmentLexicon), hand_out),
        cached_map(job, "Align", ToAlign, align, "other-lecture" in job.settings.skip),
    ]


def sample_lectures(job: Job, records: list[Tracks | Part]) -> Iterator[Record]:
    yield from records
    records = sorted(records, key=lambda record: record.order)
    tracks, parts = of_type(records, Tracks), of_type(records, Part)
    work = Work(job)
    for pair in sorted({pair for record in tracks for pair in record.to_align}):
        if saved := saved_lexicon(work, pair):
            yield AlignmentLexicon(pair=pair, file=saved)
            continue
        chosen, share = choose_parts(tracks, partial(_lecture_rows, pair), SAMPLE_SENTENCES)
        bitexts = parts[:: len(parts) // BITEXT_PARTS + 1] if share == 1 else []
        yield LectureSample(pair=pair, sentences=[record.sentences for record in chosen], share=share, bitexts=bitexts)
    yield work.used()


def _lecture_rows(pair: str, tracks: Tracks) -> tuple[str, int]:
    return tracks.order[0], tracks.to_align.get(pair, 0)


def learn(work: Work, sample: LectureSample) -> Iterator[Record]:
    first, second = languages = sample.pair.split("-")
    lectures = {
        name: (tracks[first], tracks[second])
        for file in sample.sentences
        for name, tracks in _lectures(work.get_frame(file).filter(pl.col("language").is_in(languages))).items()
        if len(tracks) == 2
    }
    luck = fractions(hash_texts(name.encode() for name in lectures))
    chosen = [
        tracks for tracks, place in zip(lectures.values(), luck, strict=True) if place <= max(sample.share, luck.min())
    ]
    known = [
        work.get_part(part).filter(pl.col(first) != "", pl.col(second) != "").select(languages).head(BITEXT_ROWS)
        for part in sample.bitexts
    ]
    lexicon, pairs = bootstrap_lexicon(
        chosen, pl.concat([pl.DataFrame(schema=dict.fromkeys(languages, pl.String)), *known])
    )
    model = AdequacyModel(lexicon, Calibration(len(pairs)))
    yield AlignmentLexicon(
        pair=sample.pair, file=work.put(model.save(*(Cells(code, pairs[code]) for code in languages)), "parquet")
    )


def hand_out(records: list[Tracks | AlignmentLexicon]) -> Iterator[Record]:
    lexicons = {record.pair: record.file for record in of_type(records, AlignmentLexicon)}
    for tracks in of_type(records, Tracks):
        yield ToAlign(tracks=tracks, lexicons={pair: lexicons[pair] for pair in sorted(tracks.to_align)})


def align(work: Work, task: ToAlign) -> Iterator[Record]:
    job = work.job
    lexicons = {pair: load_model(job, file, pair).lexicon for pair, file in task.lexicons.items()}
    sentences = work.get_frame(task.tracks.sentences)
    numbers, missing = [], []
    for name, tracks in _lectures(sentences).items():
        (leading, lead), *others = tracks.items()
        beads = {
            code: align_tracks(
                lexicons[f"{leading}-{code}"], lead, track, test_lecture="other-lecture" not in job.settings.skip
            )
            for code, track in others
        }
        numbers += place_sentences(len(lead.sentences), [(len(track.sentences), beads[code]) for code, track in others])
        reasons = {leading: "unaligned"} | {
            code: "other-lecture" if found is None else "unaligned" for code, found in beads.items()
        }
        missing.append((name, *map(reasons.get, job.languages)))
    rows = wide_rows(
        sentences.with_columns(
            row=np.concatenate(numbers), position=pl.int_range(1, pl.len() + 1).over("document", "language")
        ),
        pl.DataFrame(missing, dict.fromkeys(("document", *job.languages), pl.String), orient="row"),
        job.languages,
    ).join(work.get_frame(task.tracks.lectures), on="document", maintain_order="left")
    rows = rows.with_columns(
        Ids(job.languages).assign(rows),
        *(
            pl.when(pl.col(code) != "").then(f"{code}_{name}").alias(f"{code}_{name}")
            for code in job.languages
            for name in ("origin", "translator")
        ),
    )
    yield work.put_part(rows, task.tracks.order)


def _lectures(sentences: pl.DataFrame) -> dict[str, dict[str, Track]]:
    """Each lecture's tracks, in the order of the rows."""
    lectures: dict[str, dict[str, Track]] = {}
    start = 0
    for name, language, count in sentences.group_by("document", "language", maintain_order=True).len().iter_rows():
        lectures.setdefault(name, {})[language] = Track(language, sentences.slice(start, count))
        start += count
    return lectures
