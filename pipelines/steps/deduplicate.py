"""Bring the claims on each key together, and tell each part which of its rows lost."""

from collections.abc import Iterator
from functools import partial

from pipelines.core.records import Attachment, Keyed, Record
from pipelines.core.shuffle import Bucket, deliver, read_bucket
from pipelines.core.step import GroupByKey, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.steps.filter import Verdicts
from pipelines.steps.leaks import Claims
from transforms.splits.deduplicate import apply_losses, settle


class LossesByPart(Keyed):
    """The claims that lost in one bucket, keyed by their part's address."""


class Losses(Attachment):
    """The claims that a part's rows lost."""


def deduplicate_steps(job: Job) -> list[Step]:
    return [
        GroupByKey("Find duplicates", find_duplicates, takes=Claims, gives=(LossesByPart,)),
        GroupByKey("Return duplicates", partial(deliver, Losses), takes=LossesByPart, gives=(Losses,)),
        Map(
            "Remove duplicates",
            remove_duplicates,
            takes=Verdicts,
            joins=(Losses,),
            gives=(Verdicts,),
            settings=("pairs",),
        ),
    ]


def find_duplicates(work: Work, bucket: Bucket) -> Iterator[Record]:
    losses = settle(read_bucket(work, bucket))
    if len(losses):
        yield work.put_keyed(LossesByPart, losses.rename({"sender": "key"}), bucket.order)


def remove_duplicates(work: Work, verdicts: Verdicts) -> Iterator[Record]:
    for losses in work.all(Losses):
        decided = apply_losses(work.get_frame(verdicts.file), work.get_frame(losses.file), work.settings.corpora)
        verdicts = work.attach(Verdicts, verdicts, decided)
    yield verdicts
