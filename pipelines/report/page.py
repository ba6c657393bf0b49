"""Put the report together. Its policy lets the page run only its own script, and fetch nothing."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pipelines.report import plots
from pipelines.report.breakdown import Breakdowns, Subject
from pipelines.report.excerpts import Example, Excerpts
from pipelines.report.masking import mask
from pipelines.report.picks import Pick
from pipelines.report.summary import EXAMPLES
from pipelines.report.tables import KINDS, funnel, kept_by, licences, trials
from pipelines.report.templates import FOLDER, render
from pipelines.report.thresholds import THRESHOLDS
from pipelines.report.totals import SummarisedShard, Totals
from schemas.corpora import choose_corpora
from schemas.manifest import Manifest

# The page's size is bounded by these, which its corpora share: sources and documents with examples, examples of
# each reason and threshold, and cells of alignments.
SOURCES, DOCUMENTS, SAMPLES, ALIGNED_CELLS = 200, 600, 60, 10_000
# Of one corpus, and of one lecture.
MOST_LINES, MOST_ALIGNED_ROWS = 200, 500


def render_report(manifest: Manifest, shards: Sequence[SummarisedShard]) -> str:
    totals, excerpts = Totals(manifest.corpora, shards), Excerpts(shards)
    subjects: tuple[Subject, ...] = "source", "document"
    breakdowns = {subject: Breakdowns(totals, subject) for subject in subjects}
    corpora = [_CorpusPage(name, manifest, totals, excerpts).values(breakdowns) for name in manifest.corpora]
    excerpts.read()
    script = (FOLDER / "report.js").read_text("utf-8")
    chosen = choose_corpora(tuple(manifest.languages), manifest.settings.get("pairs", ()))
    return render(
        "report.html.jinja",
        manifest=manifest,
        corpora=corpora,
        empty_corpora=[members for name, members in chosen.items() if name not in manifest.corpora],
        licences=licences(manifest),
        causes=Counter(problem.reason for problem in manifest.documents.failed).most_common(),
        names={
            subject: [[name and mask(name), mask(about)] for name, about in found.names()]
            for subject, found in breakdowns.items()
        },
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        KINDS=KINDS,
    )


@dataclass(frozen=True)
class _CorpusPage:
    name: str
    manifest: Manifest
    totals: Totals
    excerpts: Excerpts

    def values(self, breakdowns: dict[Subject, Breakdowns]) -> dict[str, Any]:
        total, fit = self.totals.corpora[self.name], self.manifest.adequacy.get(self.name)
        counts = total.counts().join(self.totals.provenances, on="provenance")
        documents = breakdowns["document"].of(self.name, self._share(DOCUMENTS, MOST_LINES), self.excerpts)
        return {
            "name": self.name,
            "languages": total.members,
            "counts": self.manifest.corpora[self.name],
            "recognised": total.recognised,
            "funnel": funnel(self.manifest.corpora[self.name], self.manifest),
            "examples": {fate: [row for _, row in self._rows(picks)] for fate, picks in total.examples.items()},
            "sources": breakdowns["source"].of(self.name, self._share(SOURCES, MOST_LINES), self.excerpts),
            "documents": documents,
            "alignments": dict(self._alignments(documents.lectures)) if len(total.members) > 1 else {},
            "thresholds": list(self._thresholds()),
            "fit": fit,
            "scores": plots.score_plot(total.scores, fit.threshold if fit else None),
            "lengths": plots.length_plot(total.lengths),
            "by_domain": kept_by(counts, total.members, "domain", "kind"),
            "by_source": kept_by(counts, total.members, "source", "kind"),
            "whole": kept_by(counts, total.members),
        }

    def _share(self, budget: int, most: int) -> int:
        """This corpus's share of a number of rows. Rows of more than two cells count for more."""
        cells = max(2, len(self.totals.corpora[self.name].members))
        return max(1, min(most, 2 * budget // (len(self.totals.corpora) * cells)))

    def _rows(self, picks: list[Pick]) -> list[tuple[float, list[Example]]]:
        shown = picks[: self._share(SAMPLES, EXAMPLES)]
        return [(abs(pick.rank), self.excerpts.row(self.name, pick.shard, pick.row)) for pick in shown]

    def _thresholds(self) -> Iterator[dict[str, Any]]:
        for threshold in THRESHOLDS:
            found = self.totals.corpora[self.name].thresholds.get(threshold.setting)
            if found and (found.nearest_kept or found.nearest_rejected or any(found.regained)):
                yield {
                    "setting": threshold.setting,
                    "wording": threshold.wording,
                    "trials": trials(threshold, found, self.manifest),
                    "kept": self._rows(found.nearest_kept),
                    "rejected": self._rows(found.nearest_rejected),
                }

    def _alignments(self, lectures: list[tuple[str, int]]) -> Iterator[tuple[str, dict[str, Any]]]:
        """The worst lectures, for as long as this corpus's share lasts."""
        left = self._share(ALIGNED_CELLS // 2, ALIGNED_CELLS)
        for number, (document, read) in enumerate(lectures):
            shown = min(read, MOST_ALIGNED_ROWS, left)
            if number and shown < min(read, MOST_ALIGNED_ROWS):
                return
            left -= shown
            pieces = [self.excerpts.lecture(self.name, document, at, shown) for at in self.totals.lectures[document]]
            yield document, {"id": f"{self.name}-alignment-{number + 1}", "read": read, "shown": shown, "rows": pieces}
