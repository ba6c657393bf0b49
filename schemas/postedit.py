"""The settings of automatic post-editing, and the record that a post-editor's folder keeps."""

from pathlib import Path
from typing import Any, Literal, Self

import polars as pl
from pydantic import Field, model_validator

from schemas.options import Section
from schemas.training import Stored, TrainSettings, read_stored
from schemas.translation import TranslateSettings

# Version 2 added the objective `chat`.
EDITOR_FORMAT = 2
# Written last: a folder that has one is complete.
EDITOR_FILE = "postedit.json"
# The source is empty where there is none.
TRIPLE = pl.Schema({"source": pl.String, "machine": pl.String, "edited": pl.String})

Objective = Literal["gated", "ape", "denoising", "both", "chat"]


class PosteditSettings(Section):
    objective: Objective = "gated"
    """Where edits come from: the triples themselves (`gated`), or a network or a chat model that rewrites."""
    model: str | None = None
    """The chat model, as `chat:MODEL`."""
    prompt: str = "postedit"
    """The chat model's prompt: this preset, or a template's file. The post-editor keeps a copy."""
    gate: bool = True
    """With `false` a network's rewrite is taken whole, as in the paper, even if it is worse or changes a number."""
    glossary: str | None = None
    """Terms to protect, beside maths, code and addresses. The model keeps a copy."""
    drop: float = Field(0.1, ge=0, lt=1)
    """The denoiser's noise: the chance that a word is dropped. This is the paper's value."""
    swap: float = Field(0.1, ge=0, lt=1)
    """And the chance that it changes places with the next."""
    train: TrainSettings = TrainSettings()
    """The network's, as for `edu-corpus train`."""
    translate: TranslateSettings = TranslateSettings()
    """How the chat model's server is used: `endpoint`, `budget`, `concurrency` and so on."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.objective in ("gated", "chat") and not self.gate:
            raise ValueError("gate=false needs --objective ape, denoising or both")
        if (self.objective == "chat") != (self.model or "").startswith("chat:"):
            raise ValueError("the objective chat goes with --model chat:MODEL")
        return self


class EditingOutcome(Stored):
    """What editing did to some rows, in word edits needed to reach people's text."""

    rows: int
    words: int
    errors_before: float
    errors_after: float
    better: int
    worse: int

    def describe(self) -> str:
        words, rows = max(self.words, 1), max(self.rows, 1)
        return (
            f"{100 * self.errors_before / words:.1f} -> {100 * self.errors_after / words:.1f} edits per 100 words "
            f"on {self.rows:,} held-out rows; {self.better / rows:.1%} better, {self.worse / rows:.1%} worse"
        )


class EditorRecord(Stored):
    format_version: int = EDITOR_FORMAT
    objective: Objective
    language: str
    # None for a denoiser that saw no source.
    source_language: str | None
    rows: int
    gated: bool
    # The least expected gain, in words, of an edit that is made. None if the gate lets nothing through.
    threshold: float | None
    held_out: EditingOutcome
    glossary: list[dict[str, str]] = Field(default_factory=list)
    # By NFC word: the code points that people typed it with, where those differ.
    typed_forms: dict[str, str] = Field(default_factory=dict)

    # For the objective `chat`. Its server is not recorded: only the user's own settings say where text may go.
    chat_model: str | None = None
    prompt: dict[str, Any] | None = None

    @property
    def has_network(self) -> bool:
        return self.objective not in ("gated", "chat")

    @property
    def idle(self) -> bool:
        return self.gated and self.threshold is None


def read_editor_record(folder: Path) -> EditorRecord:
    return read_stored(EditorRecord, folder / EDITOR_FILE, EDITOR_FORMAT, "postedit train")
