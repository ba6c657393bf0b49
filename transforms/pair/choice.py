"""Choose each track's document, from the pairs that were aligned on trial."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# A namesake that passes the aligner's test gives way only to a rival this many times as strong.
NAME_ADVANTAGE = 1.5
WHOLE = 0.0, 1.0


class TrackName(NamedTuple):
    # The one that its file's name gave it.
    document: str
    language: str


class PartnerTrial(NamedTuple):
    # In an earlier language of the run than the other.
    first: TrackName
    second: TrackName
    strength: float
    # Of the first, as shares of its length: what the second translates.
    part: tuple[float, float] = WHOLE

    @property
    def named(self) -> bool:
        return self.first.document == self.second.document

    @property
    def claim(self) -> float:
        return self.strength * NAME_ADVANTAGE if self.named else self.strength

    def is_beside(self, other: "PartnerTrial") -> bool:
        """Whether the two translate different parts of one track, as pages do that were later merged."""
        return self.first == other.first and (self.part[1] < other.part[0] or other.part[1] < self.part[0])


class Move(NamedTuple):
    track: TrackName
    document: str
    # None for a track that lost its place to another, or went along with its namesake.
    trial: PartnerTrial | None


def choose_partners(
    tracks: Iterable[TrackName], trials: Iterable[PartnerTrial], languages: Sequence[str]
) -> list[Move]:
    """The tracks that belong to another document than their name gives.

    A document has one track in a language, or several that translate different parts of it.
    """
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
        chosen = _best_trials(ranked[language], homes, taken)
        taken |= {homes[trial.first] for trial in chosen.values()}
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


def _best_trials(
    ranked: list[PartnerTrial], homes: dict[TrackName, str], taken: set[str]
) -> dict[TrackName, PartnerTrial]:
    """The best trial of each track that finds room in its partner's document."""
    chosen: dict[TrackName, PartnerTrial] = {}
    by_home: dict[str, list[PartnerTrial]] = defaultdict(list)
    for trial in ranked:
        home = homes[trial.first]
        has_room = home not in taken and all(trial.is_beside(other) for other in by_home[home])
        if trial.strength and trial.second not in chosen and has_room:
            chosen[trial.second] = trial
            by_home[home].append(trial)
    return chosen
