"""What a corpus grows from between builds: crawled lectures, and back-translations by the promoted models."""

from collections.abc import Sequence

from pipelines.engines.launch import launch
from pipelines.job import Job
from pipelines.release.store import ReleaseStore
from schemas.options import load_settings
from schemas.settings import Settings
from transforms import storage


def build_inputs(store: ReleaseStore, config: str | None) -> list[str]:
    """`--input` replaces the `input` of the settings, so this begins with that."""
    inputs = list(load_settings(Settings, config, ()).input)
    if storage.exists(store.lectures):
        inputs.append(store.lectures)
    return inputs + [series.folder(newest) for series in store.all_back_translations() if (newest := series.newest())]


def earlier_datasets(store: ReleaseStore, config: str | None) -> list[str]:
    """The published dataset's splits must hold, even if the staging folder has lost them."""
    newest = store.datasets.newest()
    return [*load_settings(Settings, config, ()).remember, *([store.datasets.folder(newest)] if newest else [])]


def back_translate(store: ReleaseStore, pair: str, inputs: Sequence[str], config: str | None) -> str | None:
    """Translate text in the pair's first language. Return the build's folder, or None if no model is promoted."""
    if not (present := store.promotions(pair).present):
        return None
    given = {
        "input": inputs,
        "output": f"{store.url}/staging/{pair}",
        "languages": pair.split("-"),
        "translator": store.model(str(present.model)),
        "pairs": (),
        "formats": "parquet",
        # A later build keeps these splits, and no model may be judged on a model's output.
        "split.dev": 0,
        "split.test": 0,
        "dev": (),
        "test": (),
        "remember": (),
        "split.forget": True,
    }
    job = Job.from_settings(load_settings(Settings, config, (), given))
    launch(job, [])
    return job.output
