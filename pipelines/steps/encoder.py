"""Key the steps that use a sentence encoder on the model's content, and not on its name."""

from collections.abc import Iterator

from pipelines.core.records import Record
from pipelines.core.step import Gather, Step
from pipelines.core.work import Work
from pipelines.job import Job


class EncoderVersion(Record):
    fingerprint: str


def encoder_steps(job: Job) -> list[Step]:
    if not job.settings.adequacy.model:
        return []
    return [Gather("Open encoder", open_encoder, gives=(EncoderVersion,), settings=("adequacy.model",), cached=False)]


def open_encoder(work: Work) -> Iterator[Record]:
    from transforms.encoder.files import fingerprint

    yield EncoderVersion(fingerprint=fingerprint(str(work.settings.adequacy.model), work.place.cache))
