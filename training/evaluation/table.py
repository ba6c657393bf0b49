"""Scores as Markdown tables, with what a reader must know to trust them."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from tabulate import tabulate

from training.evaluation.scores import METRICS

SIGNIFICANT = 0.05


def score_table(rows: Sequence[dict[str, Any]]) -> str:
    """One table for each pair of languages."""
    tables = {pair: _table(list(group)) for pair, group in groupby(rows, lambda row: row.get("pair"))}
    return "\n\n".join(f"## {pair}\n\n{table}" if len(tables) > 1 else table for pair, table in tables.items())


def _table(rows: Sequence[dict[str, Any]]) -> str:
    first = rows[0]
    cells = [[row["name"], *(_cell(row, metric) for metric in METRICS), _terms(row)] for row in rows]
    lines = [tabulate(cells, ["System", *METRICS, "Terms kept"], "github", disable_numparse=True), ""]
    lines.append(f"{first['sentences']:,} sentences, {first['terms']:,} terms. Lower TER is better.")
    if len(rows) > 1:
        lines.append(f"* differs from {first['name']} at p < {SIGNIFICANT}, by paired bootstrap.")
    for row in rows:
        if row.get("trained_on"):
            lines.append(
                f"{row['name']} has trained on {row['trained_on']:,} of these sentences: its scores are too high."
            )
        if row["empty"]:
            lines.append(f"{row['name']} has no translation for {row['empty']:,} of them.")
    return "\n".join([*lines, "", *(f"{metric}: {first['signatures'][metric]}" for metric in METRICS)])


def _cell(row: dict[str, Any], metric: str) -> str:
    mark = "*" if row.get("p_values", {}).get(metric, 1) < SIGNIFICANT else ""
    return f"{row[metric]:.1f}{mark}"


def _terms(row: dict[str, Any]) -> str:
    return "-" if row["term_retention"] is None else f"{row['term_retention']:.0f}%"
