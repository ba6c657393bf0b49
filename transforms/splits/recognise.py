"""Know a lecture again by its name or its words, so that it keeps its split and its ids."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import polars as pl

from schemas.row import SPLITS
from transforms.splits.near_duplicates import Signatures, groups, similar, similarity, without_boilerplate

# A lecture that shares this much with one that has gone is that lecture, renamed.
RENAMED = 0.5


@dataclass(frozen=True)
class EarlierLecture:
    name: str
    # None if all its rows were rejected.
    split: str | None
    # The name that its ids were made from.
    id_name: str
    since: int
    # Its dataset is an input, so its rows are in this run as they were.
    is_input: bool


class EarlierLectures(NamedTuple):
    """Those of one dataset."""

    lectures: dict[str, EarlierLecture]
    signatures: pl.DataFrame


class Recognised(NamedTuple):
    # This run's lectures, grouped where they must share a split.
    talks: list[list[str]]
    splits: dict[str, str]
    # The earlier lecture that each of these is.
    same: dict[str, EarlierLecture]
    # Where it is not the lecture's own.
    id_names: dict[str, str]


# The number of a lecture's dataset, which for this run is 0, and its name.
_Key = tuple[int, str]


def recognise(signatures: pl.DataFrame, datasets: Sequence[EarlierLectures], least_similarity: float) -> Recognised:
    """The datasets come with the most trusted first."""
    tables = [signatures, *(dataset.signatures for dataset in datasets)]
    keys = [(number, name) for number, table in enumerate(tables) for name in table["name"]]
    telling = without_boilerplate([table["signature"].to_numpy() for table in tables])
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    earlier = {(n, name): found for n, dataset in enumerate(datasets, 1) for name, found in dataset.lectures.items()}
    linked = groups(sorted(places), ((keys[a], keys[b]) for a, b in similar(telling, least_similarity)))

    found = Recognised([], {}, {}, {})
    strangers = []
    for group in linked:
        if not (talk := [name for number, name in group if not number]):
            continue
        found.talks.append(talk)
        known = [key for key in group if key in earlier]
        if not known:
            strangers += talk
            continue
        same = dict(_pair_off(talk, known, earlier, {key: telling[places[key]] for key in group}))
        highest = max((earlier[key].split or "train" for key in known), key=SPLITS.index)
        found.same.update(same)
        found.splits.update({name: (name in same and same[name].split) or highest for name in talk})
    _by_name_alone(strangers, earlier, found)
    found.id_names.update(_id_names([name for talk in found.talks for name in talk], found.same))
    return found


def _pair_off(
    talk: list[str], known: list[_Key], earlier: dict[_Key, EarlierLecture], signatures: dict[_Key, Signatures]
) -> Iterator[tuple[str, EarlierLecture]]:
    """Give each lecture the earlier one of its name, or else the most alike that no other has."""
    unmatched, taken = dict.fromkeys(talk), set()
    for key in known:
        if key[1] in unmatched:
            del unmatched[key[1]]
            taken.add(earlier[key].id_name)
            yield key[1], earlier[key]
    likeness = {
        (name, key): similarity(signatures[0, name][:, None], signatures[key][None]).max()
        for key in known
        if not earlier[key].is_input and earlier[key].id_name not in taken
        for name in unmatched
    }
    for (name, key), share in sorted(likeness.items(), key=lambda item: -item[1]):
        if share >= RENAMED and name in unmatched and earlier[key].id_name not in taken:
            del unmatched[name]
            taken.add(earlier[key].id_name)
            yield name, earlier[key]


def _by_name_alone(names: list[str], earlier: dict[_Key, EarlierLecture], found: Recognised) -> None:
    """A lecture that was rewritten, or is too short to sign, is known by its name, unless that one has moved."""
    taken = {lecture.id_name for lecture in found.same.values()}
    by_name = {name: lecture for (_, name), lecture in reversed(earlier.items()) if not lecture.is_input}
    for name in names:
        if (lecture := by_name.get(name)) and lecture.id_name not in taken:
            found.same[name], found.splits[name] = lecture, lecture.split or "train"
    for talk in found.talks:
        if known := [found.splits[name] for name in talk if name in found.splits]:
            found.splits.update({name: max(known, key=SPLITS.index) for name in talk if name not in found.splits})


def _id_names(names: list[str], same: dict[str, EarlierLecture]) -> dict[str, str]:
    chosen = {name: lecture.id_name for name, lecture in same.items()}
    taken = set(chosen.values())
    for name in names:
        if name not in chosen and name in taken:
            # A renamed lecture still has its ids from this name.
            chosen[name] = next(other for number in count(2) if (other := f"{name}~{number}") not in taken)
    return {name: id_name for name, id_name in chosen.items() if id_name != name}
