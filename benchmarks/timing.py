"""Time whole commands, start-up included."""

import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

COMMAND = sys.executable, "-m", "pipelines.cli"


def timed(label: str, *command: object, folder: Path | None = None) -> float:
    """Print and return a command's seconds. Memory is the peak sum over all its processes, sampled."""
    with tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=log, cwd=folder)
        while process.poll() is None:
            # A wait that runs out is one of these errors too.
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
                process.wait(0.1)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            sys.exit(f"{label} failed:\n{log.read()[-2000:]}")
    print(f"{label:<56}{seconds:7.1f} s {peak / 1e9:6.2f} GB", flush=True)
    return seconds


def build(
    label: str, source: Path, *options: str, languages: str = "en,hi", fresh: bool = True, checkout: Path | None = None
) -> float:
    """Build into `out`, beside the source. `checkout` has another release to run in place of this one."""
    output = source.with_name("out")
    if fresh:
        shutil.rmtree(output, ignore_errors=True)
    arguments = "build", "--input", source, "--output", output, "--languages", languages, *options
    return timed(label, *COMMAND, *arguments, folder=checkout)
