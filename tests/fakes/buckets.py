"""Emulators of Google Cloud Storage and S3 on loopback, each with an empty bucket."""

import logging
import os
import threading
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer

import pytest

from transforms import storage

BUCKET = "corpora"


class _Patient(HTTPServer):
    # It answers one request at a time, and the others must be able to queue.
    request_queue_size = 128

    def handle_error(self, *_):
        """gcsfs asks two questions at once, and hangs up on the slower."""


@contextmanager
def _environment(protocol, **variables):
    """Child processes inherit it. None of the developer's own accounts is left in it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "GOOGLE_", "CLOUDSDK_"))]:
            if name != "AWS_EC2_METADATA_DISABLED" and protocol == ("s3" if name.startswith("AWS_") else "gs"):
                patch.delenv(name)
        for name, value in variables.items():
            patch.setenv(name, value)
        # A remembered client would still talk to the last emulator.
        type(storage.filesystem(f"{protocol}://")).clear_instance_cache()
        yield f"{protocol}://{BUCKET}"


@contextmanager
def gcs_bucket():
    from gcp_storage_emulator.handlers.buckets import create_bucket
    from gcp_storage_emulator.server import RequestHandler
    from gcp_storage_emulator.storage import Storage

    logging.getLogger("gcp_storage_emulator").setLevel(logging.CRITICAL)
    objects = Storage(use_memory_fs=True)
    create_bucket(BUCKET, objects)
    with _Patient(("127.0.0.1", 0), partial(RequestHandler, objects)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        with _environment(
            "gs", STORAGE_EMULATOR_HOST=address, CLOUDSDK_CONFIG=os.devnull, GCE_METADATA_IP="127.0.0.1"
        ) as url:
            yield url
        server.shutdown()


@contextmanager
def s3_bucket():
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    with _environment(
        "s3",
        AWS_ENDPOINT_URL=f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        AWS_ACCESS_KEY_ID="test",
        AWS_SECRET_ACCESS_KEY="test",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    ) as url:
        storage.filesystem(url).call_s3("create_bucket", Bucket=BUCKET)
        yield url
    server.stop()


BUCKETS = {"gs": gcs_bucket, "s3": s3_bucket}


def upload(folder, url):
    for path in folder.rglob("*"):
        if path.is_file():
            storage.write_bytes(f"{url}/{path.relative_to(folder).as_posix()}", path.read_bytes())
    return url
