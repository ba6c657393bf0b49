"""Pair tracks by their content, where their names do not pair them or pair them wrongly.

Sketches of all the tracks give a few candidates for each, and only those are aligned on trial.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import polars as pl

from pipelines.core.records import Record, Reported
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work, unpack
from pipelines.job import Job
from pipelines.steps.encoder import EncoderVersion
from pipelines.steps.pair_tracks import NewHomes, ReadTracks
from schemas.documents import Pairing
from transforms.align.model import AlignmentModel
from transforms.align.track import Track
from transforms.encoder.encoder import load_encoder
from transforms.pair.candidates import TrackPool, propose_partners
from transforms.pair.choice import Move, PartnerTrial, TrackName, choose_partners
from transforms.pair.trial import try_pair

# Tracks find their partners in the first language, and failing that in the second.
LEADING_LANGUAGES = 2
# One task aligns about this many sentences on trial.
TRIAL_SENTENCES = 20_000


class StoredTrack(NamedTuple):
    document: str
    language: str
    file: str
    first_byte: int
    stop_byte: int


class PartnerSearch(Record):
    first: str
    second: str
    # A document that has one of these is paired through that language.
    earlier: tuple[str, ...]
    bundles: list[ReadTracks]


class Candidates(Record):
    model: str
    pairs: list[tuple[StoredTrack, StoredTrack]]


class Trials(Record):
    trials: list[PartnerTrial]


def pair_steps(job: Job) -> list[Step]:
    if not job.settings.reading.pair_by_content:
        return []
    search = partial(search_partners, trust_names="other-lecture" in job.settings.skip)
    return [
        Gather("List languages to pair", list_searches, reads=(ReadTracks,), gives=(PartnerSearch,), cached=False),
        Map("Search for partners", search, takes=PartnerSearch, gives=(Candidates,)),
        Map(
            "Try partners",
            try_partners,
            takes=Candidates,
            reads=(EncoderVersion,),
            gives=(Trials,),
            settings=("adequacy.model",),
        ),
        Gather("Choose partners", choose, reads=(ReadTracks, Trials), gives=(NewHomes, Reported)),
    ]


def list_searches(work: Work) -> Iterator[Record]:
    for role in sorted({read.role for read in work.all(ReadTracks)}):
        bundles = [read for read in work.all(ReadTracks) if read.role == role]
        present = tuple(code for code in work.languages if any(code in read.languages for read in bundles))
        for at, first in enumerate(present[:LEADING_LANGUAGES]):
            for second in present[at + 1 :]:
                needed = [read for read in bundles if first in read.languages or second in read.languages]
                yield PartnerSearch(first=first, second=second, earlier=present[:at], bundles=needed)


def search_partners(work: Work, search: PartnerSearch, trust_names: bool) -> Iterator[Record]:
    ours, theirs = (_side(work, search, code) for code in (search.first, search.second))
    if ours.tracks.is_empty() or theirs.tracks.is_empty():
        return
    if not (proposal := propose_partners(ours, theirs, trust_names=trust_names)):
        return
    model = work.put(proposal.model.to_bytes(), "model")
    waiting, size = [], 0
    for first, second in proposal.pairs:
        waiting.append((_stored(ours.tracks, first), _stored(theirs.tracks, second)))
        size += ours.lengths[first] + theirs.lengths[second]
        if size >= TRIAL_SENTENCES or (first, second) == proposal.pairs[-1]:
            yield Candidates(model=model, pairs=waiting)
            waiting, size = [], 0


def _side(work: Work, search: PartnerSearch, language: str) -> TrackPool:
    has_earlier = pl.col("language").is_in(search.earlier).any().over("document")
    # A document that repeats another's tracks would only rival it.
    searched = (pl.col("language") == language) & ~has_earlier & (pl.col("paired_elsewhere") == "")
    indexes, sketches, count = [], [], 0
    for read in (read for read in search.bundles if language in read.languages):
        index = work.get_frame(read.index).with_row_index("track").filter(searched)
        index = index.select("track", *StoredTrack._fields, "sentences")
        numbers = index.select("track").with_row_index("number", offset=count)
        sketch = work.get_frame(read.sketches).join(numbers, on="track", maintain_order="left")
        sketches.append(sketch.drop("track").rename({"number": "track"}))
        indexes.append(index)
        count += len(index)
    tracks = pl.concat(indexes, rechunk=True)
    return TrackPool(tracks, sketches, lambda at: _load(work, _stored(tracks, at)))


def _stored(tracks: pl.DataFrame, at: int) -> StoredTrack:
    row = tracks.row(at, named=True)
    return StoredTrack(*(row[name] for name in StoredTrack._fields))


def _load(work: Work, track: StoredTrack) -> Track:
    return Track(track.language, unpack(work.get(track.file, track.first_byte, track.stop_byte)))


def try_partners(work: Work, candidates: Candidates) -> Iterator[Record]:
    model = AlignmentModel.from_bytes(work.get(candidates.model))
    name = work.settings.adequacy.model
    encoder = load_encoder(name, work.place.cache) if name else None
    trials = []
    for first, second in candidates.pairs:
        tracks = _load(work, first), _load(work, second)
        fit = try_pair(model, *tracks, named=first.document == second.document, encoder=encoder)
        trials.append(PartnerTrial(TrackName(*first[:2]), TrackName(*second[:2]), *fit))
    yield Trials(trials=trials)


def choose(work: Work) -> Iterator[Record]:
    if not (trials := [trial for record in work.all(Trials) for trial in record.trials]):
        return
    bundles = work.all(ReadTracks)
    index = pl.concat(work.get_frame(read.index).with_columns(bundle=at) for at, read in enumerate(bundles))
    names = list(map(TrackName._make, index.select("document", "language").iter_rows()))
    moves = choose_partners(names, trials, work.languages)
    homes = {move.track: move.document for move in moves}
    bundle_of = dict(index.select("document", "bundle").iter_rows())
    index = index.with_columns(home=pl.Series([homes.get(name, name.document) for name in names]))
    index = index.with_columns(goes_to=pl.col("home").replace_strict(bundle_of, default=pl.col("bundle")))
    paths = dict(zip(names, index["path"], strict=True))
    # Pages that share a document come in the order of the parts that they translate.
    starts = {(trial.second, trial.first.document): trial.part[0] for trial in trials if trial.named}
    starts |= {(move.track, move.document): move.trial.part[0] for move in moves if move.trial}
    order = pl.Series([starts.get(key, 0.0) for key in zip(names, index["home"], strict=True)])
    index = index.sort(order, maintain_order=True)

    moved = index.filter(pl.col("home") != pl.col("document"))
    by_bundle = index.partition_by("goes_to", as_dict=True)
    for at in sorted({*moved["bundle"], *moved["goes_to"]}):
        yield work.attach(NewHomes, bundles[at], by_bundle.get((at,), index.clear()).drop("bundle", "goes_to"))
    yield Reported(field="documents.paired_by_content", value=_pairings(moves, paths))


def _pairings(moves: list[Move], paths: dict[TrackName, str]) -> list[dict[str, object]]:
    return [
        Pairing(
            path=paths[track],
            language=track.language,
            document=document,
            partner=paths[trial.first],
            strength=trial.strength,
        ).model_dump()
        for track, document, trial in moves
        if trial
    ]
