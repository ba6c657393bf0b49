"""Delete old datasets, but none that is in use."""

from datetime import UTC, datetime, timedelta
from posixpath import basename

from pipelines.release.store import DatasetSeries, ReleaseStore
from schemas.release import Release, ReleaseSettings


def hold(series: DatasetSeries, name: str | None, holder: str) -> Release:
    """Keep a dataset from being pruned. A holder that names none gets the one it has, or else the newest."""
    with series.locked():
        held = [release for release in series.releases() if holder in release.holds]
        release = held[-1] if held and not name else series.find(name)
        release.holds = sorted({*release.holds, holder})
        series.save(release)
    return release


def unhold(series: DatasetSeries, holder: str) -> list[Release]:
    with series.locked():
        held = [release for release in series.releases() if holder in release.holds]
        for release in held:
            release.holds.remove(holder)
            series.save(release)
    return held


def prune(store: ReleaseStore, settings: ReleaseSettings, *, dry_run: bool = False) -> dict[str, str | None]:
    """Return every dataset's folder, with the reason why it stays, or None if it goes."""
    fates = {}
    for series in (store.datasets, *store.all_back_translations()):
        with series.locked():
            # Read under the lock: a run records its promotion before it gives up its hold.
            behind_models = _behind_models(store)
            doomed = series.releases(complete=False)
            for rank, release in enumerate(reversed(series.releases())):
                reason = behind_models.get(release.name) or _reason_to_keep(release, rank, settings)
                fates[series.folder(release)] = reason
                if not reason:
                    doomed.append(release)
            if not dry_run:
                for release in doomed:
                    series.delete(release)
    return fates


def _behind_models(store: ReleaseStore) -> dict[str, str]:
    """By name and not by path, so that a store can be moved."""
    return {
        basename(dataset): f"the promoted {pair} model was trained or tested on it"
        for pair, promotions in store.all_promotions()
        if (present := promotions.present)
        for dataset in (present.dataset, *present.trained_on)
    }


def _reason_to_keep(release: Release, rank: int, settings: ReleaseSettings) -> str | None:
    if release.holds:
        return f"held by {', '.join(release.holds)}"
    if rank < settings.keep:
        return f"among the newest {settings.keep}"
    if datetime.now(UTC) - release.published < timedelta(days=settings.keep_days):
        return f"younger than {settings.keep_days:g} days"
    return None
