"""Turn a recipe and the user's datasets into jobs for the trainer."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
import polars as pl

from schemas.errors import UserError
from schemas.options import load_settings
from schemas.recipes import Recipe, RecipePart
from schemas.training import Direction, TrainSettings
from training.data.examples import Examples
from training.data.overlap import occur_in, pair_keys
from training.data.pairs import DatasetPairs
from training.job import TrainingJob
from transforms.arrays.hashing import Hashes

# As a recipe's parent: the model given as `--pretrained`.
PRETRAINED = "pretrained"
PIVOT = "en"
HINTS = {
    "clean": "rows are clean when both cells are `original` or `post-edited`",
    "rewritten": "`build --postedit MODEL` makes them; pass that dataset as --data or --rewritten",
    "back-translated": "`build --translator MODEL` makes them from text in the target language",
}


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


@dataclass(frozen=True)
class Ingredients:
    source: str
    target: str
    lectures: DatasetPairs
    general: DatasetPairs | None = None
    rewritten: DatasetPairs | None = None

    def job(self, name: str, settings: TrainSettings, output: Path) -> TrainingJob:
        """The job lacks only its parent."""
        recipe = find_recipe(name)
        parts = [(part, self._examples(part)) for part in recipe.parts]
        filled = [(part, examples) for part, examples in parts if self._has_rows(name, part, examples)]
        if not filled:
            raise UserError(f"{name} finds no {self.source}-{self.target} training rows in {self.lectures.url}")
        directions: dict[tuple[str, str], Direction] = {}
        # Tags that the model never met would only confuse it, so an empty part gives none.
        for _, examples in filled:
            directions.setdefault((examples.direction.source, examples.direction.target), examples.direction)
        main = next(iter(directions.values()))
        used = {part.dataset: dataset for part, _ in filled if (dataset := self._dataset(part))}
        judge = used["general"] if used.keys() == {"general"} else self.lectures
        return TrainingJob(
            examples=_weighted(filled, recipe.general_share),
            output=output,
            settings=settings,
            dev=Examples("dev", main, partial(judge.pairs, main.source, main.target, "dev")),
            directions=list(directions.values()),
            family=[] if recipe.parent else self._family(name, recipe),
            recipe=name,
            datasets={role: dataset.url for role, dataset in used.items()},
        )

    def _has_rows(self, name: str, part: RecipePart, examples: Examples) -> bool:
        if examples.has_rows():
            return True
        if not part.required:
            return False
        if not (dataset := self._dataset(part)):
            raise UserError(f"{name} needs a general corpus: pass --general DIR")
        kind, hint = ("", "") if part.rows == "all" else (f"{part.rows} ", HINTS.get(part.rows, ""))
        pair = f"{examples.direction.source}-{examples.direction.target}"
        raise UserError(f"{name} needs {kind}{pair} training rows, and {dataset.url} has none" + (hint and f": {hint}"))

    def _family(self, name: str, recipe: Recipe) -> list[Examples]:
        """All the rows that this recipe and its children draw on, whatever their origin."""
        children = [child for child in built_in_recipes().values() if child.parent == name]
        parts = [part for member in (recipe, *children) for part in member.parts if part.dataset != "rewritten"]
        whole = dict.fromkeys(RecipePart(dataset=part.dataset, direction=part.direction) for part in parts)
        return [examples for examples in map(self._examples, whole) if examples.has_rows()]

    def _dataset(self, part: RecipePart) -> DatasetPairs | None:
        by_role = {"lectures": self.lectures, "general": self.general, "rewritten": self.rewritten or self.lectures}
        return by_role[part.dataset]

    def _examples(self, part: RecipePart) -> Examples:
        source, target = {
            "pair": (self.source, self.target),
            "reversed": (self.target, self.source),
            "source-pivot": (self.source, PIVOT),
            "pivot-target": (PIVOT, self.target),
        }[part.direction]
        source_tags, target_tags = (
            tuple(tag.replace("{TARGET}", target.upper()) for tag in tags)
            for tags in (part.source_tags, part.target_tags)
        )
        dataset = self._dataset(part)

        def read() -> Iterator[pl.DataFrame]:
            for pairs in dataset.pairs(source, target, "train", part.rows) if dataset else ():
                # `build` keeps a dataset's own splits apart, but another dataset may hold the lectures' test set.
                yield pairs if dataset is self.lectures else pairs.filter(~occur_in(pairs, self._held_out_keys))

        direction = Direction(source=source, target=target, source_tags=source_tags, target_tags=target_tags)
        return Examples(f"{part.dataset}/{part.rows}", direction, read, part.weight)

    @cached_property
    def _held_out_keys(self) -> Hashes:
        splits = [self.lectures.whole(self.source, self.target, split) for split in ("dev", "test")]
        return np.unique(pair_keys(pl.concat(splits)))


def recipe_settings(name: str, given: TrainSettings) -> TrainSettings:
    """Put the recipe's values under those that the user gave."""
    recipe = find_recipe(name)
    values = recipe.settings | (recipe.lora_settings if given.lora_rank else {})
    if recipe.vocabulary_share < 1:
        values["vocabulary"] = int(given.at_size().vocabulary * recipe.vocabulary_share)
    return load_settings(TrainSettings, None, (), values | given.model_dump(exclude_unset=True))


def _weighted(parts: list[tuple[RecipePart, Examples]], general_share: float | None) -> list[Examples]:
    drawn = {True: 0.0, False: 0.0}
    for part, examples in parts if general_share else ():
        drawn[part.dataset == "general"] += examples.count() * examples.weight
    factor = drawn[True] / drawn[False] * (1 / general_share - 1) if general_share and all(drawn.values()) else 1
    return [
        examples if part.dataset == "general" else replace(examples, weight=examples.weight * factor)
        for part, examples in parts
    ]
