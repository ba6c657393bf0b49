"""What a run will cost, and whether it may."""

import sys

from schemas.errors import UserError
from transforms.translate.interface import Translator
from transforms.translate.sending import Allowance
from transforms.translate.sentences import Workload


def quote(translator: Translator, sentences: int, size: int) -> str:
    if translator.unit == "tokens":
        return f"{translator.name}: about {size:,} tokens to send and receive, for {sentences:,} sentences"
    rate = translator.dollars_per_million_characters
    price = f"USD {size * rate / 1e6:,.2f} before any free allowance" if rate else "free"
    return f"{translator.name}: {size:,} characters to translate, in {sentences:,} sentences; {price}"


def require_budget(size: int, budget: int | None, unit: str) -> None:
    if budget is not None and size > budget:
        raise UserError(
            f"{size:,} {unit} are over translate.budget ({budget:,}), so nothing was sent. "
            # A tenth more leaves room to retry sentences that lose a term.
            f"Pass --set translate.budget={size * 11 // 10}, or try a part with --limit"
        )


def approve(translator: Translator, workload: Workload, asked: int | None) -> Allowance:
    """Print the price and refuse a run over budget. `asked` is `translate.budget`."""
    print(quote(translator, *workload), file=sys.stderr, flush=True)
    require_budget(workload.size, translator.budget(asked), translator.unit)
    return Allowance.of(translator.budget(asked))
