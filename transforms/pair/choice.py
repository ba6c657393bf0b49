"""Choose each track's document, from the pairs that were aligned on trial."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# A namesake that passes the aligner's test gives way only to a rival this many times as strong.
NAME_ADVANTAGE = 1.5


class TrackName(NamedTuple):
    # The one that its file's name gave it.
    document: str
    language: str


class PartnerTrial(NamedTuple):
    # In an earlier language of the run than the other.
    first: TrackName
    second: TrackName
    strength: float

    @property
    def named(self) -> bool:
        return self.first.document == self.second.document

    @property
    def claim(self) -> float:
        return self.strength * NAME_ADVANTAGE if self.named else self.strength


class Move(NamedTuple):
    track: TrackName
    document: str
    # None for a track that lost its place to another, or went along with its namesake.
    trial: PartnerTrial | None


def choose_partners(
    tracks: Iterable[TrackName], trials: Iterable[PartnerTrial], languages: Sequence[str]
) -> list[Move]:
    """The tracks that belong to another document than their name gives. A document has one track in a language."""
    by_language: dict[str, list[TrackName]] = defaultdict(list)
    for track in sorted(tracks):
        by_language[track.language].append(track)
    ranked: dict[str, list[PartnerTrial]] = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: (-trial.claim, trial)):
        ranked[trial.second.language].append(trial)

    homes: dict[TrackName, str] = {}
    # Where the leading track of each document went.
    leaders: dict[str, str] = {}
    moves = []
    for language in languages:
        tried = {trial.second for trial in ranked[language]}
        # A track that nobody doubted keeps its place.
        taken = {track.document for track in by_language[language] if track not in tried}
        chosen: dict[TrackName, PartnerTrial] = {}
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
