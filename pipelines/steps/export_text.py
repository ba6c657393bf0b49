"""Join the shards of the `text` format into one file for each split and language, as Marian and fairseq take it."""

from collections import defaultdict
from collections.abc import Iterator

from pipelines.core.records import Record
from pipelines.core.step import Gather, Map, Step
from pipelines.core.work import Work
from pipelines.job import Job
from pipelines.output.ledger import is_published
from pipelines.steps.export import Staged
from transforms.export import join_files


class TextShards(Record):
    """Of one corpus, split and language, in order."""

    shards: list[Staged]


def join_text_steps(job: Job) -> list[Step]:
    if not (job.settings.shards.join_text and "text" in job.settings.formats):
        return []
    return [
        Gather("Plan text files", plan_files, reads=(Staged,), gives=(Staged, TextShards), cached=False),
        Map("Join text", join, takes=TextShards, gives=(Staged,), is_elsewhere=is_published),
    ]


def plan_files(work: Work) -> Iterator[Record]:
    texts = defaultdict(list)
    for staged in sorted(work.all(Staged), key=lambda staged: staged.order):
        if staged.written.suffix in work.languages:
            texts[staged.folder, staged.split, staged.written.suffix].append(staged)
        else:
            yield staged
    yield from (TextShards(shards=shards) for shards in texts.values())


def join(work: Work, text: TextShards) -> Iterator[Record]:
    first, stem = text.shards[0], f"parts/{work.key}"
    urls, rows = [work.url(shard.file) for shard in text.shards], sum(shard.written.rows for shard in text.shards)
    written = join_files(urls, rows, work.url(stem), first.written.suffix)
    work.written.append(f"{stem}.{written.suffix}")
    yield first.model_copy(update={"file": work.written[-1], "written": written, "is_shard": False})
