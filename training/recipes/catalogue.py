"""Find a recipe, and the settings that it gives."""

import tomllib
from functools import cache
from pathlib import Path

from schemas.errors import UserError
from schemas.options import load_settings
from schemas.recipes import Recipe
from schemas.training import TrainSettings

# As a recipe's parent: the model given as `--pretrained`.
PRETRAINED = "pretrained"


@cache
def built_in_recipes() -> dict[str, Recipe]:
    tables = tomllib.loads(Path(__file__).with_name("built_in.toml").read_text(encoding="utf-8"))
    return {name: Recipe.model_validate(table) for name, table in tables.items()}


def find_recipe(name: str) -> Recipe:
    """A built-in recipe, or a TOML file that holds one."""
    if name in built_in_recipes():
        return built_in_recipes()[name]
    if not name.endswith(".toml"):
        raise UserError(f"unknown recipe {name!r}: give a .toml file or one of {', '.join(built_in_recipes())}")
    recipe = load_settings(Recipe, name, ())
    if recipe.parent not in (None, PRETRAINED, *built_in_recipes()):
        raise UserError(f"{name}: the parent {recipe.parent!r} is not a built-in recipe")
    return recipe


def recipe_settings(name: str, given: TrainSettings) -> TrainSettings:
    """Put the recipe's values under those that the user gave."""
    recipe = find_recipe(name)
    values = recipe.settings | (recipe.lora_settings if given.lora_rank else {})
    if recipe.vocabulary_share < 1:
        values["vocabulary"] = int(given.at_size().vocabulary * recipe.vocabulary_share)
    return load_settings(TrainSettings, None, (), values | given.model_dump(exclude_unset=True))
