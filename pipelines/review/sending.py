"""Send cells to a vendor. The edits file remembers what was sent, so that what returns can be checked."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, islice

from pipelines.review.batch import new_batch_name
from pipelines.review.cell import ReviewCell
from pipelines.review.cells import DatasetCells
from pipelines.review.progress import Progress
from pipelines.review.spreadsheet import write_workbook
from pipelines.review.waiting import Waiting
from pipelines.review.xliff import write_xliff
from schemas.edits import Queue
from schemas.errors import UserError
from transforms import storage

WRITERS: dict[str, Callable[[Sequence[ReviewCell], str], bytes]] = {
    "xlsx": write_workbook,
    "xlf": write_xliff,
    "xliff": write_xliff,
}
# Bounds the memory that the rows' neighbours take.
ROWS_AT_ONCE = 5000


def export_batch(
    cells: DatasetCells, progress: Progress, path: str, queue: Queue, rows: int, vendor: str, *, resend: bool = False
) -> int:
    """Write the next rows of a queue that nobody has, and return how many cells they have."""
    if not (write := WRITERS.get(path.lower().rpartition(".")[2])):
        raise UserError(f"{path}: a batch's name must end in .xlsx or .xlf")
    if storage.exists(path):
        raise UserError(f"{path} exists, and may hold a vendor's work: choose another name")
    taken = {*progress.store.claims(), *(() if resend else progress.at_vendor)}
    waiting = Waiting(cells, progress).rows(queue, left_out=taken, at_once=min(rows, ROWS_AT_ONCE))
    chosen = list(chain.from_iterable(islice(waiting, rows)))
    # Reading takes a while, in which someone may have opened one of them.
    opened = progress.store.claims()
    if not (chosen := [cell for cell in chosen if cell.key not in opened]):
        raise UserError("no row is waiting in this queue. --resend includes those that were sent before")
    batch = new_batch_name()
    facts = {"decision": "sent", "batch": batch}
    sent = [progress.draft(cell, queue, vendor, cells.checksum).model_copy(update=facts) for cell in chosen]
    data = write([replace(cell, text=review.after) for cell, review in zip(chosen, sent, strict=True)], batch)
    # The file appears only once the record of it is safe.
    with storage.writing(storage.absolute(path)) as file:
        file.write(data)
        if not progress.store.add(sent, unchanged_since=progress.number):
            raise UserError("someone has just reviewed or sent one of these rows: run the same command again")
    return len(chosen)
