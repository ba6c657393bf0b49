"""Copy a checked build to a dated folder that never changes. The build stays, so that the next is incremental."""

from datetime import UTC, datetime, timedelta

import xxhash

from pipelines.release.check import check_counts, check_files
from pipelines.release.store import DatasetSeries, copy
from schemas.errors import UserError
from schemas.manifest import MANIFEST, Manifest
from schemas.release import Release, ReleaseSettings
from transforms import storage
from transforms.storage.dataset import read_manifest

# With no colon, which Windows and Hadoop refuse in a path.
NAME_FORMAT = "%Y-%m-%dT%H%M%SZ"


def publish(
    folder: str, series: DatasetSeries, settings: ReleaseSettings, run: str | None = None, note: str | None = None
) -> tuple[Release, bool]:
    """Return the dataset that has these rows, and whether it is the work of this `run`, in this try or an earlier."""
    manifest = read_manifest(folder)
    with series.locked():
        newest, fingerprint = series.newest(), _fingerprint(manifest)
        if newest and newest.fingerprint == fingerprint:
            return newest, run is not None and newest.run == run
        check_counts(folder, manifest, series, settings)
        for unfinished in series.releases(complete=False):
            series.delete(unfinished)

        now, paths = datetime.now(UTC), [file.path for file in manifest.all_files()]
        name = _name(now, newest)
        release = Release(name=name, published=now, fingerprint=fingerprint, files=paths, run=run, note=note)
        series.save(release)
        target = series.folder(release)
        try:
            storage.each(lambda path: copy(f"{folder}/{path}", f"{target}/{path}"), paths)
            # It is the copy that is checked, because another build may have begun meanwhile.
            check_files(target, manifest)
        except (UserError, OSError):
            series.delete(release)
            # A fault of the build itself is the more useful one to report.
            check_files(folder, manifest)
            raise
        storage.write_bytes(f"{target}/{MANIFEST}", manifest.model_dump_json(indent=1).encode())
    return release, True


def _name(now: datetime, newest: Release | None) -> str:
    """Names must rise, even if this machine's clock is behind."""
    if newest:
        now = max(now, datetime.strptime(newest.name, NAME_FORMAT).replace(tzinfo=UTC) + timedelta(seconds=1))
    return now.strftime(NAME_FORMAT)


def _fingerprint(manifest: Manifest) -> str:
    files = sorted((file.path, file.sha256) for corpus in manifest.corpora.values() for file in corpus.files)
    return xxhash.xxh3_128_hexdigest(repr(files).encode())
