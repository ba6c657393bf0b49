"""The processes that do a local run's work. They never import Beam, and they open no port."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from importlib import import_module
from typing import Any, Self

from pipelines.step import Record
from schemas.errors import UserError

# Each process gets one core, so its libraries must not start a thread for every core.
_THREAD_VARIABLES = ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

Report = Callable[[str, int, int], None]
Pending = Future[list[Record]]


class Pool:
    def __init__(self, workers: int, report: Report) -> None:
        """`report(step, done, total)` hears of progress."""
        self._report = report
        # What ended the run, before Beam wrapped it.
        self.failure: BaseException | None = None
        os.environ["EDU_CORPUS_WORKERS"] = str(workers)
        for name in _THREAD_VARIABLES:
            os.environ.setdefault(name, "1")
        self._executor = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
        # Two of them load their libraries while this process loads Beam; the others start when there is work.
        for _ in range(min(workers, 2)):
            self._executor.submit(_load_libraries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Every file is written whole or not at all, so there is nothing to wait for.
        for worker in multiprocessing.active_children():
            worker.kill()
        self._executor.shutdown(cancel_futures=True)

    def submit(self, run: Callable[[Any], Iterable[Record]], argument: object) -> Pending:
        try:
            return self._executor.submit(_call, run, argument)
        except BrokenProcessPool as error:
            failed: Pending = Future()
            failed.set_exception(error)
            return failed

    def results(self, step: str, tasks: list[Pending]) -> list[Record]:
        records = []
        self._report(step, 0, len(tasks))
        try:
            for done, task in enumerate(as_completed(tasks), 1):
                records += task.result()
                self._report(step, done, len(tasks))
        except BrokenProcessPool:
            self.failure = UserError(
                f"a worker died in step '{step}', perhaps for want of memory; the same command resumes"
            )
            raise self.failure from None
        except BaseException as error:
            self.failure = error
            raise
        return records


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker() -> None:
    # Ctrl-C is the parent's to handle, and a killed parent must leave nothing writing to its folder.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _load_libraries() -> None:
    import_module("pipelines.plan")


def _call(run: Callable[[Any], Iterable[Record]], argument: object) -> list[Record]:
    return list(run(argument))
