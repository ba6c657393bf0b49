"""The docs stay true: their commands run, their links lead somewhere, and the settings page is current.

`python -m tests.test_docs` rewrites the settings page.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic_core import to_jsonable_python

from schemas.options import load_settings, setting_fields
from schemas.settings import Settings
from tests.building import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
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
    for key, field in setting_fields(Settings).items():
        default = to_jsonable_python(field.get_default(call_default_factory=True))
        shown = "" if default in (None, [], {}) else f"`{json.dumps(default)}`"
        meaning = " ".join(field.description.split())
        sections.setdefault(key.rpartition(".")[0], []).append(f"| `{key}` | {shown} | {meaning} |\n")
    tables = (
        f"\n## {f'`[{name}]`' if name else 'General'}\n\n| Key | Default | Meaning |\n|---|---|---|\n{''.join(rows)}"
        for name, rows in sections.items()
    )
    return SETTINGS_INTRO + "".join(tables)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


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


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_shell_examples_run(page, tmp_path):
    """A block marked `sh` needs only the examples. Those that need a service or the user's data are marked `text`."""
    assert not re.search(
        r"://|nptel\.ac|youtube\.com|edumt\.toml|pip install|--check|google:", "".join(blocks(page, "sh"))
    )
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command in (
        ["bash", "-eo", "pipefail", "-c", "".join(blocks(page, "sh"))],
        [sys.executable, "-c", "".join(blocks(page, "python"))],
    ):
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL
        )
        assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("name", ["dataset.md", "sources.md"])
def test_settings_examples_load(name, tmp_path):
    for block in blocks(ROOT / "docs" / name, "toml"):
        (tmp_path / "example.toml").write_text(block)
        assert load_settings(Settings, str(tmp_path / "example.toml"), []).sources


if __name__ == "__main__":
    (ROOT / "docs/settings.md").write_text(settings_page())
