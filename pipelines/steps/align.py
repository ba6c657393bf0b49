"""Learn a lexicon from a sample of the lectures, and align every lecture with it."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from pipelines.core.records import Part, Record
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.encoder import encoder_steps
from pipelines.steps.lexicons import load_model, saved_lexicon
from pipelines.steps.read_lectures import Tracks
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


def align_steps(job: Job) -> list[Step]:
    return [
        *encoder_steps(job),
        Gather(
            "Sample lectures",
            sample_lectures,
            reads=(Tracks, Part),
            gives=(LectureSample, AlignmentLexicon),
            settings=("adequacy.lexicon",),
            cached=False,
        ),
        Map("Learn words for aligning", learn, takes=LectureSample, gives=(AlignmentLexicon,)),
        Map("Align", align, takes=Tracks, reads=(AlignmentLexicon,), gives=(Part,), settings=("skip",)),
    ]


def sample_lectures(work: Work) -> Iterator[Record]:
    tracks, parts = work.all(Tracks), work.all(Part)
    for pair in sorted({pair for record in tracks for pair in record.to_align}):
        if saved := saved_lexicon(work, pair):
            yield AlignmentLexicon(pair=pair, file=saved)
            continue
        chosen, share = choose_parts(tracks, partial(_lecture_rows, pair), SAMPLE_SENTENCES)
        bitexts = parts[:: len(parts) // BITEXT_PARTS + 1] if share == 1 else []
        yield LectureSample(pair=pair, sentences=[record.sentences for record in chosen], share=share, bitexts=bitexts)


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


def align(work: Work, task: Tracks) -> Iterator[Record]:
    lexicons = {found.pair: load_model(work, found.file, found.pair).lexicon for found in work.all(AlignmentLexicon)}
    sentences = work.get_frame(task.sentences)
    numbers, missing = [], []
    for name, tracks in _lectures(sentences).items():
        (leading, lead), *others = tracks.items()
        beads = {
            code: align_tracks(
                lexicons[f"{leading}-{code}"], lead, track, test_lecture="other-lecture" not in work.settings.skip
            )
            for code, track in others
        }
        numbers += place_sentences(len(lead.sentences), [(len(track.sentences), beads[code]) for code, track in others])
        reasons = {leading: "unaligned"} | {
            code: "other-lecture" if found is None else "unaligned" for code, found in beads.items()
        }
        missing.append((name, *map(reasons.get, work.languages)))
    rows = wide_rows(
        sentences.with_columns(
            row=np.concatenate(numbers), position=pl.int_range(1, pl.len() + 1).over("document", "language")
        ),
        pl.DataFrame(missing, dict.fromkeys(("document", *work.languages), pl.String), orient="row"),
        work.languages,
    ).join(work.get_frame(task.lectures), on="document", maintain_order="left")
    rows = rows.with_columns(
        Ids(work.languages).assign(rows),
        *(
            pl.when(pl.col(code) != "").then(f"{code}_{name}").alias(f"{code}_{name}")
            for code in work.languages
            for name in ("origin", "translator")
        ),
    )
    yield work.put_part(rows, task.order)


def _lectures(sentences: pl.DataFrame) -> dict[str, dict[str, Track]]:
    """Each lecture's tracks, in the order of the rows."""
    lectures: dict[str, dict[str, Track]] = {}
    start = 0
    for name, language, count in sentences.group_by("document", "language", maintain_order=True).len().iter_rows():
        lectures.setdefault(name, {})[language] = Track(language, sentences.slice(start, count))
        start += count
    return lectures
