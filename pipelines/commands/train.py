"""Train a translation model on a dataset. The same command resumes a killed run, and leaves a finished one alone."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from schemas.errors import UserError, needs_extra
from schemas.languages import use_languages
from schemas.options import load_settings
from schemas.training import SIZES, TrainSettings, read_record
from transforms.imports import never_collected

if TYPE_CHECKING:
    from training.data.pairs import DatasetPairs
    from training.job import TrainingJob

DEFAULT_RECIPE = "one-script"
COMPARISON_FILE = "comparison.json"


def main(argv: Sequence[str]) -> None:
    options = _parser().parse_args(argv)
    settings = load_settings(TrainSettings, options.config, options.set, {"size": options.size})
    settings.at_size()
    if "://" in options.output:
        raise UserError("--output must be a local folder; copy the model when it is finished")
    with needs_extra("train"):
        from training.data.pairs import DatasetPairs
        from training.evaluation.models import record_scores
        from training.evaluation.table import score_table
        from training.recipes.systems import recipe_names

        dataset = DatasetPairs(options.data)
        jobs = _plan(options, dataset, settings)
        with never_collected():
            from training.loop.devices import Devices
            from training.trainer import train

    for job in jobs:
        train(job)
    if Devices(settings).rank:
        return
    output, pairs = Path(options.output), dataset.directions(options.pair)
    if jobs[-1].output == output:
        scores = read_record(output).scores
        rows = scores.get("pairs", [scores]) if scores else record_scores([output], dataset, pairs, settings.threads)
    else:
        # The recipe that was named first is the baseline, though its parent was trained before it.
        baseline = recipe_names(options.recipe)[0]
        folders = [job.output for job in sorted(jobs, key=lambda job: job.recipe != baseline)]
        rows = record_scores(folders, dataset, pairs, settings.threads)
        (output / COMPARISON_FILE).write_text(json.dumps({"systems": rows}, indent=1), encoding="utf-8")
    print(score_table(rows) if rows else f"{options.data} has no test split, so there are no scores.")
    print(f"\nWrote {output}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="edu-corpus train", description=__doc__)
    add = parser.add_argument
    add("--data", required=True, metavar="DIR", help="the lectures: a dataset made by `edu-corpus build`")
    add("--general", metavar="DIR", help="a dataset of general text")
    add(
        "--pair",
        required=True,
        metavar="hi-bn",
        help="source and target language; or several, as hi-bn,bn-hi or 'en-*'",
    )
    add("--output", required=True, metavar="MODEL", help="a new folder")
    add(
        "--recipe",
        default=DEFAULT_RECIPE,
        help="a name (default: %(default)s) or a .toml file. Several with commas between, or `paper` for the paper's "
        "eleven, are each trained into a folder of MODEL and compared",
    )
    add("--size", choices=list(SIZES), help="default: the parent's, or small")
    add("--parent", metavar="MODEL", type=Path, help="the recipe's parent, which is otherwise trained first")
    add("--pretrained", metavar="NAME", help="for ft-pretrained: an mBART, mT5 or NLLB model's hub name or folder")
    add(
        "--rewritten",
        action="append",
        default=[],
        metavar="[RECIPE=]DIR",
        help="the dataset with a rewriting recipe's auto-edited rows, if they are not in --data",
    )
    add("--config", metavar="FILE", help="settings as TOML")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting, such as steps=600")
    return parser


def _plan(options: argparse.Namespace, lectures: "DatasetPairs", settings: TrainSettings) -> "list[TrainingJob]":
    from training.data.pairs import DatasetPairs
    from training.recipes.catalogue import built_in_recipes
    from training.recipes.ingredients import Ingredients
    from training.recipes.systems import plan_comparison, plan_system, recipe_names

    pairs = lectures.directions(options.pair)
    general = DatasetPairs(options.general) if options.general else None
    if general and not any(general.corpus(*pair) for pair in pairs):
        general.require(*pairs[0])
    names = recipe_names(options.recipe)
    rewritten: dict[str, DatasetPairs] = {}
    for given in options.rewritten:
        name, _, url = given.partition("=")
        if url and name in (*names, *built_in_recipes()):
            rewritten[name] = DatasetPairs(url)
        else:
            rewritten |= dict.fromkeys(names, DatasetPairs(given))
    # Opening the other datasets has put their languages in place of these.
    use_languages(lectures.language_files)
    output = Path(options.output)
    if len(names) == 1:
        ingredients = Ingredients(pairs, lectures, general, rewritten.get(names[0]))
        return plan_system(names[0], ingredients, settings, output, options.parent, options.pretrained)
    if options.parent:
        raise UserError("--parent goes with one recipe: a comparison trains its parents itself")
    ingredients = Ingredients(pairs, lectures, general)
    return plan_comparison(names, ingredients, settings, output, rewritten, options.pretrained)
