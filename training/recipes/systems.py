"""Train a recipe with its parent, or several recipes side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from schemas.errors import UserError
from schemas.training import TrainSettings, read_record
from training.data.pairs import DatasetPairs
from training.job import TrainingJob
from training.model.folder import PARENT_FOLDER, require_own
from training.recipes.catalogue import PRETRAINED, built_in_recipes, find_recipe, recipe_settings
from training.recipes.ingredients import Ingredients

PAPER_RECIPES = (
    "out-of-domain", "in-domain", "ft-clean", "ft-both", "ft-both-mixed", "source-token-mixing", "target-token-mixing",
    "ft-multilingual", "ft-both-denoising", "ft-both-ape", "ft-both-denoising-ape",
)  # fmt: skip


def recipe_names(listed: str) -> list[str]:
    """Read `--recipe`."""
    names = [name.strip() for name in listed.split(",")]
    return list(dict.fromkeys(found for name in names for found in (PAPER_RECIPES if name == "paper" else [name])))


def plan_system(
    name: str,
    ingredients: Ingredients,
    settings: TrainSettings,
    output: Path,
    parent: Path | None = None,
    pretrained: str | None = None,
) -> list[TrainingJob]:
    """The jobs in order. Faults in the data or the options show here, before a parent has trained for hours."""
    require_own(output)
    wanted = find_recipe(name).parent
    if pretrained and wanted != PRETRAINED:
        raise UserError(f"{name} takes no --pretrained: use ft-pretrained")
    if wanted == PRETRAINED and not pretrained:
        raise UserError(f"{name} needs --pretrained")
    if parent and wanted in (None, PRETRAINED):
        raise UserError(f"{name} takes no --parent: choose a recipe that has one, such as ft-both")
    if parent and "size" not in settings.model_fields_set:
        settings = settings.model_copy(update={"size": read_record(parent).settings.size})
    job = ingredients.job(name, recipe_settings(name, settings), output)
    if wanted in (None, PRETRAINED) or parent:
        return [replace(job, parent=parent, pretrained=pretrained)]
    parent = output / PARENT_FOLDER
    return [
        *plan_system(str(wanted), ingredients, _without_lora(settings), parent, None, pretrained),
        replace(job, parent=parent),
    ]


def plan_comparison(
    names: Sequence[str],
    ingredients: Ingredients,
    settings: TrainSettings,
    output: Path,
    rewritten: Mapping[str, DatasetPairs],
    pretrained: str | None = None,
) -> list[TrainingJob]:
    """Each recipe goes to `output/NAME`, and a parent is trained once for all its children."""
    parents = {recipe.parent for recipe in built_in_recipes().values()}
    jobs: dict[str, TrainingJob] = {}

    def add(name: str) -> Path:
        wanted = find_recipe(name).parent
        given = settings if wanted else _without_lora(settings)
        parent = add(wanted) if wanted and wanted != PRETRAINED else None
        if not parent and name not in parents:
            # A child has its parent's steps as well as its own, so a recipe of one stage gets both.
            limit = "steps" if settings.steps else "max_steps"
            given = given.model_copy(update={limit: 2 * getattr(settings.at_size(), limit)})
        if name not in jobs:
            own = replace(ingredients, rewritten=rewritten.get(name))
            start = pretrained if wanted == PRETRAINED else None
            job = own.job(name, recipe_settings(name, given), output / Path(name).stem)
            if wanted == PRETRAINED and not start:
                raise UserError(f"{name} needs --pretrained")
            jobs[name] = replace(job, parent=parent, pretrained=start)
        return jobs[name].output

    for name in names:
        add(name)
    return list(jobs.values())


def _without_lora(settings: TrainSettings) -> TrainSettings:
    """For a model from scratch, whose children are the ones to adapt it."""
    return settings.model_copy(update={"lora_rank": None})
