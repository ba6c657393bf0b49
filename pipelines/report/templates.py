"""The template engine. It escapes every value and masks its e-mail addresses, so no template can forget either."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from pipelines.report.masking import mask
from pipelines.web.places import clock, link
from schemas.languages import get_language

FOLDER = Path(__file__).parent
# A list in the page stops here. The manifest has the rest.
LINES_SHOWN = 100


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(FOLDER),
        autoescape=True,
        finalize=_masked,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {"n": "{:,}".format, "g": "{:.3g}".format, "share": _share, "clock": clock, "link": _link}
    environment.globals |= {"get_language": get_language, "SHOWN": LINES_SHOWN}
    return environment.get_template(template).render(values)


def _masked(value: object) -> object:
    # Markup is a macro's output, whose values have been through here.
    return mask(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _link(row: Mapping[str, Any]) -> str | None:
    address = link(row)
    return address if address and mask(address) == address else None


def _share(part: float, whole: float) -> str:
    """Rounding never shows some as none, nor most as all."""
    if not whole:
        return "–"
    text = f"{part / whole:.1%}"
    return "<0.1%" if text == "0.0%" and part else ">99.9%" if text == "100.0%" and part < whole else text
