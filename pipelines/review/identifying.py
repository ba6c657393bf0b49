"""Tell which cell each line of a vendor's file answers, and leave out those where that is in doubt."""

from collections import defaultdict

import polars as pl

from pipelines.review.batch import Returned
from pipelines.review.misplaced import SheetLine, find_misplaced
from schemas.edits import StoredReview
from schemas.errors import UserError
from transforms.text.words import duplicate_keys

# The id as the file has it, and why its line was left out.
Problems = list[tuple[str, str]]


def identify(
    lines: list[Returned], histories: dict[str, list[StoredReview]], vendor: str | None, problems: Problems
) -> list[tuple[Returned, StoredReview]]:
    """Each line with the line that sent it."""
    batches = {line.batch for line in lines if line.batch}
    found = []
    for line in lines:
        batch = line.batch or (min(batches) if len(batches) == 1 else None)
        try:
            found.append((line, _sent_as(line, histories.get(line.id.lower(), []), batch, vendor)))
        except UserError as error:
            problems.append((line.id or f"(no id) {line.source[:40]}", str(error)))
    # Spreadsheets change quotation marks and spaces unasked, and tools cut a source into segments.
    same_source = _keys([line.source for line, _ in found]) == _keys([sent.source for _, sent in found])
    fault = "its source is not the one sent under this id: the id or the source was changed"
    problems += [(line.id, fault) for (line, _), same in zip(found, same_source, strict=True) if not same]
    return [pair for pair, same in zip(found, same_source, strict=True) if same]


def _sent_as(line: Returned, history: list[StoredReview], batch: str | None, vendor: str | None) -> StoredReview:
    if not (sendings := [review for review in history if review.decision == "sent"]):
        raise UserError("no cell with this id was sent")
    possible = [sent for sent in sendings if sent.batch == (batch and batch.lower())]
    possible = possible or [sent for sent in sendings if sent.reviewer == vendor] or sendings
    if len(vendors := sorted({sent.reviewer for sent in possible})) > 1:
        if vendor not in vendors:
            raise UserError(
                f"it was sent to {' and '.join(vendors)}, and names no batch: say whose it is with --reviewer"
            )
        possible = [sent for sent in possible if sent.reviewer == vendor]
    if line.translation != sendings[-1].after and any(line.translation == sent.after for sent in sendings):
        raise UserError("it is from an older batch: the cell was sent again with another text")
    return possible[-1]


def without_misplaced(
    identified: list[tuple[Returned, StoredReview]], path: str, problems: Problems
) -> list[tuple[Returned, StoredReview]]:
    sheets = defaultdict(list)
    for line, sent in identified:
        sheets[sent.language].append((line, sent))
    sound = []
    for sheet in sheets.values():
        misplaced = find_misplaced([SheetLine(line.translation, sent, sent.number) for line, sent in sheet])
        if misplaced.whole_sheet:
            raise UserError(
                f"{path}: nothing was saved, because {misplaced.whole_sheet}. Was one column sorted or shifted? "
                "If the translations were moved on purpose, add --allow-moved"
            )
        for place, owner in misplaced.lines.items():
            problems.append((sheet[place][0].id, f"it holds the translation of {owner}: was one column sorted?"))
        sound += [pair for place, pair in enumerate(sheet) if place not in misplaced.lines]
    return sound


def _keys(texts: list[str]) -> pl.Series:
    return pl.Series(duplicate_keys(pl.Series(texts, dtype=pl.String).str.normalize("NFC")))
