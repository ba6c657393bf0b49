"""The settings of training, and the record that a trained model's folder keeps."""

import json
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from schemas.errors import UserError
from schemas.languages import required_language
from schemas.options import S, Section
from schemas.versions import check_format_version

# Version 2 added `lora_rank` and `language_files`. Version 1 is read as it is.
MODEL_FORMAT = 2
# Written last: a folder that has one is complete.
RECORD_FILE = "model.json"
# The length of the position table, which bounds a sentence in training and in translation.
POSITIONS = 1024

Size = Literal["tiny", "small", "paper"]
# A source language and a target language.
Pair = tuple[str, str]


class TrainSettings(Section):
    """The defaults here are the paper's. `at_size` puts a size's values over them."""

    size: Size = "small"
    """Gives every setting that is not set a value to suit: `tiny` a laptop's CPU, the others a GPU."""
    layers: int = Field(6, ge=1)
    """Of the encoder, and of the decoder."""
    heads: int = Field(8, ge=1)
    """Attention heads."""
    width: int = Field(512, ge=8, multiple_of=2)
    """Of embeddings and hidden states."""
    feed_forward: int = Field(2048, ge=1)
    """Width inside a feed-forward block."""
    vocabulary: int = Field(75_000, ge=512)
    """The most pieces in the vocabulary, which all languages share. Little text gives fewer."""
    vocabulary_sentences: int = Field(2_000_000, ge=100)
    """The most sentences that the vocabulary is learnt from."""
    one_script: bool = False
    """Write all Indian languages in Devanagari inside the model, so that related words share pieces."""
    term_tags: bool = False
    """Mark maths, code and addresses with `<REW>` tags, so that the model learns to copy them."""
    lora_rank: int | None = Field(None, ge=1, exclude_if=lambda rank: rank is None)
    """Fine-tune with LoRA adapters of this rank, which are merged into the finished model."""
    dropout: float = Field(0.1, ge=0, le=0.9)
    """On the embeddings and on the output of each block."""
    label_smoothing: float = Field(0.1, ge=0, lt=1)
    """Probability spread over the whole vocabulary."""
    optimiser: Literal["adam", "muon"] = "adam"
    """`muon` updates the layers' matrices with Muon, and the rest with Adam."""
    learning_rate: float = Field(0.00099, gt=0, allow_inf_nan=False)
    """The peak of the Noam schedule. The paper's factor 2, at its width and warm-up, gives 0.00099."""
    warmup_steps: int = Field(8000, ge=1)
    """The rate rises for this long, and then falls with the inverse square root of the step."""
    cooldown: float = Field(0, ge=0, le=1)
    """Bring the rate down to zero over this last share of `steps` or `max_steps`."""
    batch_tokens: int = Field(2048, ge=16)
    """Sentences in a batch times the pieces of its longest one, on each device."""
    max_pieces: int = Field(256, ge=2, le=POSITIONS)
    """Longer examples are left out and counted, never cut."""
    steps: int | None = Field(None, ge=1)
    """Train for exactly this many steps and keep the last weights: no early stop and no averaging."""
    max_steps: int = Field(500_000, ge=1)
    """Stop here even if dev perplexity is still falling."""
    checkpoint_steps: int = Field(10_000, ge=1)
    """How often dev perplexity is measured and the run is saved."""
    patience: int = Field(4, ge=1)
    """Stop after this many checkpoints with no new best dev perplexity."""
    average: int = Field(5, ge=1)
    """Average up to this many of the best checkpoints: as many as give the lowest dev perplexity."""
    seed: int = Field(1, ge=0, lt=1 << 32)
    """Of the first weights, the order of examples and dropout."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """`auto` takes a GPU when there is one."""
    precision: Literal["auto", "bfloat16", "float32"] = "auto"
    """Of the forward and backward pass; updates are always float32. `auto` takes bfloat16 where it is native."""
    compile: bool = False
    """Fuse kernels with `torch.compile`."""
    cuda_graphs: bool = True
    """On a GPU, record a step once for each shape of batch, and replay it."""
    threads: int | None = Field(None, ge=1)
    """CPU threads of each process. By default PyTorch chooses."""

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if {"width", "heads"} <= self.model_fields_set and self.width % self.heads:
            raise ValueError(f"width ({self.width}) must be a multiple of heads ({self.heads})")
        return self

    def at_size(self) -> "TrainSettings":
        """Fill in whatever was not set from the size."""
        given = self.model_dump(exclude_unset=True)
        try:
            return TrainSettings.model_validate(self.model_dump() | SIZES[self.size] | given)
        except ValidationError as error:
            fault = error.errors()[0]
            raise UserError(" ".join(["setting", *map(str, fault["loc"])]) + f": {fault['msg']}") from None


SIZES: dict[Size, dict[str, Any]] = {
    "tiny": {
        "layers": 2, "heads": 4, "width": 128, "feed_forward": 512, "vocabulary": 8000, "vocabulary_sentences": 30_000,
        "learning_rate": 0.004, "warmup_steps": 300, "batch_tokens": 1024, "max_steps": 6000, "checkpoint_steps": 250,
    },
    "small": {
        "layers": 3, "heads": 4, "width": 256, "feed_forward": 1024, "vocabulary": 16_000,
        "vocabulary_sentences": 500_000, "learning_rate": 0.002, "warmup_steps": 2000, "max_steps": 50_000,
        "checkpoint_steps": 1000,
    },
    "paper": {},
}  # fmt: skip
# These say where and how fast a run goes, so a run may resume under other values.
MACHINE_SETTINGS = {"device", "precision", "compile", "cuda_graphs", "threads"}
# The weights and the vocabulary fix these, so a child takes its parent's.
INHERITED_SETTINGS = {"layers", "heads", "width", "feed_forward", "vocabulary", "vocabulary_sentences", "one_script"}


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Direction(Stored):
    """Two languages, and the tokens that go before the text on each side."""

    source: str
    target: str
    source_tags: tuple[str, ...] = ()
    target_tags: tuple[str, ...] = ()


class ExampleCount(Stored):
    name: str
    direction: Direction
    weight: float
    rows: int
    # Among `rows`: those over `max_pieces`, which were left out.
    too_long: int = 0


class TrainingProgress(Stored):
    steps: int = 0
    # Of the model's parents, after which the schedule goes on.
    earlier_steps: int = 0
    # Source and target pieces trained on, without padding.
    tokens: int = 0
    seconds: float = 0
    # Of the first process alone.
    cpu_seconds: float = 0
    # The next batch: a window of shuffled examples, and a batch in it.
    position: tuple[int, int] = (0, 0)
    # By step.
    dev_losses: dict[int, float] = {}


class ModelRecord(Stored):
    format_version: int = MODEL_FORMAT
    # A hash of the examples, the settings and the parent.
    fingerprint: str
    # The `model_type` of `transformers`.
    architecture: str
    recipe: str | None = None
    # The parent's folder, or the name of a pretrained model.
    parent: str | None = None
    parent_fingerprint: str | None = None
    # By role, such as `general`: the dataset's path.
    datasets: dict[str, str] = {}
    examples: tuple[ExampleCount, ...]
    # What it translates, the main pair first.
    directions: tuple[Direction, ...]
    # The user's own definitions of languages, as the dataset has them.
    language_files: tuple[dict[str, Any], ...] = ()
    settings: TrainSettings
    progress: TrainingProgress
    # The checkpoints whose mean the weights are. Step 0 is the parent.
    kept_steps: tuple[int, ...]
    dev_perplexity: float | None
    # On the dataset's test split, as `evaluate --json` gives them. With several pairs, each one's are under `pairs`.
    scores: dict[str, Any] = {}
    versions: dict[str, str] = {}


def target_tag(language: str) -> str:
    """Tells a model that has several target languages which one to write."""
    return f"##2{language.upper()}"


def required_pair(text: str) -> Pair:
    """Read `--pair`."""
    source, _, target = text.partition("-")
    if not target or required_language(source) == required_language(target):
        raise UserError(f"--pair takes two languages, such as hi-bn, not {text!r}")
    return required_language(source), required_language(target)


def read_record(folder: str | Path) -> ModelRecord:
    return read_stored(ModelRecord, Path(folder, RECORD_FILE), MODEL_FORMAT, "train")


def read_stored(record: type[S], path: Path, newest_format: int, command: str) -> S:
    """Read the record that `command` writes last into a model's folder."""
    if not path.is_file():
        raise UserError(f"{path.parent} is not a finished model of `edu-corpus {command}`: it has no {path.name}")
    try:
        values = json.loads(path.read_bytes())
        check_format_version(values["format_version"], newest_format, str(path.parent))
        return record.model_validate(values)
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is damaged, or was not written by `edu-corpus {command}`") from None
