"""What the aligner has learnt about a pair of languages."""

import io
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from transforms.align.cuts import NO_CUTS, CutCounts
from transforms.align.habits import USUAL, Habits
from transforms.align.scores import Bagged
from transforms.align.track import Track
from transforms.lexicon.partners import Partners
from transforms.lexicon.tables import Lexicon, StemIndex, Table

# Lectures of one run stretch about alike. A greater difference means that one track lacks a part.
USUAL_STRETCH = 1.25
# How alike LaBSE finds the tokens of neighbouring sentences, and of translations.
LABSE_LEVELS = 0.42, 0.77


@dataclass(frozen=True)
class AlignmentModel:
    # For the first pass, and for the second too where nothing is held out.
    lexicon: Lexicon
    habits: Habits = USUAL
    held_out: tuple[tuple[StemIndex, StemIndex], tuple[Partners, Partners]] | None = None
    # How each language's sentences start and end, if some of its tracks lack punctuation.
    cuts: tuple[CutCounts, CutCounts] = NO_CUTS, NO_CUTS
    # The encoder's usual likeness for wrong pairs and for right ones.
    levels: tuple[float, float] = LABSE_LEVELS

    @property
    def vocabularies(self) -> tuple[StemIndex, StemIndex]:
        return self.held_out[0] if self.held_out else self.lexicon.vocabularies

    @cached_property
    def partners(self) -> tuple[Partners, Partners]:
        if self.held_out:
            return self.held_out[1]
        forward, backward = self.lexicon.tables
        return Partners.of_table(forward, backward.rates), Partners.of_table(backward, forward.rates)

    def stretch_of(self, first: Track, second: Track) -> float:
        """The second track's letters for one of the first's."""
        usual = self.habits.stretch or 1.0
        stretch = float((second.letters[-1] + 200 * usual) / (first.letters[-1] + 200))
        if not 1 / USUAL_STRETCH < stretch / usual < USUAL_STRETCH:
            return usual
        # What the run's beads show is surer than two totals, which unmatched sentences distort.
        return float(np.sqrt(stretch * usual)) if self.habits.stretch else stretch

    def bagged(self, first: Track, second: Track) -> tuple[Bagged, Bagged]:
        ours, theirs = self.lexicon.bags(first.words, second.words)
        stretch = self.stretch_of(first, second)
        return Bagged(ours, first.words.letters.astype(np.float64)), Bagged(theirs, second.words.letters / stretch)

    def to_bytes(self) -> bytes:
        """For a work file, which only the code that wrote it reads."""
        groups: list[Any] = [self.habits, self.levels, *self.cuts]
        for vocabularies, tables in filter(None, [(self.lexicon.vocabularies, self.lexicon.tables), self.held_out]):
            groups += [[vocabulary.stems for vocabulary in vocabularies], *tables]
        file = io.BytesIO()
        for group in groups:
            for array in (len(group), *group):
                np.save(file, array)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "AlignmentModel":
        file = io.BytesIO(data)
        groups: list[list[Any]] = []
        while file.tell() < len(data):
            groups.append([np.load(file)[()] for _ in range(np.load(file))])
        habits, (wrong, right), our_cuts, their_cuts, stems, forward, backward, *rest = groups
        lexicon = Lexicon(_vocabularies(*stems), (Table(*forward), Table(*backward)))
        held_out = (_vocabularies(*rest[0]), (Partners(*rest[1]), Partners(*rest[2]))) if rest else None
        return cls(lexicon, Habits(*habits), held_out, (CutCounts(*our_cuts), CutCounts(*their_cuts)), (wrong, right))


def _vocabularies(ours: Any, theirs: Any) -> tuple[StemIndex, StemIndex]:
    return StemIndex(ours), StemIndex(theirs)
