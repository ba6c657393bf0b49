"""The files, folders and buckets that a build reads and writes."""

import os
from collections.abc import Iterator
from functools import partial
from glob import has_magic
from pathlib import Path

from pipelines.doctor.findings import Finding, tried
from pipelines.doctor.installed import tesseract_finding
from pipelines.engines.placement import paths
from pipelines.job import Job
from schemas.errors import UserError
from transforms import storage
from transforms.crawl.addresses import needs_crawl, parse_address

_WRITTEN = ("--output", "cache")
_MAY_HOLD_A_PDF = (".pdf", ".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2", ".tar.zst")


def check_places(job: Job) -> Iterator[Finding]:
    addresses = [parse_address(listed.source.input) for listed in job.inputs if needs_crawl(listed.source.input)]
    reads_pdfs = any(address.kind in ("nptel", "ocw") for address in addresses)
    for name, path in paths(job):
        what = f"{name} {path}"
        if name in _WRITTEN:
            yield tried(what, partial(require_writable, path, job.token))
            continue
        try:
            files = _files(storage.absolute(path))
        except (UserError, OSError) as error:
            yield Finding("lacks", what, str(error))
            continue
        reads_pdfs |= any(file.lower().endswith(_MAY_HOLD_A_PDF) for file in files)
        yield Finding("ok", what, f"{len(files):,} files" if len(files) > 1 else "")
    if reads_pdfs and job.settings.reading.ocr:
        yield tesseract_finding(job.languages)


def require_writable(folder: str, token: str) -> None:
    if storage.is_local(folder):
        nearest = next(path for path in (Path(folder), *Path(folder).parents) if path.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
            raise UserError(f"{nearest} is not a folder that you may write to")
        return
    # Only a write tells whether a bucket takes one.
    probe = f"{folder.rstrip('/')}/.doctor-{token}"
    try:
        storage.write_bytes(probe, b"edu-corpus doctor")
    except FileNotFoundError:
        raise UserError("no such bucket") from None
    storage.remove(probe)


def _files(path: str) -> list[str]:
    files = list(storage.find(path))
    if not files and has_magic(path):
        files = [file for match in storage.glob(path) for file in storage.find(match)]
    if not files:
        raise UserError("no such file, or an empty folder")
    return files
