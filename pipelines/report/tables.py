"""The report's counts: the funnel, and lectures, rows and sentence lengths by domain, source and licence."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pipelines.output.advice import remedies
from pipelines.report.summary import Group
from schemas.manifest import Corpus, Manifest

KINDS = {"subtitles": "subtitles", "transcript": "PDFs and prose", "bitext": "bitexts"}


@dataclass(frozen=True)
class Stage:
    reason: str
    meaning: str
    remedies: list[str]
    lost: int
    left: int


def funnel(corpus: Corpus, manifest: Manifest) -> list[Stage]:
    stages, left = [], corpus.read
    for reason in manifest.reasons:
        if lost := corpus.rejected.get(reason):
            left -= lost
            stages.append(Stage(reason, manifest.reasons[reason].meaning, remedies(reason, manifest), lost, left))
    return stages


@dataclass
class Tally:
    lectures: set[str] = field(default_factory=set)
    rows: int = 0
    words: Counter[str] = field(default_factory=Counter)

    def add(self, group: Group) -> None:
        self.lectures.update(group.lectures)
        self.rows += group.rows
        self.words.update(group.words)


Labels = tuple[str | None, ...]


def tallies(groups: Sequence[Group], labels: Callable[[Group], Labels]) -> list[tuple[Labels, Tally]]:
    """The largest first."""
    found: dict[Labels, Tally] = defaultdict(Tally)
    for group in groups:
        found[labels(group)].add(group)
    return sorted(found.items(), key=lambda item: (-item[1].rows, str(item[0])))


def licences(manifest: Manifest) -> list[tuple[Labels, int]]:
    """Kept rows by licence, source and course."""
    rows: Counter[Labels] = Counter()
    for credit in manifest.credits:
        rows[credit.licence, credit.source, credit.course] += credit.rows
    return rows.most_common()
