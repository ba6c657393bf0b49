"""The rows of lectures. Each pair gets its own finest alignment, and a many-way corpus the common one.

Corpora share a row wherever they agree on it, so that it is filtered, translated and edited once, and has one id.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas import columns
from schemas.corpora import Corpora
from schemas.part import corpora_label
from transforms.align.aligner import Beads
from transforms.align.band import Indexes
from transforms.align.chain import TrackChain
from transforms.align.shared_rows import SharedRows
from transforms.align.spans import (
    ABSENT,
    OTHER_LECTURE,
    START,
    STATE,
    STOP,
    UNALIGNED,
    UNCERTAIN,
    ChainedBeads,
    side_by_side,
)
from transforms.align.track import Track
from transforms.arrays.hashing import combine
from transforms.arrays.row_ids import times_seen_before

Languages = tuple[str, ...]

REASONS = {UNALIGNED: "unaligned", OTHER_LECTURE: "other-lecture", UNCERTAIN: "uncertain"}
DETAILS = {
    UNALIGNED: "no matching sentence",
    OTHER_LECTURE: "another lecture's track",
    UNCERTAIN: "the match is in doubt",
}
_NULL = pl.Series([None], dtype=pl.String)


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
    lectures: Mapping[str, Mapping[str, Track]],
    groups: Mapping[Languages, tuple[str, ...]],
    beads: Mapping[tuple[str, str], Sequence[Beads | None]],
) -> pl.DataFrame:
    """For lectures that have the same languages. `beads` has each lecture's, or None where its tracks are unrelated.

    Beside columns of a part come `first_text`, and `occurrence`: how often the row's corpus and lecture had it before.
    """
    codes = list(next(iter(lectures.values())))
    chains = {code: TrackChain([tracks[code] for tracks in lectures.values()]) for code in codes}
    chained = {(a, b): ChainedBeads.of(chains[a], chains[b], found) for (a, b), found in beads.items()}
    by_group = [
        side_by_side([chains[code] for code in group], [chained[group[0], code] for code in group[1:]])
        for group in groups
    ]
    rows = SharedRows(sum(len(lines.cells) for lines in by_group), len(codes))
    for (group, served), lines in zip(groups.items(), by_group, strict=True):
        leads = (lines.cells[:, :, STOP] > 0).argmax(axis=1)
        hashes = np.empty(len(leads), np.uint64)
        for lead in np.unique(leads).tolist():
            starts, stops, _ = lines.cells[leads == lead, lead].T
            hashes[leads == lead] = chains[group[lead]].texts(starts, stops).hash().to_numpy()
        occurrences = times_seen_before(combine(hashes, lines.places[:, 0].astype(np.uint64)))
        rows.add(lines, np.array([codes.index(code) for code in group]), leads, occurrences, served)
    return _as_frame(rows, list(lectures), chains)


def _as_frame(rows: SharedRows, names: list[str], chains: Mapping[str, TrackChain]) -> pl.DataFrame:
    order = rows.in_order()
    lectures, leads = rows.places[order, 0].astype(np.int64), rows.leads[order]
    made = [
        pl.Series("document", names).gather(lectures),
        pl.Series("corpora", list(map(corpora_label, rows.corpus_sets))).gather(rows.corpora[order]),
        pl.Series("occurrence", rows.occurrences[order], pl.UInt64),
    ]
    positions, times = np.zeros(len(order), np.int64), np.zeros((2, len(order)))
    for number, (code, chain) in enumerate(chains.items()):
        cells, led = rows.cells[order, number], leads == number
        made += _cell_columns(code, chain, cells, rows.matches[order, number])
        positions[led] = chain.sentences_at(cells[led, START]) - chain.first_sentences[lectures[led]] + 1
        times[:, led] = _times(chain, cells[led, :STATE].T)
    return pl.DataFrame(made).with_columns(
        first_text=pl.coalesce(pl.when(pl.Series(leads == number)).then(code) for number, code in enumerate(chains)),
        position=positions,
        start=pl.Series(times[0], nan_to_null=True),
        end=pl.Series(times[1], nan_to_null=True),
    )


def _cell_columns(code: str, chain: TrackChain, cells: Indexes, matches: NDArray[np.float64]) -> Iterator[pl.Series]:
    def by_state(name: str, texts: Mapping[int, str]) -> pl.Series:
        return pl.Series(name, list(map(texts.get, range(UNCERTAIN + 1))), pl.String).gather(states)

    starts, stops, states = cells.T
    yield chain.texts(starts, stops).alias(code).zip_with(pl.Series(states != ABSENT), _NULL)
    yield by_state(columns.cell_reason(code), REASONS)
    yield by_state(columns.cell_detail(code), {state: f"{code}: {detail}" for state, detail in DETAILS.items()})
    yield pl.Series(columns.match(code), matches, pl.Float32, nan_to_null=True)
    if "recognised" in chain.sentences.columns and chain.sentences["recognised"].any():
        before = np.append(0, chain.sentences["recognised"].fill_null(False).cum_sum().to_numpy())
        recognised = before[chain.sentences_at(stops - 1) + 1] > before[chain.sentences_at(starts)]
        yield pl.Series(columns.recognised(code), recognised).scatter(np.flatnonzero(~recognised), None)


def _times(chain: TrackChain, spans: Indexes) -> NDArray[np.float64]:
    """The moments of a row of starts and a row of stops. Within a sentence the speaker is taken to keep one pace."""
    sentences = chain.sentences_at(spans)
    start, end = (chain.sentences[edge].to_numpy()[sentences] for edge in ("start", "end"))
    lengths = chain.offsets[sentences + 1] - 1 - chain.offsets[sentences]
    share = (spans - chain.offsets[sentences]) / np.maximum(lengths, 1)
    within = (start + share * (end - start)).round(3)
    return np.where(share <= 0, start, np.where(share >= 1, end, within))
