"""Read line files and tables into parts. A large plain file is cut into ranges, which tasks read side by side."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from pipelines.core.records import Attachment, Keyed, Note, Part, Record
from pipelines.core.shuffle import Bucket, deliver, read_bucket
from pipelines.core.step import Gather, GroupByKey, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.find import BitextBundle, DocumentsRead, unreadable
from schemas.errors import UnreadableError
from transforms.arrays.hashing import Hashes
from transforms.arrays.row_ids import (
    count_hashes,
    first_text_hashes,
    ids_after_earlier_parts,
    ids_within,
    with_earlier_counts,
)
from transforms.read.bitext import cut_ranges, read_rows
from transforms.read.document import Document
from transforms.read.ranges import WHOLE_FILE, Range

# A smaller batch of a bitext waits for others to share a part with.
FEWEST_PART_ROWS = 5000
# The number of the part that a bundle's small files share.
SHARED_PART = -2


class BitextPiece(Record):
    """Some whole files, or a range of one."""

    documents: list[Document]
    range: Range = WHOLE_FILE


class TextHashes(Keyed):
    """How often a part has each document and first text. An id says how many rows before had the same."""


class EarlierCountsByPart(Keyed):
    pass


class EarlierCounts(Attachment):
    """How often the earlier parts had each text that they share with this one."""


def bitext_steps(job: Job) -> list[Step]:
    return [
        Map("Cut bitexts", cut, takes=BitextBundle, gives=(BitextPiece, Note)),
        Map("Read bitexts", read, takes=BitextPiece, gives=(Part, TextHashes, DocumentsRead, Note)),
        GroupByKey("Count repeated texts", count_repeats, takes=TextHashes, gives=(EarlierCountsByPart,)),
        GroupByKey("Return counts", partial(deliver, EarlierCounts), takes=EarlierCountsByPart, gives=(EarlierCounts,)),
        Map("Finish bitexts", finish, takes=Part, joins=(EarlierCounts,), reads=(Note,), gives=(Part,), cached=False),
        Gather("List bitexts", list_whole_files, reads=(DocumentsRead, Note), gives=(DocumentsRead,), cached=False),
    ]


def cut(work: Work, bundle: BitextBundle) -> Iterator[Record]:
    whole = []
    for document in bundle.documents:
        try:
            ranges = cut_ranges(document, work.languages)
        except UnreadableError as error:
            yield unreadable(document, error)
            continue
        if ranges == [WHOLE_FILE]:
            whole.append(document)
        else:
            yield from (BitextPiece(documents=[document], range=own) for own in ranges)
    if whole:
        yield BitextPiece(documents=whole)


def read(work: Work, piece: BitextPiece) -> Iterator[Record]:
    waiting, found = [], {}
    for document in piece.documents:
        try:
            for number, rows in enumerate(read_rows(document, work.languages, piece.range)):
                found[document.name] = tuple(code for code in work.languages if code in rows.columns)
                if len(rows) < FEWEST_PART_ROWS and not number and piece.range == WHOLE_FILE:
                    waiting.append((document, rows))
                    continue
                if waiting and waiting[-1][0] is document:
                    yield from _part(work, waiting.pop()[1], (document.name, 0))
                yield from _part(work, rows, (document.name, piece.range.first_position - 1 + number))
        except UnreadableError as error:
            waiting = [small for small in waiting if small[0] is not document]
            yield unreadable(document, error)
    if waiting:
        rows = pl.concat((_with_ids(rows, work.languages)[0] for _, rows in waiting), how="diagonal_relaxed")
        yield work.put_part(rows, (piece.documents[0].name, SHARED_PART))
    yield DocumentsRead(languages=found)


def _part(work: Work, rows: pl.DataFrame, order: tuple[str, int]) -> Iterator[Record]:
    rows, hashes = _with_ids(rows, work.languages)
    yield work.put_part(rows, order)
    yield work.put_keyed(TextHashes, count_hashes(hashes), order)


def _with_ids(rows: pl.DataFrame, languages: tuple[str, ...]) -> tuple[pl.DataFrame, Hashes]:
    """An earlier build's rows keep their ids. Also returns the hash of each row that got a new one."""
    hashes = first_text_hashes(rows, languages)
    fresh = ids_within(hashes)
    if "id" not in rows.columns:
        return rows.with_columns(fresh), hashes
    return rows.with_columns(rows["id"].fill_null(fresh)), hashes[rows["id"].is_null().to_numpy()]


def count_repeats(work: Work, bucket: Bucket) -> Iterator[Record]:
    if len(later := with_earlier_counts(read_bucket(work, bucket))):
        yield work.put_keyed(
            EarlierCountsByPart, later.select("count", "before", text="key", key="sender"), bucket.order
        )


def finish(work: Work, part: Part) -> Iterator[Record]:
    """Nothing of a file is kept unless all of it could be read."""
    name, number = part.order
    if number != SHARED_PART and name in _failed(work):
        return
    for found in work.all(EarlierCounts):
        counts, ids = work.get_frame(found.file).rename({"text": "key"}), work.get_frame(part.file, ["id"])["id"]
        part = work.change_part(part, ids_after_earlier_parts(ids, counts).to_frame())
    yield part


def list_whole_files(work: Work) -> Iterator[Record]:
    found = {name: languages for read in work.all(DocumentsRead) for name, languages in read.languages.items()}
    yield DocumentsRead(languages={name: found[name] for name in sorted(found.keys() - _failed(work))})


def _failed(work: Work) -> set[str | None]:
    return {note.document for note in work.all(Note) if note.kind == "failed"}
