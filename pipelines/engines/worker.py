"""One process of a local run. It opens no port, and ends when its parent does."""

import os
import pickle
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from pipelines.packages import prefer_our_packages


def main() -> None:
    """Run the tasks that come through a pipe. A user's own modules are found on the parent's path."""
    _, _, descriptor, *path = sys.argv
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    prefer_our_packages()
    sys.path[:] = path
    from pipelines.engines.failure import attempt

    pipe = Connection(int(descriptor))
    with suppress(EOFError, ConnectionError):
        pipe.send(attempt(_load_libraries, None))
        import cloudpickle

        while True:
            pipe.send_bytes(cloudpickle.dumps(attempt(_run, (pipe.recv_bytes(), pipe.recv_bytes()))))


def _run(pickles: tuple[bytes, bytes]) -> Any:
    runner, task = pickles
    return _load_runner(runner)(pickle.loads(task))


# A step's tasks share one runner.
_load_runner = lru_cache(maxsize=1)(pickle.loads)


def _load_libraries(_: None) -> list[Any]:
    from transforms.imports import hidden, never_collected

    # On their first use Numba would load SciPy and pyarrow would load pandas, and no step needs either.
    with never_collected(), hidden(("scipy", "pandas")):
        import polars as pl
        import pyarrow as pa

        from transforms.text.words import find_words

        import_module("pipelines.plan")
        find_words(pl.Series(pa.array([""])))
    return []


def _exit_with_parent() -> None:
    """A killed parent must leave nothing writing to its folder. It holds the other end of our standard input."""
    os.read(0, 1)
    os._exit(1)
