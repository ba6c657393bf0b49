"""What a run shows of itself: a progress bar, lines of log, and TensorBoard's event files."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TaskID
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.summary.writer.record_writer import RecordWriter

# The longest that a run stays silent, however slow its steps.
LOG_SECONDS = 30


@dataclass
class Monitor:
    _bar: Progress
    _task: TaskID
    _events: RecordWriter
    _last_line: float = field(default_factory=time.monotonic)

    def line_is_due(self) -> bool:
        return time.monotonic() - self._last_line >= LOG_SECONDS

    def advance(self) -> None:
        self._bar.advance(self._task)

    def say(self, line: str) -> None:
        self._bar.console.print(line, markup=False, highlight=False, soft_wrap=True)
        self._last_line = time.monotonic()

    def plot(self, step: int, values: dict[str, float]) -> None:
        self.record(step=step, summary={"value": [{"tag": tag, "simple_value": values[tag]} for tag in values]})

    def record(self, **fields: Any) -> None:
        self._events.write(Event(wall_time=time.time(), **fields).SerializeToString())
        self._events.flush()


@contextmanager
def monitoring(folder: Path, done: int, last: int, rank: int) -> Iterator[Monitor]:
    """Only the first process shows anything."""
    console = Console(stderr=True, quiet=rank > 0)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    (folder / "logs").mkdir(exist_ok=True)
    # PyTorch's own writer imports TensorFlow where that is installed, which takes seconds and can claim the GPU.
    path = Path(os.devnull) if rank else folder / "logs" / f"events.out.tfevents.{time.time_ns()}"
    with path.open("wb") as file, Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        monitor = Monitor(bar, bar.add_task("training", total=last, completed=done), RecordWriter(file))
        monitor.record(file_version="brain.Event:2")
        # Tells TensorBoard to forget what a killed run logged after its last checkpoint.
        monitor.record(step=done + 1, session_log=SessionLog(status=SessionLog.START))
        yield monitor
