"""How a build grows with its rows: in time and memory, and in requests to a bucket."""

import logging
import os
import shutil
import threading
from collections import Counter
from functools import partial
from http.server import HTTPServer
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.inputs import write_bitext
from benchmarks.timing import COMMAND, build, timed
from transforms.storage.dataset import Dataset

GROWTH_PAIRS, REQUEST_PAIRS = (6_000_000, 50_000_000), (500_000, 2_000_000)
# Short sentences, so that the larger run needs no more than 45 GB of disk.
LONGEST_HALF = 8


def _write(rows: pl.DataFrame, size: int, source: Path) -> None:
    shutil.rmtree(source, ignore_errors=True)
    write_bitext(rows.filter(pl.col("en").str.count_matches(" ") < LONGEST_HALF), size, source, numbered=True)


def growth(rows: pl.DataFrame, scratch: Path) -> None:
    source, output, pace = scratch / "large", scratch / "out", []
    for size in GROWTH_PAIRS:
        _write(rows, size, source)
        pace.append(build(f"{size:,} short pairs", source, "--formats", "parquet") / size)
    shutil.rmtree(source)
    print(f"  {pace[1] / pace[0]:.2f}x the time for each row")
    last = Dataset(str(output)).shards("en-hi", "train")[-1].scan().select("id").tail(1).collect().item()
    timed("  explain, for the last id", *COMMAND, "explain", output, last)
    timed("  review --export, for the first row", *COMMAND, "review", output, "--rows=1", f"--export={scratch}/1.xlf")
    shutil.rmtree(output)


def requests(rows: pl.DataFrame, scratch: Path) -> None:
    """The output and the work files lie in Google Cloud Storage's emulator, on loopback."""
    from gcp_storage_emulator.handlers.buckets import create_bucket
    from gcp_storage_emulator.server import RequestHandler
    from gcp_storage_emulator.storage import Storage

    logging.getLogger("gcp_storage_emulator").setLevel(logging.CRITICAL)
    counts: Counter[str] = Counter()

    class Server(HTTPServer):
        request_queue_size = 128

        def verify_request(self, *_: Any) -> bool:
            # The emulator closes each connection after one request.
            counts["requests"] += 1
            return True

        def handle_error(self, *_: Any) -> None:
            """gcsfs asks two questions at once, and hangs up on the slower."""

    for size in REQUEST_PAIRS:
        _write(rows, size, scratch / "large")
        create_bucket("corpora", objects := Storage(use_memory_fs=True))
        with Server(("127.0.0.1", 0), partial(RequestHandler, objects)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            os.environ["STORAGE_EMULATOR_HOST"] = f"http://127.0.0.1:{server.server_port}"
            options = "--output=gs://corpora/out", "--languages=en,hi", "--formats=parquet"
            timed(f"{size:,} short pairs, into a bucket", *COMMAND, "build", f"--input={scratch / 'large'}", *options)
            server.shutdown()
        print(f"  {counts.pop('requests'):,} requests")
    del os.environ["STORAGE_EMULATOR_HOST"]
