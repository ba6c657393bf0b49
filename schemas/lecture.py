"""What is known about a lecture or a source, beyond its text."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from schemas.languages import required_language
from schemas.options import Section

LanguageCode = Annotated[str, AfterValidator(required_language)]
Origin = Literal["original", "machine", "auto-edited", "post-edited"]

# `NAME.lecture.json`, beside the tracks of the lecture `NAME`, holds a `Provenance`.
SIDECAR_SUFFIX = ".lecture.json"


class Provenance(Section):
    source: str | None = None
    """What the `source` column calls it. By default, the input's name."""
    url: str | None = None
    """Its address."""
    course: str | None = None
    """Its course."""
    title: str | None = None
    """Its title."""
    domain: str | None = None
    """Its subject, by which the report counts rows."""
    licence: str | None = None
    """Its licence, for the rows and the dataset card."""
    origin: dict[LanguageCode, Origin] = Field({})
    """Who made each language, such as `{hi = "machine"}`. By default, `original`."""
    translator: dict[LanguageCode, str] = Field({})
    """What translated each language, which also makes its origin `machine`."""
