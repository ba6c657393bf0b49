"""Turn a recipe and the user's datasets into jobs for the trainer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import polars as pl

from schemas.errors import UserError
from schemas.recipes import Recipe, RecipePart
from schemas.training import Direction, Pair, TrainSettings, target_tag
from training.data.examples import Examples
from training.data.overlap import occur_in, pair_keys
from training.data.pairs import DatasetPairs
from training.job import TrainingJob
from training.recipes.catalogue import built_in_recipes, find_recipe
from transforms.arrays.hashing import Hashes

# In a tag, it stands for the target language.
TARGET = "{TARGET}"
PIVOT = "en"
HINTS = {
    "clean": "rows are clean when both cells are `original` or `post-edited`",
    "rewritten": "`build --postedit MODEL` makes them; pass that dataset as --data or --rewritten",
    "back-translated": "`build --translator MODEL` makes them from text in the target language",
}


@dataclass(frozen=True)
class Ingredients:
    # What the model is to translate, the main pair first.
    pairs: Sequence[Pair]
    lectures: DatasetPairs
    general: DatasetPairs | None = None
    rewritten: DatasetPairs | None = None

    def job(self, name: str, settings: TrainSettings, output: Path) -> TrainingJob:
        """The job lacks only its parent."""
        recipe = find_recipe(name)
        filled = [(part, examples) for part in recipe.parts for examples in self._filled(name, part)]
        if not filled:
            raise UserError(f"{name} finds no {_named(self.pairs)} training rows in {self.lectures.url}")
        directions: dict[Pair, Direction] = {}
        # Tags that the model never met would only confuse it, so an empty part gives none.
        for _, examples in filled:
            directions.setdefault(_pair(examples), examples.direction)
        judged = [pair for pair in self.pairs if pair in directions] if self.pairs[1:] else list(directions)[:1]
        used = {part.dataset: dataset for part, _ in filled if (dataset := self._dataset(part))}
        judge = used["general"] if used.keys() == {"general"} else self.lectures
        return TrainingJob(
            examples=_weighted(filled, recipe.general_share),
            output=output,
            settings=settings,
            dev=[Examples("dev", directions[pair], partial(judge.pairs, *pair, "dev")) for pair in judged],
            directions=list(directions.values()),
            family=[] if recipe.parent else self._family(name, recipe),
            recipe=name,
            datasets={role: dataset.url for role, dataset in used.items()},
            language_files=self.lectures.language_files,
        )

    def _filled(self, name: str, part: RecipePart) -> list[Examples]:
        """The part's examples in each direction that has any."""
        every = self._in_each_direction(part)
        filled = [examples for examples in every if examples.has_rows()]
        if filled or not part.required:
            return filled
        if not (dataset := self._dataset(part)):
            raise UserError(f"{name} needs a general corpus: pass --general DIR")
        kind, hint = ("", "") if part.rows == "all" else (f"{part.rows} ", HINTS.get(part.rows, ""))
        pair = _named(list(map(_pair, every)))
        raise UserError(f"{name} needs {kind}{pair} training rows, and {dataset.url} has none" + (hint and f": {hint}"))

    def _family(self, name: str, recipe: Recipe) -> list[Examples]:
        """All the rows that this recipe and its children draw on, whatever their origin."""
        children = [child for child in built_in_recipes().values() if child.parent == name]
        parts = [part for member in (recipe, *children) for part in member.parts if part.dataset != "rewritten"]
        whole = dict.fromkeys(RecipePart(dataset=part.dataset, direction=part.direction) for part in parts)
        return [examples for part in whole for examples in self._filled(name, part)]

    def _dataset(self, part: RecipePart) -> DatasetPairs | None:
        by_role = {"lectures": self.lectures, "general": self.general, "rewritten": self.rewritten or self.lectures}
        return by_role[part.dataset]

    def _in_each_direction(self, part: RecipePart) -> list[Examples]:
        pairs = dict.fromkeys(_turned(part, *pair) for pair in self.pairs)
        several_targets = len({target for _, target in self.pairs}) > 1
        if several_targets and not any(TARGET in tag for tag in part.source_tags + part.target_tags):
            return [self._examples(part, source, target, target_tag(target)) for source, target in pairs]
        return [self._examples(part, *pair) for pair in pairs]

    def _examples(self, part: RecipePart, source: str, target: str, *first_tags: str) -> Examples:
        source_tags, target_tags = (
            tuple(tag.replace(TARGET, target.upper()) for tag in tags)
            for tags in (first_tags + part.source_tags, part.target_tags)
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
        splits = [self.lectures.whole(*pair, split) for pair in self.pairs for split in ("dev", "test")]
        return np.unique(pair_keys(pl.concat(splits)))


def _turned(part: RecipePart, source: str, target: str) -> Pair:
    return {
        "pair": (source, target),
        "reversed": (target, source),
        "source-pivot": (source, PIVOT),
        "pivot-target": (PIVOT, target),
    }[part.direction]


def _pair(examples: Examples) -> Pair:
    return examples.direction.source, examples.direction.target


def _named(pairs: Sequence[Pair]) -> str:
    return " or ".join(map("-".join, pairs))


def _draws(parts: list[Examples]) -> float:
    return sum(examples.count() * examples.weight for examples in parts)


def _weighted(parts: list[tuple[RecipePart, Examples]], general_share: float | None) -> list[Examples]:
    general = [examples for part, examples in parts if part.dataset == "general"]
    others = [examples for part, examples in parts if part.dataset != "general"]
    # Not 1.0, which would change the fingerprint of a finished model.
    factor: float = 1
    if general_share and general and others:
        factor = _draws(general) / _draws(others) * (1 / general_share - 1)
    return [
        examples if part.dataset == "general" else replace(examples, weight=examples.weight * factor)
        for part, examples in parts
    ]
