"""Score translations with sacreBLEU, and say whether systems differ by more than chance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from sacrebleu import BLEU, CHRF, TER
from sacrebleu.metrics.base import Metric
from sacrebleu.significance import PairedTest

from transforms.text.terms import Glossary, term_retention
from transforms.text.tokenise import word_tokens

# `13a` leaves the danda on its word, so Indian-language papers often tokenise first.
TOKENISED_BLEU = "BLEU-tokenised"
METRICS = ("BLEU", "chrF++", "TER", TOKENISED_BLEU)


@dataclass(frozen=True)
class References:
    lines: Sequence[str]
    language: str
    # Where the sources are unknown, terms are looked for in the references.
    sources: Sequence[str] | None = None
    source_language: str | None = None


def score_systems(
    systems: Mapping[str, Sequence[str]], test: References, glossary: Glossary | None = None
) -> list[dict[str, Any]]:
    """Return one JSON object for each system. Each after the first has p-values against the first."""
    rows: list[dict[str, Any]] = [{"name": name, "sentences": len(test.lines), "signatures": {}} for name in systems]
    hypotheses = [list(lines) for lines in systems.values()]
    for name, metric in {"BLEU": BLEU(), "chrF++": CHRF(word_order=2), "TER": TER()}.items():
        _add_metric(rows, name, metric, hypotheses, list(test.lines))
    references, *tokenised = (_tokenised(lines, test.language) for lines in (test.lines, *hypotheses))
    _add_metric(rows, TOKENISED_BLEU, BLEU(tokenize="none", force=True), tokenised, references)
    originals, language = test.sources or test.lines, test.source_language or test.language
    for row, lines in zip(rows, hypotheses, strict=True):
        kept, terms = term_retention(originals, lines, language, test.language, glossary)
        row |= {"terms": terms, "term_retention": 100 * kept / terms if terms else None}
        row["empty"] = sum(not line.strip() for line in lines)
    return rows


def _add_metric(
    rows: list[dict[str, Any]], name: str, metric: Metric, hypotheses: list[list[str]], references: list[str]
) -> None:
    if len(rows) == 1:
        rows[0][name] = metric.corpus_score(hypotheses[0], [references]).score
        rows[0]["signatures"][name] = str(metric.get_signature())
        return
    named = [(str(index), lines) for index, lines in enumerate(hypotheses)]
    signatures, results = PairedTest(list(named), {name: metric}, [references], test_type="bs")()
    ((key, signature),) = signatures.items()
    outcomes: Sequence[Any] = results[key]
    for row, result in zip(rows, outcomes, strict=True):
        row[name], row["signatures"][name] = float(result.score), str(signature)
        row.setdefault("intervals", {})[name] = float(result.ci)
        if row is not rows[0]:
            # sacreBLEU finds two systems with equal scores to differ at p = 0.001.
            same = row[name] == rows[0][name]
            row.setdefault("p_values", {})[name] = 1.0 if same else float(result.p_value)


def _tokenised(lines: Sequence[str], language: str) -> list[str]:
    return word_tokens(pl.Series(lines, dtype=pl.String), language).list.join(" ").to_list()
