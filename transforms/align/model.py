"""What the aligner has learnt about a pair of languages."""

import pickle
from dataclasses import dataclass

from transforms.lexicon.tables import Lexicon


@dataclass(frozen=True)
class AlignmentModel:
    lexicon: Lexicon

    def to_bytes(self) -> bytes:
        """For a work file, which only the code that wrote it reads."""
        return pickle.dumps(tuple(v.stems for v in self.lexicon.vocabularies) + self.lexicon.tables)

    @classmethod
    def from_bytes(cls, data: bytes) -> "AlignmentModel":
        from transforms.lexicon.tables import Vocabulary

        ours, theirs, forward, backward = pickle.loads(data)
        return cls(Lexicon((Vocabulary(ours), Vocabulary(theirs)), (forward, backward)))
