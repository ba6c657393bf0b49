"""Which settings would change a row's fate, with the values that made the dataset."""

import json
from typing import Any

from schemas.manifest import Manifest
from schemas.reasons import Reason

# For reasons that no filter's threshold governs.
_SETTINGS = {"term": ("translate.glossary",), "round-trip": ("translate.round_trip",)}
# A better translation would bring none of these back.
BEYOND_REPAIR = ("other-lecture", "reviewer", "excluded", "duplicate", "leak")


def reasons_of(manifest: Manifest) -> dict[str, Reason]:
    if manifest.reasons:
        return manifest.reasons
    # The first release listed none. The filters take a moment to load.
    from transforms.filters.choose import reasons

    return reasons()


def remedies(reason: str, manifest: Manifest) -> list[str]:
    """Such as `ratio.max (now 2.2)` and `--skip ratio`. A reason from a later release has none."""
    if not (known := reasons_of(manifest).get(reason)):
        return []
    found = [f"{name} (now {_value(manifest, name)})" for name in known.settings or _SETTINGS.get(reason, ())]
    if known.skippable:
        found.append(f"--skip {reason}")
    if reason == "reviewer":
        found.append("withdraw the decision in edu-corpus review, or leave out --edits")
    if reason not in BEYOND_REPAIR and len(manifest.languages) > 1:
        found.append("edu-corpus review DIR --queue rejected")
    return found


def _value(manifest: Manifest, name: str) -> str:
    value: Any = manifest.settings
    for key in name.split("."):
        value = (value or {}).get(key)
    if name == "adequacy.threshold" and value is None:
        return "set from the data"
    return "unset" if value is None or value == [] else json.dumps(value, ensure_ascii=False)
