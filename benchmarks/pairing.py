"""Pair documents that have no names to go by, and print the CPU time of each step.

    python -m benchmarks.pairing TABLE COUNT...

TABLE is a TSV of real sentence pairs, with the columns `en` and `hi`. A document is 20 of them, drawn at random, so
documents share sentences and topics. A fifth have no partner, and each side lacks a few sentences.
"""

import resource
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from pipelines.core.driver import Driver
from pipelines.core.records import Record, Reported
from pipelines.core.step import Step
from pipelines.core.tasks import Task, TaskRunner
from pipelines.job import Job
from pipelines.plan import plan
from schemas.options import load_settings
from schemas.settings import Settings

SENTENCES, MISSING = 20, 0.04


class TimingDriver(Driver):
    def __init__(self) -> None:
        super().__init__()
        self.seconds: Counter[str] = Counter()

    def run_tasks(self, step: Step, run: TaskRunner, tasks: Sequence[Task]) -> list[Record]:
        start = time.process_time()
        results = super().run_tasks(step, run, tasks)
        self.seconds[step.name] += round(time.process_time() - start)
        return results


def write_documents(pairs: pl.DataFrame, count: int, folder: Path) -> dict[str, int]:
    """Return the number of the text that each file holds."""
    random = np.random.default_rng(0)
    folder.mkdir()
    texts = {}
    for number in range(round(count / 1.8)):
        for side, column in enumerate(pairs[random.integers(len(pairs), size=SENTENCES)]):
            if number % 10 != side:
                texts[name := f"{random.integers(1 << 60)}.txt"] = number
                (folder / name).write_text(" ".join(column.filter(random.random(SENTENCES) > MISSING)), "utf-8")
    return texts


def measure(pairs: pl.DataFrame, count: int, folder: Path) -> None:
    texts = write_documents(pairs, count, folder / "in")
    given = {"input": [str(folder / "in")], "output": str(folder / "out"), "languages": "en,hi"}
    job = Job.from_settings(load_settings(Settings, None, (), given))
    steps, driver = plan(job), TimingDriver()
    records = driver.run_plan(steps[: [step.name for step in steps].index("Group tracks") + 1], job.inputs)
    reports = (record for record in records if isinstance(record, Reported))
    found = [pair for report in reports if report.field == "documents.paired_by_content" for pair in report.value]
    right = sum(texts[pair["path"]] == texts[pair["partner"]] for pair in found)
    print(f"{len(texts):,} documents: {right:,} of {len(texts) - len(set(texts.values())):,} pairs found, ", end="")
    print(f"{len(found) - right} wrong; {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB at most")
    print(f"{driver.seconds.total()} CPU-s:", dict(+driver.seconds))


if __name__ == "__main__":
    table = pl.read_csv(sys.argv[1], separator="\t", quote_char=None, columns=["en", "hi"]).drop_nulls()
    for count in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as scratch:
            measure(table.select("en", "hi"), int(count), Path(scratch))
