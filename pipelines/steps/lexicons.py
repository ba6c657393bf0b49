"""Lexicons as work files, for the aligner and the adequacy filter."""

from functools import lru_cache

from pipelines.core.work import Work
from schemas.errors import UserError
from transforms import storage
from transforms.filters.adequacy.model import AdequacyModel

FOLDER = "lexicon"


def saved_lexicon(work: Work, pair: str) -> str | None:
    """Copy the user's lexicon for this pair into the work folder, where its name follows its content."""
    if not (folder := work.settings.adequacy.lexicon):
        return None
    names = pair, "-".join(reversed(pair.split("-")))
    for url in (f"{folder}/{inner}{name}.parquet" for inner in ("", f"{FOLDER}/") for name in names):
        if storage.exists(url):
            return work.put(storage.read_bytes(url), "parquet")
    raise UserError(f"adequacy.lexicon: {folder} has no {pair}.parquet")


def load_model(work: Work, file: str, pair: str) -> AdequacyModel:
    return _load(work.url(file), pair)


# Every part asks for each pair in turn, so a cache that is smaller than the run would never hit.
@lru_cache(maxsize=512)
def _load(url: str, pair: str) -> AdequacyModel:
    return AdequacyModel.load(storage.read_bytes(url), tuple(pair.split("-")))
