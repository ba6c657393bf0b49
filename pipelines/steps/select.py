"""`--like` and `select.rows`: keep only some of the bitexts' training rows."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pipelines.core.records import Attachment, Part, Record
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.filter import Verdicts
from pipelines.steps.select_like import LikenessModel, like_steps, likeness_by_language
from schemas import columns
from schemas.errors import UserError
from transforms.select.ranking import LEVELS, find_cut, left_out, likeness_levels, score_levels
from transforms.splits.verdicts import reject


class Ranks(Attachment):
    """Each row's level in each corpus."""

    histograms: str


class PartCut(Attachment):
    """A part's ranks, and for each corpus the lowest level to keep and how many of the part's rows at that level."""

    cuts: dict[str, tuple[int, int]]


def select_steps(job: Job) -> list[Step]:
    if not (job.settings.like or job.settings.select.rows):
        return []
    return [
        *like_steps(job),
        Map(
            "Rank rows",
            rank,
            takes=Part,
            joins=(Verdicts,),
            reads=(LikenessModel,),
            gives=(Ranks,),
            settings=("pairs",),
        ),
        Gather("Find the cut", cut, reads=(Part, Ranks), gives=(PartCut,), settings=("pairs", "select")),
        Map("Select rows", select, takes=Verdicts, joins=(PartCut,), gives=(Verdicts,), settings=("like",)),
    ]


def rank(work: Work, part: Part) -> Iterator[Record]:
    rows = work.get_part(part, work.one(Verdicts))
    alike = likeness_by_language(work, rows)
    ranks = {}
    for corpus, members in work.settings.corpora.items():
        competing = pl.col(columns.kept(corpus)) & (pl.col("split") == "train") & ~pl.col("lecture").fill_null(False)
        competes = rows.select(competing.fill_null(False)).to_series().to_numpy()
        if found := [alike[code] for code in members if code in alike]:
            ranks[corpus] = likeness_levels(np.mean(found, axis=0)) * competes
        elif alike and competes.any():
            raise UserError(f"--like has no text in a language of {corpus}: add some, or leave it out with --pairs")
        else:
            ranks[corpus] = score_levels(rows[columns.score(corpus)].to_numpy(), rows["id"].to_numpy()) * competes
    histograms = pl.DataFrame({corpus: np.bincount(levels, minlength=LEVELS) for corpus, levels in ranks.items()})
    yield Ranks(address=part.address, file=work.put_frame(pl.DataFrame(ranks)), histograms=work.put_frame(histograms))


def cut(work: Work) -> Iterator[Record]:
    by_address = {ranks.address: ranks for ranks in work.all(Ranks)}
    parts = [by_address[part.address] for part in work.all(Part)]

    def histograms(corpus: str) -> Iterator[NDArray[np.int64]]:
        return (work.get_frame(ranks.histograms)[corpus].to_numpy() for ranks in parts)

    cuts: list[dict[str, tuple[int, int]]] = [{} for _ in parts]
    for corpus in work.settings.corpora:
        level, ties = find_cut(histograms(corpus), work.settings.select.rows)
        # Rows at the cut's own level go by their order.
        for found, counts in zip(cuts, histograms(corpus), strict=True):
            found[corpus] = level, min(ties, int(counts[level]))
            ties -= found[corpus][1]
    for ranks, found in zip(parts, cuts, strict=True):
        yield PartCut(address=ranks.address, file=ranks.file, cuts=found)


def select(work: Work, verdicts: Verdicts) -> Iterator[Record]:
    part_cut = work.one(PartCut)
    decided, ranks = work.get_frame(verdicts.file), work.get_frame(part_cut.file)
    detail = "others are more like the text of --like" if work.settings.like else "others have a better score"
    for corpus, (level, ties) in part_cut.cuts.items():
        rows = pl.Series(np.flatnonzero(left_out(ranks[corpus].to_numpy(), level, ties)))
        decided = reject(decided, corpus, rows, "not-selected", detail)
    yield verdicts.model_copy(update={"file": work.put_frame(decided)})
