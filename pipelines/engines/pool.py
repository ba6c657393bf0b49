"""The processes that do a local run's work. They never import Beam, and they open no port.

Each has a pipe of its own, so that its death is always seen. The standard pools share one, and wait for ever
when a worker dies half way through a message.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Self, cast

from pipelines.core.step import Record
from pipelines.engines.failure import Failure, Run, attempt
from schemas.limits import MEGABYTE
from transforms.arrays.cores import available_cores
from transforms.imports import hidden, never_collected

WORKER_ENVIRONMENT = {
    # Each process gets one core, so its libraries must not start a thread for every core.
    **dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # pyarrow shares NumPy's allocator, which gives large arrays back. Each would otherwise hoard its own peak.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_MMAP_THRESHOLD_": str(4 * MEGABYTE),
    "MALLOC_TRIM_THRESHOLD_": str(16 * MEGABYTE),
}
# The others start when there is work for them.
FIRST_WORKERS = 2

# Hears of a step's progress: its name, the tasks done, and all its tasks.
Report = Callable[[str, int, int], None]


class Pool:
    def __init__(self, workers: int, report: Report) -> None:
        self._most, self._report = workers, report
        self._processes: list[BaseProcess] = []
        self._starting: list[Connection] = []
        self._idle: list[Connection] = []
        # What ended the run, before Beam wrapped it.
        self.failure: Failure | None = None
        os.environ["EDU_CORPUS_WORKERS"] = str(workers)
        for name, value in WORKER_ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        # These load their libraries on the cores that are free while this process loads Beam.
        for _ in range(min(workers, FIRST_WORKERS, max(available_cores() - 1, 1))):
            self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        for process in self._processes:
            process.join()

    def kill(self) -> None:
        """Every file is written whole or not at all, so there is nothing to wait for."""
        for process in self._processes:
            process.kill()

    def map(self, step: str, run: Run, arguments: Sequence[object]) -> list[Record]:
        """Return the records that `run` makes of all the arguments."""
        try:
            outcome = self._map(step, run, arguments)
        except (EOFError, OSError):
            message = f"a worker died in step '{step}', perhaps for want of memory; the same command resumes"
            outcome = Failure(message, is_bug=False)
        if isinstance(outcome, Failure):
            self.failure = outcome
            raise RuntimeError(outcome.text)
        return outcome

    def _map(self, step: str, run: Run, arguments: Sequence[object]) -> list[Record] | Failure:
        waiting, records = deque(arguments), []
        busy: list[Connection] = []
        self._report(step, 0, len(arguments))
        while waiting or busy:
            while waiting and self._idle:
                busy.append(self._idle.pop())
                busy[-1].send((run, waiting.popleft()))
            # No task waits for a process to load its libraries, if another is free sooner.
            while len(self._starting) < len(waiting) and len(self._processes) < self._most:
                self._start()
            for pipe in cast(list[Connection], wait(busy + self._starting)):
                if isinstance(outcome := pipe.recv(), Failure):
                    return outcome
                self._idle.append(pipe)
                if pipe in self._starting:
                    self._starting.remove(pipe)
                else:
                    busy.remove(pipe)
                    records += outcome
                    self._report(step, len(arguments) - len(waiting) - len(busy), len(arguments))
        return records

    def _start(self) -> None:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs,))
        # Ctrl-C is the parent's to handle. A process inherits this, and so ignores it even while it starts.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            process.start()
            self._processes.append(process)
        finally:
            signal.signal(signal.SIGINT, handler)
        theirs.close()
        self._starting.append(ours)


def _serve(pipe: Connection) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        pipe.send(attempt(_load_libraries, None))
        while True:
            pipe.send(attempt(*pipe.recv()))


def _load_libraries(_: None) -> list[Record]:
    # On their first use Numba would load SciPy and pyarrow would load pandas, and no step needs either.
    with never_collected(), hidden(("scipy", "pandas")):
        import polars as pl
        import pyarrow as pa

        from transforms.text.words import find_words

        import_module("pipelines.plan")
        find_words(pl.Series(pa.array([""])))
    return []


def _exit_with_parent() -> None:
    """A killed parent must leave nothing writing to its folder."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
