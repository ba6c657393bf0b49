"""Which corpus each language's cells are taken from, and against which language they are judged."""

from collections.abc import Sequence
from dataclasses import dataclass

from transforms.storage.dataset import Dataset, ShardFile
from transforms.storage.lookup import documents_among


@dataclass(frozen=True, eq=False)
class ReviewDirection:
    """One language of a corpus, beside the corpus's first."""

    corpus: str
    source: str
    language: str
    kept: Sequence[ShardFile]
    rejected: Sequence[ShardFile]
    # Other directions into the same language. A document that one of them has is reviewed there.
    preferred: Sequence["ReviewDirection"]
    # Whether they have every document that this one has.
    redundant: bool

    @property
    def shards(self) -> list[ShardFile]:
        return [*self.kept, *self.rejected]

    def own_documents(self, documents: set[str]) -> set[str]:
        for other in self.preferred:
            documents = documents - documents_among(other.shards, documents, other.corpus)
        return documents


def directions(dataset: Dataset) -> list[ReviewDirection]:
    """The preferred come first: those from an earlier language, and then pairs, whose rows are the finest."""
    rank, rejected = dataset.languages.index, dataset.rejected_shards()
    corpora = {name: sorted(members, key=rank) for name, members in dataset.corpora.items()}
    order = sorted(corpora, key=lambda name: (rank(corpora[name][0]), len(corpora[name])))
    found: list[ReviewDirection] = []
    for corpus in order:
        source, *targets = corpora[corpus]
        for language in targets:
            preferred = [other for other in found if other.language == language and not other.redundant]
            redundant = any(set(corpora[other.corpus]) < set(corpora[corpus]) for other in preferred)
            found.append(
                ReviewDirection(corpus, source, language, dataset.shards(corpus), rejected, preferred, redundant)
            )
    return found
