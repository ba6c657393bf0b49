"""Score translations with sacreBLEU, and say whether systems differ by more than chance."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl
from sacrebleu import BLEU, CHRF, TER
from sacrebleu.metrics.base import Metric
from sacrebleu.significance import PairedTest

from schemas.errors import UserError
from schemas.languages import get_language
from transforms.text.segment import with_word_spaces
from transforms.text.terms import Glossary, term_retention
from transforms.text.tokenise import word_tokens

# `13a` leaves the danda on its word, so Indian-language papers often tokenise first.
TOKENISED_BLEU = "BLEU-tokenised"
METRICS = ("BLEU", "chrF++", "TER", TOKENISED_BLEU)
# sacreBLEU's own choices for Chinese, Japanese and Korean, by script.
_BLEU_TOKENISERS = {"Hans": "zh", "Hant": "zh", "Jpan": "ja-mecab", "Kore": "ko-mecab"}


@dataclass(frozen=True)
class References:
    # Each is a whole translation of the test set.
    translations: Sequence[Sequence[str]]
    language: str
    # Where the sources are unknown, terms are looked for in the first reference.
    sources: Sequence[str] | None = None
    source_language: str | None = None


def score_systems(
    systems: Mapping[str, Sequence[str]], test: References, glossary: Glossary | None = None
) -> list[dict[str, Any]]:
    """Return one JSON object for each system. Each after the first has p-values against the first."""
    first = test.translations[0]
    rows: list[dict[str, Any]] = [{"name": name, "sentences": len(first), "signatures": {}} for name in systems]
    hypotheses = list(systems.values())
    for name, (metric, prepare) in _metrics(test.language).items():
        references = _without_gaps(list(map(prepare, test.translations)))
        _add_metric(rows, name, metric, list(map(prepare, hypotheses)), references)
    originals, language = test.sources or first, test.source_language or test.language
    for row, lines in zip(rows, hypotheses, strict=True):
        kept, terms = term_retention(originals, lines, language, test.language, glossary)
        row |= {"terms": terms, "term_retention": 100 * kept / terms if terms else None}
        row["empty"] = sum(not line.strip() for line in lines)
    return rows


def _metrics(language: str) -> dict[str, tuple[Metric, Callable[[Sequence[str]], list[str]]]]:
    """Each metric, and what is done to the lines before it."""
    script = get_language(language).script
    tokeniser = _BLEU_TOKENISERS.get(script.code, "13a" if script.spaced else "char")
    try:
        bleu = BLEU(tokenize=tokeniser)
    except RuntimeError:
        raise UserError(f"BLEU's {tokeniser} tokeniser is missing: pip install 'sacrebleu[ja,ko]'") from None
    # TER can split Chinese and Japanese itself, but not Thai or its neighbours.
    asian = not script.spaced and script.code in _BLEU_TOKENISERS
    return {
        "BLEU": (bleu, list),
        "chrF++": (CHRF(word_order=2), list),
        "TER": (TER(normalized=asian, asian_support=asian), list if script.spaced or asian else _with_spaces),
        TOKENISED_BLEU: (BLEU(tokenize="none", force=True), partial(_tokenised, language=language)),
    }


def _without_gaps(references: list[list[str]]) -> list[list[Any]]:
    """An empty line beside another reference is one reference fewer, which sacreBLEU takes as None."""
    answered = [any(map(str.strip, lines)) for lines in zip(*references, strict=True)]
    return [
        [line if line.strip() or not other else None for line, other in zip(lines, answered, strict=True)]
        for lines in references
    ]


def _add_metric(
    rows: list[dict[str, Any]], name: str, metric: Metric, hypotheses: list[list[str]], references: list[list[Any]]
) -> None:
    if len(rows) == 1:
        rows[0][name] = metric.corpus_score(hypotheses[0], references).score
        rows[0]["signatures"][name] = str(metric.get_signature())
        return
    named = [(str(index), lines) for index, lines in enumerate(hypotheses)]
    signatures, results = PairedTest(list(named), {name: metric}, references, test_type="bs")()
    ((key, signature),) = signatures.items()
    outcomes: Sequence[Any] = results[key]
    for row, result in zip(rows, outcomes, strict=True):
        row[name], row["signatures"][name] = float(result.score), str(signature)
        row.setdefault("intervals", {})[name] = float(result.ci)
        if row is not rows[0]:
            # sacreBLEU finds two systems with equal scores to differ at p = 0.001.
            same = row[name] == rows[0][name]
            row.setdefault("p_values", {})[name] = 1.0 if same else float(result.p_value)


def _with_spaces(lines: Sequence[str]) -> list[str]:
    return list(map(with_word_spaces, lines))


def _tokenised(lines: Sequence[str], language: str) -> list[str]:
    return [" ".join(tokens) for tokens in word_tokens(pl.Series(lines, dtype=pl.String), language).to_pylist()]
