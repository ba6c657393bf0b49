"""Replace the present model only with one that beats it, on test sentences that neither has trained on."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl

from pipelines.release.store import ReleaseStore, copy
from schemas.errors import UserError
from schemas.release import Decision, ReleaseSettings
from schemas.training import RECORD_FILE, read_record, required_pair
from schemas.translation import TranslateSettings
from training.data.examples import PAIR
from training.data.overlap import load_keys, occur_in
from training.data.pairs import DatasetPairs
from training.evaluation.models import evaluate_models
from transforms import storage
from transforms.translate.folders import content_hash, local_copy
from transforms.translate.trained import EXPORT_FOLDER

# Steadier than BLEU on small test sets, and on languages with rich inflection.
METRIC = "chrF++"


def find_candidates(folders: Sequence[str], recipes: Sequence[str]) -> list[Path]:
    """The models that `train` left in these folders. Naming recipes leaves out their parents."""
    found = sorted(path.parent for folder in folders for path in Path(storage.absolute(folder)).rglob(RECORD_FILE))
    if not (chosen := [model for model in found if not recipes or read_record(model).recipe in recipes]):
        raise UserError(f"no finished model{' of these recipes' if found else ''} in {', '.join(folders)}")
    return chosen


def promote(
    store: ReleaseStore, pair: str, candidates: Sequence[Path], dataset_name: str | None, settings: ReleaseSettings
) -> Decision:
    """A retry gets the same answer: a model that has just won is not set against itself."""
    release = store.datasets.find(dataset_name)
    dataset, (source, target) = DatasetPairs(store.datasets.folder(release)), required_pair(pair)
    dataset.require(source, target)
    hashes = {model: content_hash(model / EXPORT_FOLDER) for model in candidates}
    fingerprints = sorted(hashes.values())
    with store.promoting(pair):
        promotions = store.promotions(pair)
        if (present := promotions.present) and (present.dataset, present.candidates) == (release.name, fingerprints):
            return present

        best = _best_on_dev(candidates, dataset, source, target)
        models = [local_copy(store.model(present.model), None), best] if present and present.model else [best]
        test, left_out = _unseen(dataset, source, target, "test", models)
        scores = _scores(models, test, source, target) if len(test) >= settings.min_sentences else []
        wins, reason = verdict(scores, len(test), settings)
        decision = Decision(
            decided=datetime.now(UTC),
            dataset=release.name,
            candidates=fingerprints,
            reason=reason,
            sentences=len(test),
            left_out=left_out,
        )
        record = read_record(best)
        name = f"{pair}-{Path(record.recipe or 'model').stem}-{hashes[best][:8]}"
        names = [present.model, name] if present else [name]
        decision.scores = [row | {"name": name} for row, name in zip(scores, names, strict=False)]
        if wins:
            _copy_model(best, store.model(name))
            decision.model, decision.trained_on = name, sorted(set(record.datasets.values()))
        promotions.decisions.append(decision)
        store.save_promotions(pair, promotions)
    return decision


def verdict(scores: Sequence[dict[str, Any]], sentences: int, settings: ReleaseSettings) -> tuple[bool, str]:
    """The candidate's scores are the last, after the present model's if there is one."""
    if sentences < settings.min_sentences:
        return False, (
            f"only {sentences:,} test pairs are by people and new to the models, and min_sentences is "
            f"{settings.min_sentences:,}: give the build a larger test set"
        )
    score = scores[-1][METRIC]
    if score < settings.min_score:
        return False, f"{METRIC} {score:.1f} is below min_score ({settings.min_score:g})"
    if len(scores) == 1:
        return True, f"{METRIC} {score:.1f}, and there is no present model"
    to_beat, chance = scores[0][METRIC], scores[-1]["p_values"][METRIC]
    comparison = f"{METRIC} {score:.1f} against the present model's {to_beat:.1f}"
    if score <= to_beat:
        return False, comparison
    if chance > settings.significance:
        return False, f"{comparison}, which may be chance (p = {chance:.3f})"
    return True, f"{comparison} (p = {chance:.3f})"


def _best_on_dev(candidates: Sequence[Path], dataset: DatasetPairs, source: str, target: str) -> Path:
    """Choosing on the test set would give many candidates many chances of a lucky win."""
    if len(candidates) == 1:
        return candidates[0]
    dev, _ = _unseen(dataset, source, target, "dev", candidates)
    if dev.is_empty():
        raise UserError(f"{dataset.url} has no {source}-{target} dev rows by people, to choose among the recipes")
    scores = [row[METRIC] for row in _scores(candidates, dev, source, target)]
    return candidates[scores.index(max(scores))]


def _unseen(
    dataset: DatasetPairs, source: str, target: str, split: str, models: Sequence[Path]
) -> tuple[pl.DataFrame, int]:
    """The pairs that no model has met, and how many others there are. Machine-made ones would favour their maker."""
    pairs = unseen = pl.concat([PAIR.to_frame(), *dataset.pairs(source, target, split, "clean")])
    for model in models:
        unseen = unseen.filter(~occur_in(unseen, load_keys(model)))
    return unseen, len(pairs) - len(unseen)


def _scores(models: Sequence[Path], pairs: pl.DataFrame, source: str, target: str) -> list[dict[str, Any]]:
    return evaluate_models(list(map(str, models)), pairs, source, target, TranslateSettings())


def _copy_model(model: Path, url: str) -> None:
    """Without the parent that may lie inside it. The record goes last, as a folder that has one is complete."""
    inner = [path.parent for path in model.glob(f"*/{RECORD_FILE}")]
    paths = [
        path.relative_to(model).as_posix()
        for path in model.rglob("[!.]*")
        if path.is_file() and not any(map(path.is_relative_to, inner))
    ]
    for batch in ([path for path in paths if path != RECORD_FILE], [RECORD_FILE]):
        storage.each(lambda path: copy(str(model / path), f"{url}/{path}"), batch)
