"""One run at a time in an output folder, on a disk or in a bucket. No lock needs cleaning up after a kill."""

import random
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from filelock import FileLock, Timeout

from pipelines.core.place import Place
from pipelines.core.records import Record
from schemas.errors import UserError
from transforms import storage

# A lease is rewritten this often, and lapses when another run has seen it unchanged through four renewals.
RENEWAL_SECONDS, LAPSE_SECONDS = 5.0, 20.0


class Claim(Record):
    """Tells the last step that this run's driver took the folder."""


@contextmanager
def locked(place: Place, taking_over: bool = True) -> Iterator[Claim]:
    """Keep other runs out."""
    with ExitStack() as stack:
        try:
            stack.enter_context(exclusive(f"{place.work}/lock", wait=False))
        except Timeout:
            raise UserError(f"another run is writing to {place.output}") from None
        if taking_over:
            take_over(place)
        yield Claim()


def take_over(place: Place) -> None:
    """Take the right to publish from any job that has outlived its driver."""
    with exclusive(f"{place.work}/publishing", wait=True):
        storage.write_bytes(f"{place.work}/owner", place.token.encode())


@contextmanager
def publishing(place: Place, claimed: bool) -> Iterator[None]:
    """Let one attempt publish at a time, and none of a run that a newer one has replaced."""
    with ExitStack() as stack:
        if not claimed:
            # The steps are part of someone's own pipeline, which has no driver of ours to hold the lock.
            stack.enter_context(locked(place))
        stack.enter_context(exclusive(f"{place.work}/publishing", wait=True))
        owner = f"{place.work}/owner"
        if not storage.exists(owner) or storage.read_bytes(owner) != place.token.encode():
            raise UserError(f"a newer run has taken over {place.output}")
        yield


@contextmanager
def exclusive(url: str, wait: bool) -> Iterator[None]:
    """Raises `Timeout` if the lock is held, unless it is to wait."""
    if storage.is_local(url):
        # The system frees it when its process ends, however it ends.
        with FileLock(url, blocking=wait):
            yield
        return
    while True:
        # Announcing first and looking second means that of two rivals at least one sees the other.
        with _lease(url) as mine:
            if _others_lapse(url, mine):
                yield
                return
        if not wait:
            raise Timeout(url)
        # Rivals that have both stepped back must not return together.
        time.sleep(random.uniform(0, RENEWAL_SECONDS))


@contextmanager
def _lease(folder: str) -> Iterator[str]:
    url, released = f"{folder}/{uuid.uuid4().hex}", threading.Event()

    def write() -> None:
        storage.write_bytes(url, uuid.uuid4().hex.encode())

    def renew() -> None:
        while not released.wait(RENEWAL_SECONDS):
            # If an outage costs this run its lease, the check of the owner still protects the next one.
            with suppress(UserError, OSError):
                write()

    try:
        write()
    except FileNotFoundError:
        raise UserError(f"{'/'.join(folder.split('/')[:3])}: no such bucket") from None
    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield url
    finally:
        released.set()
        renewer.join()
        with suppress(UserError):
            storage.remove(url)


def _others_lapse(folder: str, mine: str) -> bool:
    """Watch the other leases until one is renewed, or all have lapsed. No two machines' clocks are compared."""

    def others() -> dict[str, str]:
        return {url: storage.version(info) for url, info in storage.find(folder).items() if url != mine}

    leases, deadline = others(), time.monotonic() + LAPSE_SECONDS
    if leases:
        print(f"Waiting up to {LAPSE_SECONDS:.0f} s to see whether the last run here is still alive", file=sys.stderr)
    while leases and time.monotonic() < deadline:
        time.sleep(RENEWAL_SECONDS / 5)
        now = others()
        if any(now.get(url, version) != version for url, version in leases.items()):
            return False
        leases = {url: version for url, version in leases.items() if url in now}
    for url in leases:
        storage.remove(url)
    return True
