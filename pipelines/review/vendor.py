"""Send cells to a vendor and take them back. The edits file remembers what was sent, and checks what returns."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import polars as pl

from pipelines.review.batch import Returned, unit_id
from pipelines.review.cells import MOST_LETTERS, Cell, Cells
from pipelines.review.decide import Answer, decide
from pipelines.review.progress import Progress
from pipelines.review.spreadsheet import read_delimited, read_workbook, write_workbook
from pipelines.review.xliff import read_xliff, write_xliff
from schemas import limits
from schemas.edits import Queue, Review, now
from schemas.errors import UnreadableError, UserError
from transforms import storage
from transforms.read.files import read_whole
from transforms.read.named_file import named_file
from transforms.text.words import duplicate_keys

WRITERS: dict[str, Callable[[Sequence[Cell]], bytes]] = {
    "xlsx": write_workbook,
    "xlf": write_xliff,
    "xliff": write_xliff,
}
READERS = {
    **dict.fromkeys(("xlsx", "xlsm", "ods"), read_workbook),
    **dict.fromkeys(("csv", "tsv", "txt"), read_delimited),
    **dict.fromkeys(("xlf", "xliff"), read_xliff),
}
_VERDICTS = {
    **dict.fromkeys(("accept", "accepted", "ok", "edit", "edited"), "accept"),
    **dict.fromkeys(("reject", "rejected"), "reject"),
    "": None,
}
# What a spreadsheet leaves of text that it ran as a formula, or saved in an encoding without its script.
_RUINED = re.compile(r"^(#[A-Z/0]+[!?]|#N/A|Err:\d+)$|\ufffd|(^|\s)\?\?+(\s|$).*\?\?|^[?\s]+$")
# Two sentences of this many words do not get the same translation by chance.
_TELLING_WORDS = 5


def export_batch(
    cells: Cells, progress: Progress, path: str, queue: Queue, rows: int, vendor: str, *, resend: bool = False
) -> int:
    """Write the next rows of a queue, and return how many cells they have."""
    if not (write := WRITERS.get(path.lower().rpartition(".")[2])):
        raise UserError(f"{path}: a batch's name must end in .xlsx or .xlf")
    if storage.exists(path):
        raise UserError(f"{path} exists, and may hold a vendor's work: choose another name")
    chosen = list(chain.from_iterable(islice(progress.waiting(cells, queue, cells.languages, resend=resend), rows)))
    if not chosen:
        raise UserError("no row is waiting in this queue. --resend includes those that were sent before")
    sent = [progress.draft(cell, queue, vendor).model_copy(update={"decision": "sent"}) for cell in chosen]
    data = write([replace(cell, text=review.after) for cell, review in zip(chosen, sent, strict=True)])
    # The file appears only once the record of it is safe.
    with storage.writing(storage.absolute(path)) as file:
        file.write(data)
        if not progress.store.add(sent, unchanged_since=progress.number):
            raise UserError("someone has just reviewed or sent one of these rows: run the same command again")
    return len(chosen)


@dataclass
class Imported:
    reviews: list[Review] = field(default_factory=list)
    known: int = 0
    # The id as the file has it, and why its line was left out.
    problems: list[tuple[str, str]] = field(default_factory=list)


def import_batch(progress: Progress, path: str, vendor: str | None, *, accept_unchanged: bool = False) -> Imported:
    """Store every sound line. Importing a file again, mended or not, stores only what is new."""
    result, answers = Imported(), defaultdict(list)
    for line, sent, fault in _identified(_read(path), progress):
        try:
            if not sent or fault:
                raise UserError(fault)
            draft = sent.model_copy(
                update={"decision": "undecided", "reviewer": vendor or sent.reviewer, "made": now()}
            )
            review = decide(draft, _answer(line, sent, accept_unchanged))
            answers[line.id.lower()].append(review)
        except UserError as error:
            result.problems.append((line.id or f"(no id) {line.source[:40]}", str(error)))
    for name, (review, *repeats) in answers.items():
        last, standing = progress.last[review.cell], progress.standing.get(review.cell)
        if not all(_same(review, repeat) for repeat in repeats):
            result.problems.append((name, "the file has this id twice, with different answers"))
        elif _same(review, last) or (last.decision != "sent" and _says_nothing(review)):
            result.known += 1
        elif standing and standing.reviewer != review.reviewer and review.cell in progress.decided_since_sent:
            result.problems.append(
                (name, f"{standing.reviewer} {standing.decision} it after it was sent, and that stands")
            )
        else:
            result.reviews.append(review)
    if not progress.store.add(result.reviews, unchanged_since=progress.number):
        raise UserError("someone has just reviewed one of these rows: run the same command again")
    return result


def _read(path: str) -> list[Returned]:
    file = named_file(path)
    try:
        if file.suffix not in READERS:
            raise UnreadableError(f"save it as one of {', '.join(READERS)}")
        return READERS[file.suffix](read_whole(file, limits.TRACK_BYTES))
    except UnreadableError as error:
        raise UserError(f"{path}: {error}") from None


def _identified(lines: list[Returned], progress: Progress) -> Iterator[tuple[Returned, Review | None, str | None]]:
    """Each line with the cell that was sent under its id, and what makes it doubtful that they belong together."""
    by_id = {unit_id(*cell): reviews[-1] for cell, reviews in progress.sent.items()}
    sent = [by_id.get(line.id.lower()) for line in lines]
    owners = {review.after: name for name, review in by_id.items() if len(review.after.split()) >= _TELLING_WORDS}
    # Spreadsheets change quotation marks and spaces unasked, and tools cut a source into segments.
    same_source = _keys([line.source for line in lines]) == _keys([review.source if review else "" for review in sent])
    for line, review, same in zip(lines, sent, same_source, strict=True):
        owner = by_id.get(owners.get(line.translation, ""))
        if not review:
            yield line, None, "no cell with this id was sent"
        elif not same:
            yield line, review, "its source is not the one sent under this id: the id or the source was changed"
        elif line.translation == review.after:
            yield line, review, None
        elif any(line.translation == earlier.after for earlier in progress.sent[review.cell]):
            yield line, review, "it is from an older batch: the cell was sent again with another text"
        elif owner and owner.source != review.source:
            yield line, review, f"it holds the translation of {unit_id(*owner.cell)}: was one column sorted or shifted?"
        else:
            yield line, review, None


def _keys(texts: list[str]) -> pl.Series:
    return pl.Series(duplicate_keys(pl.Series(texts, dtype=pl.String).str.normalize("NFC")))


def _answer(line: Returned, sent: Review, accept_unchanged: bool) -> Answer:
    if (word := line.decision.casefold()) not in _VERDICTS:
        raise UserError(f"the decision is {line.decision!r}, and must be accept, reject or empty")
    if len(line.translation) > MOST_LETTERS:
        raise UserError(f"the translation has over {MOST_LETTERS:,} characters")
    if _RUINED.search(line.translation) and not _RUINED.search(sent.after):
        raise UserError("the translation was lost when the file was saved: save it as .xlsx")
    ratings = {}
    for name, text in (("adequacy", line.adequacy), ("fluency", line.fluency)):
        # `int` reads Devanagari and Bengali digits too.
        if text and not ((digit := re.fullmatch(r"(\d)([.,]0+)?", text)) and 1 <= int(digit[1]) <= 5):
            raise UserError(f"{name} is {text!r}, and must be a whole number from 1 to 5")
        ratings[name] = int(text[0]) if text else None
    verdict = _VERDICTS[word] or ("accept" if accept_unchanged else None)
    return Answer.model_validate(
        {"text": line.translation, "verdict": verdict, "comment": line.comment or None, **ratings}
    )


def _same(first: Review, second: Review) -> bool:
    return first.model_dump(exclude={"made", "reviewer"}) == second.model_dump(exclude={"made", "reviewer"})


def _says_nothing(review: Review) -> bool:
    return review.decision == "undecided" and not (review.adequacy or review.fluency or review.comment)
