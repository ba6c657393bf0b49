"""What a run will cost, and whether it may."""

from schemas.errors import UserError
from schemas.translation import TranslateSettings
from transforms.translate.interface import Translator


def quote(translator: Translator, sentences: int, characters: int) -> str:
    rate = translator.dollars_per_million_characters
    price = f"USD {characters * rate / 1e6:,.2f} before any free allowance" if rate else "free"
    return f"{translator.name}: {characters:,} characters to translate, in {sentences:,} sentences; {price}"


def spare_characters(translator: Translator, characters: int, settings: TranslateSettings) -> int | None:
    """Refuse a run over budget. Otherwise return what is left for second attempts, or None if they are free."""
    if not translator.dollars_per_million_characters:
        return None
    if characters > settings.budget:
        raise UserError(
            f"{characters:,} characters are over translate.budget ({settings.budget:,}), so nothing was sent. "
            # A tenth more leaves room to retry sentences that lose a term.
            f"Pass --set translate.budget={characters * 11 // 10}, or try a part with --limit"
        )
    return settings.budget - characters
