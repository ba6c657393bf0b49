"""Merge the lines of the corpora into rows, which corpora share wherever they agree on every common cell."""

import numpy as np

from transforms.align.band import Indexes
from transforms.align.spans import ABSENT, START, STATE, STOP, Lines


class SharedRows:
    """Columns with room for `most` rows, of which `count` are in use. Tracks go by their numbers in the lecture."""

    def __init__(self, most: int, tracks: int) -> None:
        self.count = 0
        self.places = np.zeros((most, 4))
        self.cells = np.zeros((most, tracks, 3), np.int64)
        self.matches = np.full((most, tracks), np.nan)
        # The track whose text gives a row its id, and how often the corpus had that text before.
        self.leads, self.occurrences = np.zeros(most, np.int64), np.zeros(most, np.int64)
        # Each row's place in `corpus_sets`.
        self.corpora = np.zeros(most, np.int64)
        self.corpus_sets: list[tuple[str, ...]] = [()]
        # Each cell that has text, in the order in which rows got them.
        self._keys, self._holders = np.empty(0, np.int64), np.empty(0, np.int64)

    def add(
        self, lines: Lines, members: Indexes, leads: Indexes, occurrences: Indexes, served: tuple[str, ...]
    ) -> None:
        """`members` are the lines' tracks, `leads` each line's first of them with text, and `served` their corpora."""
        rows = self._agreeing(lines.cells, members, leads, occurrences)
        new = np.flatnonzero(rows < 0)
        rows[new] = added = self.count + np.arange(len(new))
        self.count += len(new)
        self.places[added], self.leads[added] = lines.places[new], members[leads[new]]
        self.occurrences[added] = occurrences[new]

        before, kinds = np.unique(self.corpora[rows], return_inverse=True)
        self.corpora[rows] = len(self.corpus_sets) + kinds
        self.corpus_sets += [self.corpus_sets[number] + served for number in before.tolist()]

        line, member = np.nonzero(self.cells[rows[:, None], members, STATE] == ABSENT)
        row, track, cells = rows[line], members[member], lines.cells[line, member]
        self.cells[row, track], self.matches[row, track] = cells, lines.matches[line, member]
        filled = cells[:, STOP] > 0
        self._keys = np.append(self._keys, self._key(track, cells[:, START])[filled])
        self._holders = np.append(self._holders, row[filled])

    def in_order(self) -> Indexes:
        """The rows as the lectures run."""
        return np.lexsort(self.places[: self.count].T[::-1])

    def _key(self, tracks: Indexes, starts: Indexes) -> Indexes:
        keys: Indexes = starts * self.cells.shape[1] + tracks
        return keys

    def _agreeing(self, cells: Indexes, members: Indexes, leads: Indexes, occurrences: Indexes) -> Indexes:
        """For each line, the earliest row to have got its first cell that differs from it in nothing, or else -1."""
        found = np.full(len(cells), -1)
        line, row = self._holding(self._key(members[leads], cells[np.arange(len(cells)), leads, START]))
        held = self.cells[row[:, None], members]
        same_cells = ((held == cells[line]).all(axis=2) | (held[:, :, STATE] == ABSENT)).all(axis=1)
        other_id = (self.leads[row] == members[leads[line]]) & (self.occurrences[row] != occurrences[line])
        agrees = same_cells & ~other_id
        lines, earliest = np.unique(line[agrees], return_index=True)
        found[lines] = row[agrees][earliest]
        return found

    def _holding(self, keys: Indexes) -> tuple[Indexes, Indexes]:
        """Every pair of a key's number and a row that has such a cell."""
        order = np.argsort(self._keys, kind="stable")
        firsts, stops = np.searchsorted(self._keys[order], [keys, keys + 1])
        counts = stops - firsts
        places = np.repeat(stops - np.cumsum(counts), counts) + np.arange(counts.sum())
        return np.repeat(np.arange(len(keys)), counts), self._holders[order[places]]
