"""One model to train, and what makes two such jobs the same."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import xxhash

from schemas.training import MACHINE_SETTINGS, Direction, TrainSettings, read_record
from training.data.examples import Examples


@dataclass(frozen=True)
class TrainingJob:
    examples: Sequence[Examples]
    output: Path
    # What is not set comes from the size.
    settings: TrainSettings = field(default_factory=TrainSettings)
    # One for each direction to judge by. Without any, and unless `steps` is set, a few examples are held out.
    dev: Examples | Sequence[Examples] | None = None
    # What the model will translate, with the tags to use then. By default, the direction of the first examples.
    directions: Sequence[Direction] = ()
    # A finished model to go on from, with its vocabulary, shape and optimiser state.
    parent: Path | None = None
    # Or the hub name or folder of an mBART, mT5 or NLLB model.
    pretrained: str | None = None
    # What a new vocabulary is learnt from, where children will need more than `examples`.
    family: Sequence[Examples] = ()
    # For the record alone.
    recipe: str | None = None
    datasets: Mapping[str, str] = field(default_factory=dict)
    language_files: Sequence[dict[str, Any]] = ()

    @property
    def dev_sets(self) -> Sequence[Examples]:
        return [self.dev] if isinstance(self.dev, Examples) else self.dev or []

    def fingerprint(self) -> str:
        """Depends on the examples' text, and not on where they or the parent lie."""
        streams = (self.examples, self.dev_sets, self.family)
        facts = [
            [[part.digest() for part in parts] for parts in streams],
            [direction.model_dump() for direction in self.directions],
            # Leaving out defaults lets a later release add a setting and still know its earlier models.
            self.settings.model_dump(exclude=MACHINE_SETTINGS, exclude_defaults=True),
            read_record(self.parent).fingerprint if self.parent else self.pretrained,
        ]
        return xxhash.xxh3_128_hexdigest(json.dumps(facts).encode())
