"""Translate a test set with models, and score them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from schemas.errors import UserError
from schemas.training import RECORD_FILE, read_record
from schemas.translation import TranslateSettings
from training.data.overlap import load_keys, occur_in
from training.data.pairs import DatasetPairs
from training.evaluation.scores import References, score_systems
from transforms import storage
from transforms.text.terms import read_glossary
from transforms.translate.interface import Translator, calls
from transforms.translate.load import load_translator, require_direction
from transforms.translate.trained import TrainedTranslator


def evaluate_models(
    specs: Sequence[str], pairs: pl.DataFrame, source: str, target: str, settings: TranslateSettings
) -> list[dict[str, Any]]:
    """`trained_on` counts the pairs with either side in a model's training data. It is None where that is unknown."""
    translators = {spec: load_translator(spec, settings) for spec in specs}
    sources = pairs["source"].to_list()
    for translator in translators.values():
        require_direction(translator, source, target)
        if translator.dollars_per_million_characters:
            raise UserError(f"{translator.name} is paid for: run `edu-corpus translate`, and score its --hypotheses")
    systems = {spec: _translate(translator, sources, source, target) for spec, translator in translators.items()}
    test = References(pairs["target"].to_list(), target, sources, source)
    rows = dict(zip(systems, score_systems(systems, test, read_glossary(settings.glossary)), strict=True))
    for spec, translator in translators.items():
        keys = load_keys(translator.folder) if isinstance(translator, TrainedTranslator) else None
        rows[spec]["trained_on"] = None if keys is None else int(occur_in(pairs, keys).sum())
    return [rows[spec] for spec in specs]


def record_scores(folders: Sequence[Path], dataset: DatasetPairs, threads: int | None) -> list[dict[str, Any]]:
    """Score models on the dataset's test split, if it has one, and keep the scores in their records."""
    main = read_record(folders[0]).directions[0]
    pairs = dataset.whole(main.source, main.target, "test")
    if pairs.is_empty():
        return []
    settings = TranslateSettings(threads=threads)
    rows = evaluate_models(list(map(str, folders)), pairs, main.source, main.target, settings)
    for folder, row in zip(folders, rows, strict=True):
        row["name"] = folder.resolve().name
        scores = {key: value for key, value in row.items() if key != "p_values"}
        record = read_record(folder).model_copy(update={"scores": scores | {"dataset": dataset.url}})
        storage.write_bytes(str(folder / RECORD_FILE), record.model_dump_json(indent=1).encode())
    return rows


def _translate(translator: Translator, sentences: list[str], source: str, target: str) -> list[str]:
    """A sentence on which a model loops scores as an empty line."""
    found = (translator.translate(sentences[call], source, target) for call in calls(sentences, translator))
    return [text or "" for texts in found for text in texts]
