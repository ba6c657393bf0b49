"""What `review` prints in place of the page."""

import sys
from collections import Counter
from collections.abc import Mapping
from typing import Any

import polars as pl

from pipelines.display import printable
from pipelines.review.batch import unit_id
from pipelines.review.decisions import past_decisions
from pipelines.review.effort import summary
from pipelines.review.importing import Import
from schemas.edits import DECISIONS


def print_summary(history: pl.DataFrame) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, highlight=False, emoji=False)
    for found in (tables := summary(history)):
        columns = (Column(name, justify="left" if place < 2 else "right") for place, name in enumerate(found.header))
        table = Table(*columns, box=None, pad_edge=False)
        for row in found.rows:
            table.add_row(*map(printable, row))
        console.print(found.title, table, "")
    if not tables:
        console.print("Nothing has been reviewed yet.")


def print_decisions(history: pl.DataFrame, query: str, most: int) -> None:
    found = past_decisions(history, query)
    for line in found.head(most).iter_rows(named=True):
        imported = f", import {line['import_id']}" if line["import_id"] else ""
        _print_line(line, f"{line['status']} ({line['reviewer'] or 'someone'}, {line['made']}{imported})")
    print(f"Found {len(found):,}." + (f" These are the last {most:,}; --rows shows more." if len(found) > most else ""))


def print_import(planned: Import, path: str, *, preview: bool) -> None:
    for review in planned.reviews:
        if review.comment or (preview and review.decision != "undecided"):
            _print_line(review.model_dump(), review.decision)
    counts: Counter[str] = Counter(review.decision for review in planned.reviews)
    decided = ", ".join(f"{counts[decision]:,} {decision}" for decision in DECISIONS)
    known = f" {planned.known:,} were imported before." if planned.known else ""
    print(f"{'Would save' if preview else 'Saved'} to {path}: {decided}.{known}")
    if counts["undecided"]:
        print(f"{counts['undecided']:,} came back with no change and no decision; --accept-unchanged accepts them.")
    if planned.reverted:
        print(f"{planned.reverted:,} are as they were sent, but keep an earlier import's decision: see --undo.")
    if planned.reviews and not preview:
        print(f"To take this import back: --undo {planned.id}")
    for name, problem in planned.problems:
        print(printable(f"  {name}: {problem}"), file=sys.stderr)


def _print_line(line: Mapping[str, Any], heading: str) -> None:
    facts = {
        "source": line["source"],
        "was": line["before"] if line["before"] != line["after"] else None,
        "text": line["after"],
        **{name: line[name] for name in ("adequacy", "fluency", "comment")},
    }
    print(printable(f"{unit_id(line['id'], line['language'])}: {heading}"))
    for label, text in facts.items():
        if text:
            print(printable(f"  {label:<9}{text}"))
