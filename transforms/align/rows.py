"""A lecture's rows. Each pair gets its own finest alignment, and a many-way corpus the common one.

Corpora share a row wherever they agree on it, so that it is filtered, translated and edited once, and has one id.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas import columns
from schemas.corpora import Corpora
from schemas.languages import get_language
from schemas.part import corpora_label
from transforms.align.aligner import Beads
from transforms.align.band import Indexes
from transforms.align.spans import Cell, Line, side_by_side
from transforms.align.track import Track
from transforms.text.segment import join_text

Languages = tuple[str, ...]

DETAILS = {
    "unaligned": "no matching sentence",
    "other-lecture": "another lecture's track",
    "uncertain": "the match is in doubt",
}


@dataclass(slots=True)
class _Row:
    place: tuple[float, int, int]
    # The language and text that give the row its id, and how often the corpus had that text before.
    identity: tuple[str, str, int]
    cells: dict[str, Cell] = field(default_factory=dict)
    matches: dict[str, float | None] = field(default_factory=dict)
    corpora: tuple[str, ...] = ()


def track_groups(present: Sequence[str], corpora: Corpora, *, translating: bool) -> dict[Languages, tuple[str, ...]]:
    """The tracks to put side by side for a lecture with these languages, and the corpora that each group serves."""
    groups: dict[Languages, tuple[str, ...]] = {}
    for name, members in corpora.items():
        group = tuple(code for code in members if code in present)
        if group != members:
            if not translating:
                continue
            # What is missing is made from the lecture's own language.
            group = tuple(dict.fromkeys((present[0], *group)))
        groups[group] = (*groups.get(group, ()), name)
    # A row takes its id from the first group that has it.
    return dict(sorted(groups.items(), key=lambda item: present.index(item[0][0])))


def pairs_to_align(groups: Mapping[Languages, object]) -> list[tuple[str, str]]:
    return list(dict.fromkeys((first, other) for first, *others in groups for other in others))


def lecture_rows(
    tracks: Mapping[str, Track],
    groups: Mapping[Languages, tuple[str, ...]],
    beads: Mapping[tuple[str, str], Beads | None],
) -> dict[str, Sequence[object]]:
    """Columns of a part, with `occurrence`: how often the row's corpus had its first text before."""
    rows: list[_Row] = []
    with_cell: dict[tuple[str, Cell], list[_Row]] = defaultdict(list)
    for group, served in groups.items():
        lines = side_by_side([tracks[code] for code in group], {code: beads[group[0], code] for code in group[1:]})
        seen: Counter[str] = Counter()
        for line in lines:
            code, cell = next((code, cell) for code, cell in zip(group, line.cells, strict=True) if cell.stop)
            text = _text(tracks[code], cell)
            identity = code, text, seen[text]
            seen[text] += 1
            row = next((row for row in with_cell[code, cell] if _agrees(row, identity, group, line)), None)
            if row is None:
                anchor, *rest = line.place
                rows.append(row := _Row((anchor / len(tracks[group[0]].text), rest[0], rest[1]), identity))
            row.corpora += served
            for code, cell, match in zip(group, line.cells, line.matches, strict=True):
                if code not in row.cells:
                    row.cells[code], row.matches[code] = cell, match
                    if cell.stop:
                        with_cell[code, cell].append(row)
    return _as_columns(sorted(rows, key=attrgetter("place")), tracks)


def _agrees(row: _Row, identity: tuple[str, str, int], group: Languages, line: Line) -> bool:
    if row.identity[0] == identity[0] and row.identity != identity:
        return False
    return all(row.cells.get(code, cell) == cell for code, cell in zip(group, line.cells, strict=True))


def _text(track: Track, cell: Cell) -> str:
    if get_language(track.language).spaced:
        return track.text[cell.start : cell.stop]
    inner = track.offsets[(track.offsets > cell.start) & (track.offsets < cell.stop)].tolist()
    return join_text((track.text[a:b].strip() for a, b in pairwise([cell.start, *inner, cell.stop])), track.language)


def _as_columns(rows: list[_Row], tracks: Mapping[str, Track]) -> dict[str, Sequence[object]]:
    made: dict[str, Sequence[object]] = {
        "corpora": [corpora_label(row.corpora) for row in rows],
        "first_text": [row.identity[1] for row in rows],
        "occurrence": [row.identity[2] for row in rows],
    }
    positions, times = np.zeros(len(rows), np.int64), np.full((2, len(rows)), np.nan)
    for code, track in tracks.items():
        cells = [row.cells.get(code) for row in rows]
        made[code] = [cell and _text(track, cell) for cell in cells]
        made[columns.cell_reason(code)] = reasons = [cell and cell.reason for cell in cells]
        made[columns.cell_detail(code)] = [reason and f"{code}: {DETAILS[reason]}" for reason in reasons]
        made[columns.match(code)] = [row.matches.get(code) for row in rows]
        spans = np.array([cell[:2] if cell else (0, 0) for cell in cells], np.int64).reshape(-1, 2).T
        first, last = np.searchsorted(track.offsets, [spans[0], np.maximum(spans[1] - 1, 0)], "right") - 1
        made[columns.recognised(code)] = _recognised(track, first, last, spans[1] > 0)
        leads = np.array([row.identity[0] == code for row in rows], np.bool_)
        positions[leads] = first[leads] + 1
        times[:, leads] = _times(track, first, spans[0])[leads], _times(track, last, spans[1])[leads]
    return made | {"position": positions.tolist(), "start": times[0].tolist(), "end": times[1].tolist()}


def _recognised(track: Track, first: Indexes, last: Indexes, filled: NDArray[np.bool_]) -> list[bool | None]:
    if not track.sentences.get_column("recognised", default=pl.Series([False])).any():
        return [None] * len(first)
    before = np.append(0, track.sentences["recognised"].fill_null(False).cum_sum().to_numpy())
    return [found or None for found in (filled & (before[last + 1] > before[first])).tolist()]


def _times(track: Track, sentences: Indexes, places: Indexes) -> NDArray[np.float64]:
    """The moments of these characters of these sentences. Within a sentence the speaker is taken to keep one pace."""
    start, end = (track.sentences[edge].to_numpy()[sentences] for edge in ("start", "end"))
    lengths = track.offsets[sentences + 1] - 1 - track.offsets[sentences]
    share = (places - track.offsets[sentences]) / np.maximum(lengths, 1)
    within = (start + share * (end - start)).round(3)
    return np.select([share <= 0, share >= 1], [start, end], within)
