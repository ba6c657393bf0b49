"""A lecture's rows. Each pair gets its own finest alignment, and a many-way corpus the common one.

Corpora share a row wherever they agree on it, so that it is filtered, translated and edited once, and has one id.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from schemas import columns
from schemas.corpora import Corpora
from schemas.languages import get_language
from schemas.part import corpora_label
from transforms.align.aligner import Beads
from transforms.align.band import Indexes
from transforms.align.shared_rows import SharedRows
from transforms.align.spans import ABSENT, OTHER_LECTURE, START, STATE, STOP, UNALIGNED, UNCERTAIN, side_by_side
from transforms.align.track import Track
from transforms.text.segment import join_text

Languages = tuple[str, ...]

REASONS = {UNALIGNED: "unaligned", OTHER_LECTURE: "other-lecture", UNCERTAIN: "uncertain"}
DETAILS = {
    UNALIGNED: "no matching sentence",
    OTHER_LECTURE: "another lecture's track",
    UNCERTAIN: "the match is in doubt",
}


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
    codes = list(tracks)
    by_group = [
        side_by_side([tracks[code] for code in group], {code: beads[group[0], code] for code in group[1:]})
        for group in groups
    ]
    rows = SharedRows(sum(len(lines.cells) for lines in by_group), len(tracks))
    for (group, served), lines in zip(groups.items(), by_group, strict=True):
        # A line is known by its first text, and by how often the corpus had that text before.
        leads = (lines.cells[:, :, STOP] > 0).argmax(axis=1)
        first_texts = np.empty(len(leads), object)
        for lead in set(leads.tolist()):
            first_texts[leads == lead] = _texts(tracks[group[lead]], lines.cells[leads == lead, lead])
        places = lines.places / [len(tracks[group[0]].text), 1, 1]
        members = np.array([codes.index(code) for code in group])
        rows.add(lines, places, members, leads, _occurrences(first_texts.tolist()), served)
    return _as_columns(rows, tracks)


def _occurrences(texts: list[str]) -> Indexes:
    before = np.zeros(len(texts), np.int64)
    if len(set(texts)) < len(texts):
        seen: Counter[str] = Counter()
        for row, text in enumerate(texts):
            before[row] = seen[text]
            seen[text] += 1
    return before


def _texts(track: Track, cells: Indexes) -> list[str]:
    spans, text = zip(cells[:, START].tolist(), cells[:, STOP].tolist(), strict=True), track.text
    if get_language(track.language).spaced:
        return [text[start:stop] for start, stop in spans]
    return [_unspaced_text(track, start, stop) for start, stop in spans]


def _unspaced_text(track: Track, start: int, stop: int) -> str:
    inner = track.offsets[np.searchsorted(track.offsets, start, "right") : np.searchsorted(track.offsets, stop)]
    return join_text((track.text[a:b].strip() for a, b in pairwise([start, *inner.tolist(), stop])), track.language)


def _as_columns(rows: SharedRows, tracks: Mapping[str, Track]) -> dict[str, Sequence[object]]:
    order = rows.in_order()
    made: dict[str, Sequence[object]] = {
        "corpora": np.array(list(map(corpora_label, rows.corpus_sets)), object)[rows.corpora[order]].tolist(),
        "occurrence": rows.occurrences[order].tolist(),
    }
    first_texts = np.empty(len(order), object)
    positions, times = np.zeros(len(order), np.int64), np.full((2, len(order)), np.nan)
    for number, (code, track) in enumerate(tracks.items()):
        cells, matches = rows.cells[order, number], rows.matches[order, number]
        starts, stops, states = cells.T
        texts = np.array(_texts(track, cells), object)
        texts[states == ABSENT] = None
        made[code] = texts.tolist()
        made[columns.cell_reason(code)] = list(map(REASONS.get, states.tolist()))
        details = {state: f"{code}: {detail}" for state, detail in DETAILS.items()}
        made[columns.cell_detail(code)] = list(map(details.get, states.tolist()))
        made[columns.match(code)] = np.where(np.isnan(matches), np.array(None), matches).tolist()
        first, last = np.searchsorted(track.offsets, [starts, np.maximum(stops - 1, 0)], "right") - 1
        made[columns.recognised(code)] = _recognised(track, first, last, stops > 0)
        if (leads := rows.leads[order] == number).any():
            first_texts[leads], positions[leads] = texts[leads], first[leads] + 1
            times[:, leads] = _times(track, np.stack([first, last])[:, leads], cells[leads, :STATE].T)
    made |= {"first_text": first_texts.tolist(), "position": positions.tolist()}
    return made | {"start": times[0].tolist(), "end": times[1].tolist()}


def _recognised(track: Track, first: Indexes, last: Indexes, filled: NDArray[np.bool_]) -> list[bool | None]:
    if "recognised" not in track.sentences.columns or not track.sentences["recognised"].any():
        return [None] * len(first)
    before = np.append(0, track.sentences["recognised"].fill_null(False).cum_sum().to_numpy())
    return [found or None for found in (filled & (before[last + 1] > before[first])).tolist()]


def _times(track: Track, sentences: Indexes, places: Indexes) -> NDArray[np.float64]:
    """The moments of these characters of these sentences. Within a sentence the speaker is taken to keep one pace."""
    start, end = (track.sentences[edge].to_numpy()[sentences] for edge in ("start", "end"))
    lengths = track.offsets[sentences + 1] - 1 - track.offsets[sentences]
    share = (places - track.offsets[sentences]) / np.maximum(lengths, 1)
    within = (start + share * (end - start)).round(3)
    return np.where(share <= 0, start, np.where(share >= 1, end, within))
