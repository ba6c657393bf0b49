"""Learn the aligner's model for each pair of languages from a sample of the lectures."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import polars as pl

from pipelines.core.records import Part, Record
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.encoder import EncoderVersion
from pipelines.steps.lexicons import load_model, saved_lexicon
from pipelines.steps.read_lectures import Tracks
from pipelines.steps.sample import choose_parts
from transforms.align.learn import SAMPLE_SENTENCES, learn_model
from transforms.align.rows import pairs_to_align, track_groups
from transforms.align.track import Track
from transforms.arrays.hashing import fractions, hash_texts
from transforms.encoder.encoder import load_encoder

# Bitexts in the same run help most when the lectures are few.
BITEXT_PARTS, BITEXT_ROWS = 4, 2500


class SentencesToAlign(Record):
    """For each pair of languages, the sentences in a bundle's lectures that need it aligned."""

    tracks: Tracks
    counts: dict[str, int]

    def sort_key(self) -> object:
        return self.tracks.order


class LectureSample(Record):
    pair: str
    sentences: list[str]
    share: float
    bitexts: list[Part]
    saved: str | None


class LearntAligner(Record):
    pair: str
    file: str


def learn_alignment_steps(job: Job) -> list[Step]:
    counting = partial(count_sentences, job.translates)
    return [
        Map("Count sentences", counting, takes=Tracks, gives=(SentencesToAlign,), settings=("pairs",), cached=False),
        Gather(
            "Sample lectures",
            sample_lectures,
            reads=(SentencesToAlign, Part),
            gives=(LectureSample,),
            settings=("adequacy.lexicon",),
            cached=False,
        ),
        Map(
            "Learn words for aligning",
            learn,
            takes=LectureSample,
            reads=(EncoderVersion,),
            gives=(LearntAligner,),
            settings=("adequacy.model",),
        ),
    ]


def count_sentences(translating: bool, work: Work, tracks: Tracks) -> Iterator[Record]:
    counts: Counter[str] = Counter()
    for lecture in lectures_in(work.get_frame(tracks.sentences, ["document", "language"]), work.languages).values():
        for first, second in pairs_to_align(
            track_groups(list(lecture), work.settings.corpora, translating=translating)
        ):
            counts[f"{first}-{second}"] += len(lecture[first].sentences)
    yield SentencesToAlign(tracks=tracks, counts=counts)


def sample_lectures(work: Work) -> Iterator[Record]:
    bundles, parts = work.all(SentencesToAlign), work.all(Part)
    for pair in sorted({pair for bundle in bundles for pair in bundle.counts}):
        chosen, share = choose_parts(bundles, partial(_lecture_rows, pair), SAMPLE_SENTENCES)
        yield LectureSample(
            pair=pair,
            sentences=[bundle.tracks.sentences for bundle in chosen],
            share=share,
            bitexts=parts[:: len(parts) // BITEXT_PARTS + 1] if share == 1 else [],
            saved=saved_lexicon(work, pair),
        )


def _lecture_rows(pair: str, bundle: SentencesToAlign) -> tuple[str, int]:
    return bundle.tracks.order[0], bundle.counts.get(pair, 0)


def learn(work: Work, sample: LectureSample) -> Iterator[Record]:
    first, second = languages = tuple(sample.pair.split("-"))
    lectures = {
        name: (tracks[first], tracks[second])
        for file in sample.sentences
        for name, tracks in lectures_in(work.get_frame(file), languages).items()
        if len(tracks) == 2
    }
    draws = fractions(hash_texts(name.encode() for name in lectures))
    chosen = [
        pair for pair, draw in zip(lectures.values(), draws, strict=True) if draw <= max(sample.share, draws.min())
    ]
    known = [
        work.get_part(part).filter(pl.col(first) != "", pl.col(second) != "").select(languages).head(BITEXT_ROWS)
        for part in sample.bitexts
    ]
    saved = load_model(work, sample.saved, sample.pair).lexicon if sample.saved else None
    pairs = pl.concat([pl.DataFrame(schema=dict.fromkeys(languages, pl.String)), *known])
    encoder = load_encoder(name, work.place.cache) if (name := work.settings.adequacy.model) else None
    model = learn_model(chosen, pairs, saved, encoder=encoder)
    yield LearntAligner(pair=sample.pair, file=work.put(model.to_bytes(), "aligner"))


def lectures_in(sentences: pl.DataFrame, languages: tuple[str, ...]) -> dict[str, dict[str, Track]]:
    """Each lecture's tracks in these languages, in their order."""
    lectures: dict[str, dict[str, Track]] = {}
    start = 0
    for name, language, count in sentences.group_by("document", "language", maintain_order=True).len().iter_rows():
        lectures.setdefault(name, {})[language] = Track(language, sentences.slice(start, count))
        start += count
    return {name: {code: own[code] for code in languages if code in own} for name, own in lectures.items()}
