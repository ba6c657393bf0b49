"""Say which pages of a PDF gave no text, why, and what would mend it. Refuse a file that loses too many."""

from itertools import groupby

from schemas.errors import UnreadableError
from transforms.read.pdf.tesseract import how_to_install, installed_models
from transforms.read.pdf.text_layer import Flaw
from transforms.read.reader import Omission, RawFile

# Where no more of a file's pages than this cannot be read, the others are kept.
MOST_LOST_PAGES = 0.1

_CAUSES: dict[Flaw, str] = {
    "scanned": "no text layer",
    "damaged": "damaged text layer",
    "legacy": "text in a legacy font",
}


def refuse_losses(lost: list[Flaw], pages: int, any_recognised: bool, models: list[str], file: RawFile) -> None:
    # Between pages that can be read, a scanned one that cannot may be a figure.
    may_be_figures = 2 * len(lost) < pages or any_recognised
    unread = [flaw for flaw in lost if flaw == "damaged" or not may_be_figures]
    if len(unread) > MOST_LOST_PAGES * pages:
        raise UnreadableError(_explained(unread[0], models, file))


def omissions(lost: dict[int, Flaw], models: list[str], file: RawFile) -> list[Omission]:
    """One for each cause, however many pages it cost. `lost` counts pages from 0."""
    by_flaw = {flaw: [number + 1 for number in lost if lost[number] == flaw] for flaw in lost.values()}
    return [Omission(f"{_named(pages)}: {_explained(flaw, models, file)}") for flaw, pages in by_flaw.items()]


def _explained(flaw: Flaw, models: list[str], file: RawFile) -> str:
    cause = _CAUSES[flaw]
    if not file.reading.ocr:
        return f"{cause}, and the setting reading.ocr is off"
    if missing := [model for model in models if model not in installed_models()]:
        return f"{cause}: {how_to_install(missing)}"
    return f"{cause}, and Tesseract cannot read it as {' or '.join(models)}: give a clearer copy, or the text itself"


def _named(pages: list[int]) -> str:
    """As in `pages 2, 5-9`."""
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), lambda item: item[1] - item[0])]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"pages {ranges}" if len(pages) > 1 else f"page {ranges}"
