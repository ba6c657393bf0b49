"""What is known about a lecture or a source, beyond its text."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

from schemas.languages import required_language

LanguageCode = Annotated[str, AfterValidator(required_language)]
Origin = Literal["original", "machine", "auto-edited", "post-edited"]

# `NAME.lecture.json`, beside the tracks of the lecture `NAME`, holds a `Provenance`.
SIDECAR_SUFFIX = ".lecture.json"


class Provenance(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    source: str | None = None
    url: str | None = None
    course: str | None = None
    title: str | None = None
    domain: str | None = None
    licence: str | None = None
    # By language. Text is `original` unless it is named here.
    origin: dict[LanguageCode, Origin] = {}
    translator: dict[LanguageCode, str] = {}
