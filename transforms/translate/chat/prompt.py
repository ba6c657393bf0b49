"""A prompt's template: a TOML file whose `request` table is the body to send, with Jinja in any of its texts."""

import json
import re
import tomllib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from schemas.errors import UserError
from schemas.languages import get_language
from schemas.options import Section
from transforms import storage
from transforms.translate.interface import LanguagePair

if TYPE_CHECKING:
    from jinja2 import Template

PRESETS = Path(__file__).with_name("prompts")
# The preset for a model whose name matches. Ollama's names have no size, or a colon before it.
PRESET_BY_NAME = {
    r"sarvam[-_]?translate": "sarvam-translate",
    r"^translategemma(:|$)": "translategemma-text",
    r"translate-?gemma": "translategemma",
    "": "default",
}
# Models know these languages in more than one script.
_SCRIPT_NAMES = {
    "Arab": "Perso-Arabic", "Beng": "Bengali", "Deva": "Devanagari", "Mtei": "Meetei Mayek", "Olck": "Ol Chiki",
    "Guru": "Gurmukhi",
}  # fmt: skip
_IN_SEVERAL_SCRIPTS = ("kok", "ks", "mni", "pa", "sat", "sd")


class PromptTemplate(Section):
    request: dict[str, Any]
    # The codes of the languages that the model knows, without their scripts. Empty means any.
    languages: str = ""
    needs_english: bool = False

    def serves(self, source: str, target: str) -> bool:
        known = not self.languages or {_bare(source), _bare(target)} <= set(self.languages.split())
        return known and (not self.needs_english or "en" in (source, target))

    def mentions(self, *variables: str) -> bool:
        return bool(re.search(rf"\{{[{{%][^}}]*\b(?:{'|'.join(variables)})\b", json.dumps(self.request)))

    def render(self, pair: LanguagePair, **values: Any) -> dict[str, Any]:
        """A value is never read as a template, whatever it holds."""
        source, target = map(get_language, pair)
        script = _SCRIPT_NAMES.get(target.script.code) if _bare(target.code) in _IN_SEVERAL_SCRIPTS else None
        note = f", in the {script} script" if script and "(" not in target.name else ""
        return dict(_rendered(self.request, {"source": source, "target": target, "script_note": note, **values}))


def preset_for(model: str) -> str:
    return next(preset for pattern, preset in PRESET_BY_NAME.items() if re.search(pattern, model, re.IGNORECASE))


def is_preset(name: str) -> bool:
    return name in {path.stem for path in PRESETS.glob("*.toml")}


def read_template(name: str) -> PromptTemplate:
    """`name` is a preset's, or a file's path or URL."""
    try:
        data = (PRESETS / f"{name}.toml").read_bytes() if is_preset(name) else storage.read_bytes(name)
        template = PromptTemplate.model_validate(tomllib.loads(data.decode("utf-8-sig")))
    except FileNotFoundError:
        presets = ", ".join(sorted(PRESET_BY_NAME.values()))
        raise UserError(f"the prompt {name} is neither a file nor one of {presets}") from None
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"the prompt {name}: {fault['loc'][0]}: {fault['msg']}") from None
    except (OSError, ValueError) as error:
        raise UserError(f"cannot read the prompt {name}: {error}") from None
    if "messages" not in template.request or not template.mentions("text"):
        raise UserError(f"the prompt {name} needs request.messages, with {{{{ text }}}} in one of them")
    return template


def _bare(code: str) -> str:
    return code.partition("_")[0]


def _rendered(value: Any, values: Mapping[str, Any]) -> Any:
    from jinja2 import TemplateError

    if isinstance(value, dict):
        return {key: _rendered(inner, values) for key, inner in value.items()}
    if isinstance(value, list):
        return [_rendered(inner, values) for inner in value]
    if not isinstance(value, str) or "{" not in value:
        return value
    try:
        return _compiled(value).render(values).strip()
    except TemplateError as error:
        raise UserError(f"the prompt's template is wrong: {error}") from None


@lru_cache(maxsize=64)
def _compiled(text: str) -> "Template":
    from jinja2 import StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    environment = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["quoted"] = _quoted
    return environment.from_string(text)


def _quoted(value: Any) -> str:
    """JSON on one line. A server would take `<|im_end|>` or `<end_of_turn>` for the end of the message."""
    return re.sub(r"<(?=[|/\w][^<>\s]*>)", r"\\u003c", json.dumps(value, ensure_ascii=False))
