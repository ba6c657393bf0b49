"""The settings of machine translation."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from schemas.options import Section

Method = Literal["beam", "sampling", "noise"]


def _holds_no_secret(url: str) -> str:
    """Settings are written to the manifest and sent to workers."""
    if "@" in url or "?" in url:
        raise ValueError("give the address without a password or a query; a key is read from OPENAI_API_KEY")
    return url


Endpoint = Annotated[str, AfterValidator(_holds_no_secret)]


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
    budget: int | None = Field(None, ge=0)
    """The most that a run may send. By default, 500,000 characters to Google or 2 million tokens to a remote model."""
    endpoint: Endpoint | None = None
    """The server of a chat model, ending in `/v1`; or another server for Google's REST protocol."""
    postedit_endpoint: Endpoint | None = None
    """The server of a post-editor's chat model, if that is not `endpoint`."""
    retries: int = Field(6, ge=0)
    """How often a request is repeated, after waits that double."""
    prompt: str | None = None
    """A chat model's prompt: a preset, or a template's file. By default the model's name chooses a preset."""
    context: int = Field(2, ge=0, le=20)
    """How many of the sentences before a chat model is shown."""
    concurrency: int = Field(16, ge=1, le=1024)
    """How many requests a chat model's server is sent at once."""
    answer_tokens: int | None = Field(None, ge=1)
    """The longest answer of a chat model. By default it follows the sentence's length; a reasoning model needs more."""
    timeout: float = Field(300, gt=0)
    """Seconds to wait for one answer of a chat model."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where a local model runs. `auto` takes a GPU when there is one."""
    precision: Literal["auto", "int8", "float32"] = "auto"
    """Of a local model. `auto` is half on a GPU and int8 on a CPU, but float32 for a small model without VNNI."""
    threads: int | None = Field(None, ge=1)
    """CPU threads of each copy of a local model. By default the copies on one machine share its cores."""
    batch_tokens: int | None = Field(None, ge=1)
    """Source pieces in one batch of a local model. The default suits the device."""
