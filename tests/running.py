"""Hold a real build at a known point, and check the dataset that it leaves."""

import hashlib
import os
import random
import signal
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import psutil

from tests.building import COMMAND, ROOT
from tests.fakes.google_translate import FakeGoogle
from transforms import storage
from transforms.storage.dataset import read_manifest

# Only ends a test that would otherwise hang.
PATIENCE = 300

PEOPLE = {"teacher": "शिक्षक", "student": "छात्र", "farmer": "किसान", "doctor": "डॉक्टर", "child": "बच्चा"}
COLOURS = {"red": "लाल", "white": "सफ़ेद", "heavy": "भारी", "beautiful": "सुंदर", "round": "गोल"}
THINGS = {"stone": "पत्थर", "fruit": "फल", "flower": "फूल", "box": "डिब्बा", "toy": "खिलौना", "lamp": "दीपक"}
VERBS = {"sees": "देखता", "buys": "खरीदता", "sells": "बेचता", "brings": "लाता", "lifts": "उठाता"}


def bitext(rows, seed):
    """An English-Hindi table with some duplicates, and some rows that a filter rejects."""
    luck, lines = random.Random(seed), ["en\thi"]
    for _ in range(rows):
        who, colour, thing, verb = (luck.choice(list(words.items())) for words in (PEOPLE, COLOURS, THINGS, VERBS))
        room = luck.randrange(10, 200)
        english = f"The {who[0]} {verb[0]} a {colour[0]} {thing[0]} in room {room} every day."
        hindi = f"{who[1]} हर दिन कमरा {room} में एक {colour[1]} {thing[1]} {verb[1]} है।"
        lines.append(f"{english}\t{english if luck.random() < 0.05 else hindi}")
    return "\n".join(lines) + "\n"


def whole(folder):
    """Check that the folder holds what its manifest says. Return the checksums of what no path or setting is in."""
    files = read_manifest(str(folder)).all_files()
    contents = storage.each(storage.read_bytes, [f"{folder}/{file.path}" for file in files])
    assert [hashlib.sha256(data).hexdigest() for data in contents] == [file.sha256 for file in files]
    return {file.path: file.sha256 for file in files if "/" in file.path}


def listing(folder):
    return sorted(url.removeprefix(f"{folder}/") for url in storage.find(str(folder)))


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


@contextmanager
def started(*arguments, command=COMMAND):
    """A process in a group of its own, as a terminal would start it."""
    process = psutil.Popen(
        [*map(str, command), *map(str, arguments)],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A test run in the background ignores Ctrl-C, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def finish(process):
    """Its exit status and messages. The pipes close only when every process that it started has ended too."""
    messages = process.communicate(timeout=PATIENCE)[1]
    return process.returncode, messages


def listening(process):
    family = [process, *process.children(recursive=True)]
    return {found.laddr.ip for member in family for found in _connections(member) if not found.raddr}


def _connections(process):
    with suppress(psutil.NoSuchProcess):
        return process.net_connections()
    return []


class Gate(FakeGoogle):
    """A translation service that keeps a worker waiting in mid-task until the test lets it go."""

    def __init__(self):
        super().__init__()
        self.arguments = ["--translator", "google:test", "--set", f"translate.endpoint={self.url}"]
        self.reached, self.opened = threading.Event(), threading.Event()
        self.chaos = self._hold

    def _hold(self, request):
        self.reached.set()
        self.opened.wait(PATIENCE)

    def wait(self, build):
        wait_for(lambda: self.reached.is_set() or build.poll() is not None)
        assert self.reached.is_set(), finish(build)

    def holds(self, process):
        port = self._server.server_port
        return any(found.raddr and found.raddr.port == port for found in _connections(process))

    def close(self):
        self.opened.set()
        super().close()
