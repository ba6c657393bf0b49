"""Translate a test set with models, and score them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from schemas.training import RECORD_FILE, Pair, read_record
from schemas.translation import TranslateSettings
from training.data.overlap import load_keys, occur_in
from training.data.pairs import DatasetPairs
from training.evaluation.scores import References, score_systems
from transforms import storage
from transforms.text.terms import read_glossary
from transforms.translate.load import load_translator, require_direction
from transforms.translate.scoring import translate_test_set
from transforms.translate.trained import TrainedTranslator


def evaluate_models(
    specs: Sequence[str],
    pairs: pl.DataFrame,
    source: str,
    target: str,
    settings: TranslateSettings,
    cache: str | None = None,
) -> list[dict[str, Any]]:
    """`pairs` has `source`, `target` and any further references.

    `trained_on` counts the pairs with either side in a model's training data. It is None where that is unknown.
    """
    cache = cache or storage.default_cache()
    translators = {spec: load_translator(spec, settings, cache) for spec in specs}
    sources = pairs["source"].to_list()
    for translator in translators.values():
        require_direction(translator, source, target)
    systems = {
        spec: translate_test_set(translator, sources, source, target, settings, cache)
        for spec, translator in translators.items()
    }
    test = References([column.to_list() for column in pairs.drop("source")], target, sources, source)
    glossary = read_glossary(settings.glossary, (source, target))
    rows = {row["name"]: row for row in score_systems(systems, test, glossary)}
    for spec, translator in translators.items():
        keys = load_keys(translator.folder) if isinstance(translator, TrainedTranslator) else None
        rows[spec]["pair"] = f"{source}-{target}"
        rows[spec]["trained_on"] = None if keys is None else int(occur_in(pairs, keys).sum())
    return [rows[spec] for spec in specs]


def record_scores(
    folders: Sequence[Path], dataset: DatasetPairs, pairs: Sequence[Pair], threads: int | None
) -> list[dict[str, Any]]:
    """Score models on the dataset's test split, where it has one, and keep the scores in their records."""
    records = {folder: read_record(folder) for folder in folders}
    directions = {folder: [(way.source, way.target) for way in record.directions] for folder, record in records.items()}
    scored: list[tuple[Path, dict[str, Any]]] = []
    # A recipe may have turned a single pair round.
    for pair in pairs if len(pairs) > 1 else directions[folders[0]][:1]:
        able, test = [folder for folder in folders if pair in directions[folder]], dataset.whole(*pair, "test")
        if able and len(test):
            rows = evaluate_models(list(map(str, able)), test, *pair, TranslateSettings(threads=threads))
            scored += [(folder, row | {"name": folder.resolve().name}) for folder, row in zip(able, rows, strict=True)]
    for folder, record in records.items():
        own = [{key: row[key] for key in row if key != "p_values"} for owner, row in scored if owner == folder]
        if own:
            scores = own[0] | {"dataset": dataset.url} | ({"pairs": own} if len(own) > 1 else {})
            text = record.model_copy(update={"scores": scores}).model_dump_json(indent=1)
            storage.write_bytes(str(folder / RECORD_FILE), text.encode())
    return [row for _, row in scored]
