"""What a build shows: progress while it runs, and a short table at the end."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Table

from schemas.cleaning import MOSTLY_WRONG
from schemas.documents import Problem
from schemas.languages import get_language
from schemas.manifest import Manifest
from schemas.row import SPLITS

PROBLEMS_SHOWN = 10


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Give a function that shows a step's progress, on a terminal only."""
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:
        bar = display.add_task("Starting", total=None)

        def report(step: str, done: int, total: int) -> None:
            if done:
                display.update(bar, completed=done)
            else:
                display.reset(bar, description=step, total=total)

        yield report


def show_summary(manifest: Manifest, output: str, seconds: float) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    table = Table("corpus", box=None, pad_edge=False)
    for name in ("read", "kept", *SPLITS):
        table.add_column(name, justify="right")
    table.add_column("most often rejected as")
    for name, corpus in manifest.corpora.items():
        reasons = sorted(corpus.rejected.items(), key=lambda item: -item[1])[:3]
        counts = corpus.read, corpus.kept, *corpus.splits.values()
        table.add_row(
            name, *(f"{count:,}" for count in counts), ", ".join(f"{why} {count:,}" for why, count in reasons)
        )
    console.print(table, soft_wrap=False)
    for line in _remarks(manifest):
        console.print(printable(line))
    console.print(f"Wrote {output} in {seconds:.1f} s. See report.html there.")


def printable(line: str) -> str:
    """Users' text and file names could hold the escape codes that steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", line)


def _remarks(manifest: Manifest) -> Iterator[str]:
    documents = manifest.documents
    skipped = "".join(f", {count:,} skipped ({reason})" for reason, count in documents.skipped.items())
    yield f"Documents: {documents.read:,} read, {len(documents.failed):,} failed{skipped}."
    yield from _problems("failed", documents.failed)
    yield from _problems("read in part", documents.partly_read)
    yield from _problems("read as another language", documents.relabelled)
    if documents.paired_by_content:
        yield f"Paired by their content: {len(documents.paired_by_content):,} files, which the report lists."
    yield from _problems("not fetched", documents.not_fetched)
    if (applied := manifest.applied_edits) is not None:
        yield f"Applied {applied:,} of {applied + len(manifest.unmatched_edits):,} edits."
    yield from _problems("edit not applied", manifest.unmatched_edits)
    if documents.lacking:
        lacking = ", ".join(
            f"without {get_language(code).name}: {count:,}" for code, count in documents.lacking.items()
        )
        unused = f"; in no corpus: {len(documents.unused):,}" if documents.unused else ""
        translator = "a --translator that can" if manifest.settings["translator"] else "--translator to"
        yield f"Documents {lacking}{unused}. Pass {translator} fill the gaps, or fewer --languages."
    if terms := manifest.terms:
        yield f"Terms: {terms.kept:,} of {terms.total:,} came through. A row that lost one was rejected."
    yield from _problems("mended", [Problem(path=shift.document, reason=shift.describe()) for shift in manifest.shifts])
    for pair, fit in manifest.adequacy.items():
        if fit.trimmed:
            yield f"Trimmed {fit.trimmed:,} {pair} rows, each of a piece that the other cell lacks."
        wrong = [found for found in fit.sources if found.estimated_noise > MOSTLY_WRONG]
        yield from _problems(
            "mostly wrong", [Problem(path=found.source, reason=found.describe(pair)) for found in wrong]
        )


def _problems(label: str, problems: list[Problem]) -> Iterator[str]:
    yield from (f"  {label}: {problem.path}: {problem.reason}" for problem in problems[:PROBLEMS_SHOWN])
    if len(problems) > PROBLEMS_SHOWN:
        yield f"  and {len(problems) - PROBLEMS_SHOWN:,} more, in manifest.json"
