"""The settings of machine translation."""

from typing import Literal

from pydantic import Field

from schemas.options import Section

Method = Literal["beam", "sampling", "noise"]


class TranslateSettings(Section):
    beam: int = Field(4, ge=1, le=64)
    """Beam size of a local model. Wider beams cost time and gain next to nothing."""
    glossary: str | None = None
    """A table of terms, with a column per language code. A term with no translation is kept as written."""
    back_translation: Method = "beam"
    """How text that exists only in one language other than English gets its synthetic source."""
    top_k: int = Field(10, ge=0)
    """Sampling draws each piece from this many of the likeliest; 0 draws from all, which small models do badly."""
    round_trip: float | None = Field(None, ge=0, le=100)
    """Translate each new sentence back, and reject it below this chrF. It doubles the cost, so it is off by default."""
    budget: int = Field(500_000, ge=0)
    """The most characters that one run may send to a paid service. Google charges nothing for 500,000 a month."""
    endpoint: str | None = None
    """Another server for Google's REST protocol. No credentials are sent to a loopback address."""
    retries: int = Field(6, ge=0)
    """How often a request is repeated. The waits double from one second, so six outlast a per-minute quota."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where a local model runs. `auto` takes a GPU when there is one."""
    precision: Literal["auto", "int8", "float32"] = "auto"
    """Of a local model. `auto` is half on a GPU and int8 on a CPU, but float32 for a small model without VNNI."""
    threads: int | None = Field(None, ge=1)
    """CPU threads of each copy of a local model. By default the copies on one machine share its cores."""
    batch_tokens: int | None = Field(None, ge=1)
    """Source pieces in one batch of a local model. The default suits the device."""
