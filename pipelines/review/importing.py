"""Take a vendor's batch back: work out what is new in it, save that, or undo it."""

from collections import defaultdict
from dataclasses import dataclass, field

from pipelines.review.batch import unit_id
from pipelines.review.decide import decide
from pipelines.review.identifying import Problems, identify, without_misplaced
from pipelines.review.progress import Progress, by_cell
from pipelines.review.returned import answer_of, read_returned
from schemas.edits import DECISIONS, Review, StoredReview, now
from schemas.errors import UserError
from transforms.edits.history import not_undone

_DECISION, _REMARKS = ("decision", "after"), ("adequacy", "fluency", "comment")


@dataclass
class Import:
    id: str
    reviews: list[Review] = field(default_factory=list)
    # Lines that say nothing new.
    known: int = 0
    # Lines that are as they were sent, though an earlier import of the batch decided them.
    reverted: int = 0
    problems: Problems = field(default_factory=list)


def plan_import(
    progress: Progress, path: str, vendor: str | None, *, accept_unchanged: bool = False, allow_moved: bool = False
) -> Import:
    """What the file would add. Importing it again, mended or not, adds only what is new."""
    lines, import_id = read_returned(path)
    result = Import(import_id)
    histories = {unit_id(*cell).lower(): found for cell, found in by_cell(not_undone(progress.history)).items()}
    identified = identify(lines, histories, vendor, result.problems)
    if not allow_moved:
        identified = without_misplaced(identified, path, result.problems)

    answers = defaultdict(list)
    for line, sent in identified:
        facts = {"decision": "undecided", "reviewer": vendor or sent.reviewer, "made": now(), "import_id": import_id}
        draft = Review(**sent.model_dump() | facts)
        try:
            answer = answer_of(line, sent.after)
            # Such a line may be one that nobody read, so it never replaces a decision.
            if accept_unchanged and not answer.verdict and not _decided_since(sent, histories[line.id.lower()]):
                answer.verdict = "accept"
            review = decide(draft, answer)
            answers[line.id.lower()].append((review, sent))
        except UserError as error:
            result.problems.append((line.id, str(error)))
    for name, ((review, sent), *repeats) in answers.items():
        if all(_same(review, repeat) for repeat, _ in repeats):
            _weigh(review, sent, histories[name], progress.standing(review.cell), result)
        else:
            result.problems.append((name, "the file has this id twice, with different answers"))
    return result


def save_import(progress: Progress, planned: Import) -> None:
    if not progress.store.add(planned.reviews, unchanged_since=progress.number):
        raise UserError("someone has just reviewed one of these rows: run the same command again")


def undo_import(progress: Progress, import_id: str | None, reviewer: str) -> tuple[str, int]:
    """Put back what stood before an import, by default the last. Return its id, and how many cells it had."""
    imported = not_undone(progress.history).drop_nulls("import_id")
    ids = imported["import_id"].unique(maintain_order=True).to_list()
    if not ids:
        raise UserError("there is no import to undo")
    if import_id and import_id not in ids:
        raise UserError(f"no such import to undo: choose from {', '.join(ids)}")
    import_id = import_id or imported["import_id"][-1]
    cells = by_cell(imported.filter(import_id=import_id))
    about = {"id", "language", "source_language", "source", "before", "origin", "after", "queue", "batch", "import_id"}
    facts = (lines[-1].model_dump(include=about) for lines in cells.values())
    progress.store.add([Review(**cell, decision="undone", reviewer=reviewer) for cell in facts])
    return import_id, len(cells)


def _weigh(
    review: Review, sent: StoredReview, history: list[StoredReview], standing: StoredReview | None, result: Import
) -> None:
    """Add a sound line to the result as new, as known, or as a problem."""
    # Withdrawn lines are among these, so a file cannot bring one back.
    returns = [line for line in history if line.number > sent.number and _is_return(line, sent)]
    later = standing if standing and standing.number > sent.number else None
    own_decisions = [line for line in returns if line.decision in DECISIONS]
    told_before = own_decisions[-1:] + [line for line in own_decisions if line.import_id == review.import_id]
    if review.decision == "undecided":
        result.reverted += any(line == later and line.decision != "accepted" for line in returns)
    elif any(_same(review, line, _DECISION) for line in [*told_before, *filter(None, [later])]):
        # Only its ratings and its comment can be news.
        review = review.model_copy(update={"decision": "undecided", "after": sent.after, "word_edits": None})
    elif later and later not in returns:
        fault = f"{later.reviewer} {later.decision} it after it was sent, and that stands"
        result.problems.append((unit_id(*review.cell), fault))
        return
    nothing_new = not (review.rated or review.comment) or any(_same(review, line, _REMARKS) for line in returns)
    if review.decision == "undecided" and returns and nothing_new:
        result.known += 1
    else:
        result.reviews.append(review)


def _is_return(line: StoredReview, sent: StoredReview) -> bool:
    # In version 1 no line has a batch, and only those from the page have a time.
    return line.batch == sent.batch and line.seconds is None and line.decision in (*DECISIONS, "undecided")


def _decided_since(sent: StoredReview, history: list[StoredReview]) -> bool:
    return any(line.number > sent.number and line.decision in DECISIONS for line in history)


def _same(first: Review, second: Review, fields: tuple[str, ...] = _DECISION + _REMARKS) -> bool:
    return all(getattr(first, name) == getattr(second, name) for name in fields)
