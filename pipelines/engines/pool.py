"""The processes that do a local run's work.

Beam's own multi-process mode listens on every interface and hangs when a worker dies. The standard pools share one
pipe, and wait for ever when a worker dies half way through a message; they also run the caller's script again.
"""

import multiprocessing
import os
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, Self, cast

import cloudpickle

from pipelines.engines.failure import Failure, Run
from pipelines.packages import ROOT
from schemas.errors import UserError
from schemas.limits import MEGABYTE

WORKER_ENVIRONMENT = {
    # Each process gets one core, so its libraries must not start a thread for every core.
    **dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # pyarrow shares NumPy's allocator, which gives large arrays back. Each would otherwise hoard its own peak.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_MMAP_THRESHOLD_": str(4 * MEGABYTE),
    "MALLOC_TRIM_THRESHOLD_": str(16 * MEGABYTE),
    # pydantic would otherwise read every installed package's metadata, in search of its plugins.
    "PYDANTIC_DISABLE_PLUGINS": "__all__",
}
# One starts while the plan is made, and one during its first steps, which have a single task. Others wait for work.
FIRST_WORKERS = 2

_WORKER = "import sys; sys.path.insert(0, sys.argv[1]); from pipelines.engines.worker import main; main()"

# Hears of a step's progress: its name, the tasks done, and all its tasks.
Report = Callable[[str, int, int], None]


class Pool:
    def __init__(self, workers: int, secrets: Mapping[str, str] | None = None) -> None:
        """`secrets` are variables for the workers alone."""
        self._most, self._secrets = workers, secrets or {}
        self._processes: list[subprocess.Popen[bytes]] = []
        self._starting: list[Connection] = []
        self._idle: list[Connection] = []
        self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Every file is written whole or not at all, so there is nothing to wait for."""
        for process in self._processes:
            process.kill()
        while self._processes:
            self._processes.pop().communicate()

    def map(self, step: str, run: Run, tasks: Sequence[object], report: Report) -> list[Any]:
        """Return the records that `run` makes of all the tasks."""
        try:
            return self._map(step, cloudpickle.dumps(run), tasks, report)
        except (EOFError, OSError):
            raise UserError(
                f"a worker died in step '{step}', perhaps for want of memory; the same command resumes"
            ) from None

    def _map(self, step: str, run: bytes, tasks: Sequence[object], report: Report) -> list[Any]:
        waiting, records = deque(tasks), []
        busy: list[Connection] = []
        report(step, 0, len(tasks))
        while len(self._processes) < min(self._most, FIRST_WORKERS):
            self._start()
        while waiting or busy:
            while waiting and self._idle:
                busy.append(self._idle.pop())
                busy[-1].send_bytes(run)
                busy[-1].send_bytes(cloudpickle.dumps(waiting.popleft()))
            # No task waits for a process to load its libraries, if another is free sooner.
            while len(self._starting) < len(waiting) and len(self._processes) < self._most:
                self._start()
            for pipe in cast(list[Connection], wait(busy + self._starting)):
                if isinstance(outcome := pipe.recv(), Failure):
                    raise outcome.error()
                self._idle.append(pipe)
                if pipe in self._starting:
                    self._starting.remove(pipe)
                else:
                    busy.remove(pipe)
                    records += outcome
                    report(step, len(tasks) - len(waiting) - len(busy), len(tasks))
        return records

    def _start(self) -> None:
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", _WORKER, str(ROOT), str(theirs.fileno()), *sys.path],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env={**WORKER_ENVIRONMENT, **os.environ, **self._secrets, "EDU_CORPUS_WORKERS": str(self._most)},
                # Ctrl-C is the parent's to handle, so it must not reach this process.
                process_group=0,
            )
        self._processes.append(process)
        self._starting.append(ours)
