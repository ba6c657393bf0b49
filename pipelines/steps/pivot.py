"""`--pivot`: keys are shuffled to find each row's partner, and only the cells that join another row are moved."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from pipelines.core.records import Attachment, Keyed, Part, Record
from pipelines.core.shuffle import Bucket, deliver, read_bucket
from pipelines.core.step import GroupByKey, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from schemas.errors import UserError
from transforms.pair.pivot import join_cells, match_rows, moving_columns, pivot_keys


class PivotKeys(Keyed):
    """The rows that lack a language, keyed by their first cell."""


class MovesByPart(Keyed):
    pass


class Moves(Attachment):
    """The rows that leave a part, and the row that each joins."""


class MovedCellsByPart(Keyed):
    pass


class MovedCells(Attachment):
    """The cells that join a part's rows."""


def pivot_steps(job: Job) -> list[Step]:
    if not job.settings.pivot:
        return []
    if len(job.languages) < 3:
        raise UserError("--pivot joins bitexts on the first of --languages, so it needs three languages or more")
    return [
        Map("Key the pivot language", key_part, takes=Part, gives=(PivotKeys,)),
        GroupByKey("Match bitexts", match, takes=PivotKeys, gives=(MovesByPart,)),
        GroupByKey("Return matches", partial(deliver, Moves), takes=MovesByPart, gives=(Moves,)),
        Map("Send cells", send, takes=Part, joins=(Moves,), gives=(MovedCellsByPart,)),
        GroupByKey("Deliver cells", partial(deliver, MovedCells), takes=MovedCellsByPart, gives=(MovedCells,)),
        Map("Join bitexts", join, takes=Part, joins=(Moves, MovedCells), gives=(Part,)),
    ]


def key_part(work: Work, part: Part) -> Iterator[Record]:
    if len(keys := pivot_keys(work.get_part(part), work.languages)):
        yield work.put_keyed(PivotKeys, keys, part.order)


def match(work: Work, bucket: Bucket) -> Iterator[Record]:
    if len(moves := match_rows(read_bucket(work, bucket).rename({"sender": "part"}))):
        yield work.put_keyed(MovesByPart, moves.rename({"part": "key"}), bucket.order)


def send(work: Work, part: Part) -> Iterator[Record]:
    for found in work.all(Moves):
        moves = work.get_frame(found.file)
        cells = work.get_part(part).select(moving_columns(work.languages))[moves["row"]]
        yield work.put_keyed(
            MovedCellsByPart, cells.with_columns(key=moves["to_part"], to_row=moves["to_row"]), part.order
        )


def join(work: Work, part: Part) -> Iterator[Record]:
    if not work.all(Moves) and not work.all(MovedCells):
        yield part
        return
    rows, staying = work.get_part(part), np.ones(part.rows, np.bool_)
    for cells in work.all(MovedCells):
        rows = join_cells(rows, work.get_frame(cells.file), work.languages)
    for moves in work.all(Moves):
        staying[work.get_frame(moves.file)["row"].to_numpy()] = False
    if staying.any():
        yield work.put_part(rows.filter(pl.Series(staying)), part.order)
