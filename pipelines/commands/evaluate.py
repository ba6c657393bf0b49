"""Score files of translations, or models, with BLEU, chrF++ and TER. The first system is the baseline."""

import argparse
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from schemas.errors import UnreadableError, UserError, needs_extra
from schemas.languages import any_language, required_language, use_languages
from schemas.options import load_settings
from schemas.settings import Settings
from schemas.training import RECORD_FILE, Pair, read_record, required_pair
from schemas.translation import TranslateSettings

if TYPE_CHECKING:
    import polars as pl


def main(argv: Sequence[str]) -> None:
    options = _parser().parse_args(argv)
    with needs_extra("train"):
        from training.evaluation.table import score_table
    settings = load_settings(Settings, options.config, options.set)
    use_languages(settings.language_files)
    rows = _score_models(options, settings) if options.model else _score_files(options, settings.translate)
    print(json.dumps(rows[0] | {"systems": rows}, ensure_ascii=False, indent=1) if options.json else score_table(rows))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="edu-corpus evaluate", description=__doc__)
    systems = parser.add_mutually_exclusive_group(required=True)
    many: dict[str, Any] = {"nargs": "+", "action": "extend"}
    systems.add_argument("--hypotheses", metavar="FILE", help="translations, one on each line", **many)
    systems.add_argument(
        "--model", metavar="MODEL", help="a trained model's folder, or a translator such as nllb or chat:MODEL", **many
    )
    test = parser.add_mutually_exclusive_group(required=True)
    test.add_argument(
        "--references", metavar="FILE", help="one on each line; several files are several references", **many
    )
    test.add_argument("--data", metavar="DIR", help="a dataset, whose test split the models translate")
    add = parser.add_argument
    add("--sources", metavar="FILE", help="what the references translate; --model needs it with --references")
    add("--language", help="of the references")
    add("--pair", metavar="hi-bn", help="source and target language, or with --data 'en-*'; by default the model's")
    add("--split", choices=("train", "dev", "test"), default="test", help="of --data")
    add("--json", action="store_true", help="print the first system's scores, and everyone's under `systems`")
    add("--config", metavar="FILE", help="settings as TOML, in the table `translate`")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting, such as translate.beam=1")
    return parser


def _score_files(options: argparse.Namespace, settings: TranslateSettings) -> list[dict[str, Any]]:
    from training.evaluation.scores import References, score_systems
    from transforms.text.terms import read_glossary

    if options.data:
        raise UserError("--hypotheses goes with --references, and --data with --model")
    source, target = required_pair(options.pair) if options.pair else (None, None)
    target = required_language(options.language) if options.language else target
    if not (target := target or any_language(Path(options.references[0]).suffix[1:])):
        raise UserError("say which language the references are in, with --language")
    systems = {f"system {index}": path for index, path in enumerate(options.hypotheses)}
    references = _reference_roles(options.references)
    lines = _read_aligned({**references, "source": options.sources, **systems})
    sources = lines["source"].to_list() if options.sources else None
    test = References([lines[role].to_list() for role in references], target, sources, source)
    rows = score_systems(
        {name: lines[name].to_list() for name in systems},
        test,
        read_glossary(settings.glossary, list(filter(None, (source, target)))),
    )
    return [row | {"name": path} for row, path in zip(rows, options.hypotheses, strict=True)]


def _score_models(options: argparse.Namespace, settings: Settings) -> list[dict[str, Any]]:
    from training.data.pairs import DatasetPairs
    from training.evaluation.models import evaluate_models

    if not options.data:
        if not options.sources:
            raise UserError("--model with --references needs --sources")
        files = {"source": options.sources, **_reference_roles(options.references)}
        pair = required_pair(options.pair) if options.pair else _main_pair(options)
        return evaluate_models(
            options.model, _read_aligned(files).select(list(files)), *pair, settings.translate, settings.cache
        )
    dataset = DatasetPairs(options.data)
    pairs = dataset.directions(options.pair or "-".join(_main_pair(options)))
    tests = {pair: test for pair in pairs if len(test := dataset.whole(*pair, options.split))}
    if not tests:
        raise UserError(f"{options.data} has no {' or '.join(map('-'.join, pairs))} rows in its {options.split} split")
    return [
        row
        for pair, test in tests.items()
        for row in evaluate_models(options.model, test, *pair, settings.translate, settings.cache)
    ]


def _main_pair(options: argparse.Namespace) -> Pair:
    trained = [spec for spec in options.model if Path(spec, RECORD_FILE).exists()]
    if not trained:
        raise UserError(f"{options.model[0]} has no {RECORD_FILE}. If it is another kind of translator, give --pair")
    main = read_record(trained[0]).directions[0]
    return main.source, required_language(options.language or main.target)


def _reference_roles(paths: Sequence[str]) -> dict[str, str]:
    return {f"target {index}" if index else "target": path for index, path in enumerate(paths)}


def _read_aligned(paths: Mapping[str, str | None]) -> "pl.DataFrame":
    """sacreBLEU would silently cut files of unequal length to the shortest; this refuses them."""
    import polars as pl

    from transforms.read.lines import read_aligned
    from transforms.read.named_file import named_file

    files = {role: named_file(path) for role, path in paths.items() if path}
    try:
        lines = pl.concat([pl.DataFrame(schema=dict.fromkeys(files, pl.String)), *read_aligned(files)], how="diagonal")
    except UnreadableError as error:
        raise UserError(f"cannot read {' or '.join(file.name for file in files.values())}: {error}") from None
    if not lines["target"].str.contains(r"\S").any():
        raise UserError(f"{paths['target']} holds no sentence")
    return lines
