"""One run at a time in an output folder."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from pipelines.job import Job
from schemas.errors import UserError


@contextmanager
def locked(job: Job) -> Iterator[None]:
    """The system frees the lock when its process ends, however it ends."""
    lock = FileLock(f"{job.work}/lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(f"another run is writing to {job.output}") from None
    try:
        yield
    finally:
        lock.release()
