"""The docs stay true: their links lead somewhere, and the settings page is current.

`python -m tests.test_docs` rewrites the settings page.
"""

import json
import re

import pytest
from pydantic_core import to_jsonable_python

from schemas.options import setting_fields
from schemas.settings import Settings
from tests.building import ROOT
from transforms.filters.choose import BUILT_IN

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").glob("*.md"))]
SETTINGS_INTRO = """# Settings of `build`

Give settings as TOML with `--config FILE`, or one at a time with `--set KEY=VALUE`. `--set` wins over an option, and
an option over the file. A misspelt key or option is an error. The manifest records them all.

```sh
edu-corpus build --input examples/lectures --output out --set length.max_words=80 --set source.domain=science
```

The settings of `train`, `postedit` and `review` are on their own pages.
"""


def settings_page():
    sections = {}
    fields = setting_fields(Settings)
    for kind in BUILT_IN:
        fields |= setting_fields(kind, f"{kind.reason}.")
    for key, field in fields.items():
        default = to_jsonable_python(field.get_default(call_default_factory=True))
        shown = "" if default in (None, [], {}) else f"`{json.dumps(default)}`"
        meaning = " ".join(field.description.split())
        sections.setdefault(key.rpartition(".")[0], []).append(f"| `{key}` | {shown} | {meaning} |\n")
    tables = (
        f"\n## {f'`[{name}]`' if name else 'General'}\n\n| Key | Default | Meaning |\n|---|---|---|\n{''.join(rows)}"
        for name, rows in sections.items()
    )
    return SETTINGS_INTRO + "".join(tables)


def test_the_settings_page_is_current():
    assert (ROOT / "docs/settings.md").read_text() == settings_page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


if __name__ == "__main__":
    (ROOT / "docs/settings.md").write_text(settings_page())
