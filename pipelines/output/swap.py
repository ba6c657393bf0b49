"""Put a staged dataset in place of the previous one. Until the manifest is removed, that one is untouched."""

from contextlib import suppress
from pathlib import Path
from posixpath import dirname

from pipelines.core.place import Place
from pipelines.output.ledger import Ledger, checksum, file_version, own_files
from pipelines.output.lock import exclusive
from schemas.errors import UserError
from schemas.manifest import MANIFEST
from transforms import storage


def swap(place: Place, ledger: Ledger, sources: dict[str, str], checksums: dict[str, str]) -> None:
    """Give each work file its path, the manifest last."""
    final = {path: f"{place.output}/{path}" for path in sources}
    staged = {path: f"{place.work}/{file}" for path, file in sources.items()}
    owned, in_work = own_files(place, list(sources)), storage.find(place.work)

    def locate(path: str) -> str:
        if staged[path] in in_work:
            return staged[path]
        # A shard that was not written again is where the last run put it, or where a killed attempt did.
        if published := ledger.intact(place, sources[path]):
            return f"{place.output}/{published}"
        if checksum(final[path]) == checksums.get(path, ""):
            return final[path]
        raise UserError(f"{path} changed while this run was using it: run the same command again")

    found_at = dict(zip(sources, storage.each(locate, sources), strict=True))
    moving = [path for path in sources if found_at[path] != final[path] and path != MANIFEST]
    stale = [f"{place.output}/{path}" for path in owned - sources.keys()]
    if found_at == final and not stale:
        return
    if storage.is_local(place.output):
        for url in final.values():
            Path(url).parent.mkdir(exist_ok=True)
    Ledger(owned=sorted(owned | set(sources)), published=ledger.published, pending=(sources, checksums)).save(place)

    if found_at[MANIFEST] == final[MANIFEST]:
        storage.move(final[MANIFEST], staged[MANIFEST])
    storage.remove(final[MANIFEST])
    # Shards that change their number go by way of the work folder, because they may take each other's names.
    renamed = [path for path in moving if found_at[path] != staged[path]]
    storage.each(lambda path: storage.move(found_at[path], staged[path]), renamed)
    storage.each(storage.remove, stale)
    storage.each(lambda path: storage.move(staged[path], final[path]), moving)
    storage.move(staged[MANIFEST], final[MANIFEST])

    versions = zip(sources, storage.each(file_version, final.values()), strict=True)
    Ledger(published={sources[path]: (path, version or "") for path, version in versions}).save(place)
    if storage.is_local(place.output):
        for folder in {dirname(path) for path in owned} - {""}:
            # This fails, as it should, while the folder holds anything.
            with suppress(OSError):
                Path(place.output, folder).rmdir()


def finish_interrupted_swap(place: Place) -> None:
    """A run that was killed while publishing has left no whole dataset, and the next must remember its splits."""
    if storage.exists(f"{place.output}/{MANIFEST}") or not Ledger.load(place).pending:
        return
    with exclusive(f"{place.work}/publishing", wait=True):
        if (ledger := Ledger.load(place)).pending:
            # If its staged files have been deleted since, there is nothing to finish.
            with suppress(UserError):
                swap(place, ledger, *ledger.pending)
