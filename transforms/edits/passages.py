"""Texts as runs of words: where two of them overlap, and which part of a correction belongs to a part of its text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from rapidfuzz.distance import Levenshtein

from schemas.languages import get_language
from transforms.text.sentences.boundaries import sentence_starts

T = TypeVar("T")


class Overlap(NamedTuple):
    """Words that two passages share, numbered in each."""

    here: range
    there: range
    # Whether it reaches the start and the end of this passage, and of the other.
    shape: tuple[bool, bool, bool, bool]


class Passage:
    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        self._spans = list(re.finditer(r"\S+" if get_language(language).spaced else r"\S", text))
        self.words = [span[0] for span in self._spans]

    def __len__(self) -> int:
        return len(self.words)

    def part(self, words: range) -> str:
        return self.text[self._spans[words[0]].start() : self._spans[words[-1]].end()] if words else ""

    def overlap(self, other: "Passage") -> Overlap | None:
        """The longest that cutting one text in two ways can give: one holds the other, or ends as the other starts."""
        found = []
        for here, there in self._possible_starts(other):
            size = min(len(self) - here, len(other) - there)
            if self.words[here : here + size] == other.words[there : there + size]:
                shape = (here == 0, here + size == len(self), there == 0, there + size == len(other))
                found.append(Overlap(range(here, here + size), range(there, there + size), shape))
        return max(found, key=lambda overlap: len(overlap.here), default=None)

    def counterpart(self, words: range, other: "Passage") -> str | None:
        """What stands for these words in a correction or translation of this passage. None if that is in doubt."""
        start, stop = self._same_cut(words.start, other), self._same_cut(words.stop, other)
        return None if start is None or stop is None or start >= stop else other.part(range(start, stop))

    def can_be_cut_at(self, word: int) -> bool:
        return word == len(self) or word in self._sentence_starts

    def _possible_starts(self, other: "Passage") -> Iterator[tuple[int, int]]:
        if self.words and other.words:
            yield from ((place, 0) for place, word in enumerate(self.words) if word == other.words[0])
            yield from ((0, place) for place, word in enumerate(other.words) if word == self.words[0])

    def _same_cut(self, cut: int, other: "Passage") -> int | None:
        if cut in (0, len(self)):
            return len(other) if cut else 0
        for block in Levenshtein.opcodes(self.words, other.words) if other.language == self.language else ():
            if block.tag == "equal" and block.src_start < cut < block.src_end:
                return block.dest_start + cut - block.src_start
        if cut in self._sentence_starts and len(self._sentence_starts) == len(other._sentence_starts):
            return other._sentence_starts[self._sentence_starts.index(cut)]
        return None

    @cached_property
    def _sentence_starts(self) -> list[int]:
        offsets = sentence_starts(self.text, self.language)
        counts = {sum(span.start() < offset for span in self._spans) for offset in offsets}
        return sorted(counts - {len(self)})


class PassageIndex(Generic[T]):
    """Two passages overlap only if one holds the other's first word, which spares comparing most."""

    def __init__(self, passages: Mapping[T, Passage]) -> None:
        self._passages = list(passages.items())
        self._starting: dict[str, set[int]] = defaultdict(set)
        self._holding: dict[str, set[int]] = defaultdict(set)
        for place, passage in enumerate(passages.values()):
            for word in passage.words[:1]:
                self._starting[word].add(place)
            for word in passage.words:
                self._holding[word].add(place)

    def overlaps(self, other: Passage) -> Iterator[tuple[T, Overlap]]:
        candidates = [self._holding[word] for word in other.words[:1]] + [self._starting[word] for word in other.words]
        for place in sorted(set().union(*candidates)):
            name, passage = self._passages[place]
            if overlap := passage.overlap(other):
                yield name, overlap
