"""A recipe: what a model starts from, which rows it trains on, and how they are weighted and tagged."""

from typing import Any, Literal

from pydantic import Field

from schemas.options import Section

Rows = Literal["all", "clean", "synthetic", "back-translated", "forward-translated", "rewritten"]


class RecipePart(Section):
    dataset: Literal["lectures", "general", "rewritten"] = "lectures"
    """`--data`, `--general`, or `--rewritten` (which is `--data` unless it is given)."""
    rows: Rows = "all"
    """Chosen by the origin of the two cells."""
    direction: Literal["pair", "reversed", "source-pivot", "pivot-target"] = "pair"
    """The pivot is English. With `--pair hi-bn` these are hi-bn, bn-hi, hi-en and en-bn."""
    weight: float = Field(1, gt=0, allow_inf_nan=False)
    """How often one of these rows is drawn, beside a row of weight 1."""
    source_tags: tuple[str, ...] = ()
    """Tokens put before the source. `{TARGET}` stands for the target language's code, in capitals."""
    target_tags: tuple[str, ...] = ()
    """Tokens put before the target."""
    required: bool = False
    """Without such rows it would be another recipe, so their absence is an error."""


class Recipe(Section):
    parent: str | None = None
    """The recipe whose model this one goes on from, or `pretrained` for the model given as `--pretrained`."""
    parts: tuple[RecipePart, ...] = Field(min_length=1)
    """The first part in each direction gives the tags that are used when translating in it."""
    general_share: float | None = Field(None, gt=0, lt=1)
    """Weight the lectures so that the general corpus is this share of what is drawn."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """Values for settings that the user has not set."""
    lora_settings: dict[str, Any] = Field(default_factory=dict)
    """Values that take their place when `lora_rank` is set."""
    vocabulary_share: float = Field(1, gt=0, le=1)
    """Of the size's vocabulary."""
