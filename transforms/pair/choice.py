"""Try proposed partners by aligning them, and choose among those that pass."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from transforms.align.aligner import find_beads, match_strength
from transforms.align.model import AlignmentModel
from transforms.align.track import Track

# The best of many candidates fits better by chance than one namesake does, so it has to show more.
LEAST_STRENGTH = 1.25
# Of the shorter track. Lectures that share only an intro and an outro are not one lecture.
LEAST_MATCHED = 0.4
# A namesake that passes the aligner's test gives way only to a rival this many times as strong.
NAME_ADVANTAGE = 1.5


class TrackName(NamedTuple):
    # The one that its file's name gave it.
    document: str
    language: str


class Trial(NamedTuple):
    # In an earlier language of the run than the other.
    first: TrackName
    second: TrackName
    strength: float

    @property
    def named(self) -> bool:
        return self.first.document == self.second.document


class Move(NamedTuple):
    track: TrackName
    document: str
    # None for a track that lost its place to another, or went along with its namesake.
    trial: Trial | None


def trial_strength(model: AlignmentModel, first: Track, second: Track, *, named: bool) -> float:
    """How surely the tracks translate each other; zero if that is too little to pair them on."""
    strength = round(match_strength(model, first, second), 2)
    if named:
        return strength if strength >= 1 else 0.0
    if strength < LEAST_STRENGTH or (beads := find_beads(model, first, second, test_lecture=False)) is None:
        return 0.0
    sides = (beads.first, first), (beads.second, second)
    matched = max(np.diff(spans[~beads.doubtful]).sum() / len(track.text) for spans, track in sides)
    return strength if matched >= LEAST_MATCHED else 0.0


def choose_partners(tracks: Iterable[TrackName], trials: Iterable[Trial], languages: Sequence[str]) -> list[Move]:
    """The tracks that belong to another document than their name gives. A document has one track in a language."""
    by_language: dict[str, list[TrackName]] = defaultdict(list)
    for track in sorted(tracks):
        by_language[track.language].append(track)
    ranked: dict[str, list[Trial]] = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: (-trial.strength * NAME_ADVANTAGE**trial.named, trial)):
        ranked[trial.second.language].append(trial)

    homes: dict[TrackName, str] = {}
    # Where the leading track of each document went.
    leaders: dict[str, str] = {}
    moves = []
    for language in languages:
        tried = {trial.second for trial in ranked[language]}
        # A track that nobody doubted keeps its place.
        taken = {track.document for track in by_language[language] if track not in tried}
        chosen: dict[TrackName, Trial] = {}
        for trial in ranked[language]:
            if trial.strength and trial.second not in chosen and homes[trial.first] not in taken:
                chosen[trial.second] = trial
                taken.add(homes[trial.first])
        for track in by_language[language]:
            if won := chosen.get(track):
                home = homes[won.first]
            elif (home := leaders.get(track.document, track.document)) in taken:
                displaced = track in tried and track.document in taken
                home = f"{track.document}#{language}" if displaced else track.document
            taken.add(home)
            homes[track] = home
            leaders.setdefault(track.document, home)
            if home != track.document:
                moves.append(Move(track, home, won if won and not won.named else None))
    return moves
