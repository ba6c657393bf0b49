"""Every fenced block of the docs is run or loaded, unless it is listed here as a picture."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from schemas.recipes import Recipe
from schemas.settings import Settings
from tests.fakes.buckets import BUCKET
from tests.test_docs import PAGES
from transforms.filters.choose import choose_filters
from transforms.text.terms import read_glossary

# The stand-in models are made once.
pytestmark = pytest.mark.xdist_group("docs")

PROGRAMS = Path(__file__).with_name("programs.sh")
# How the blocks start that show a layout.
PICTURES = ("DIR/", "STORE/", "crawl ->")
# What a reader fills in or leaves out.
FILLED_IN = {
    r"\[(--[^]]*)\]": r"\1",
    r"train \.\.\.": "train --data lectures --pair hi-bn --output shared",
    r"://my-bucket": f"://{BUCKET}",
    r"127\.0\.0\.1:8000": "127.0.0.1:$PORT",
    # A server's reply.
    r"(?m)^\{.*": "",
}
# Airflow's own settings are loaded in tests/dags.
TOML_MODELS = {"training.md": Recipe, "airflow.md": None}


def blocks(page, kind):
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [
        text
        for label, text in found
        if kind == (label if label in ("python", "toml", "csv") else "commands") and not text.startswith(PICTURES)
    ]


def pages_with(*kinds):
    chosen = [page for page in PAGES if any(blocks(page, kind) for kind in kinds)]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: f"{page.parent.name}/{page.name}")


def run(*command, folder):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def run_commands(commands, folder):
    for pattern, filling in FILLED_IN.items():
        commands = re.sub(pattern, filling, commands)
    return run("bash", "-c", f"{PROGRAMS.read_text()}set -v\n{commands}", folder=folder)


@pages_with("commands", "python")
def test_the_commands_run_in_order_and_then_the_python(page, user_folder, dataset, environment):
    if page.name == "training.md":
        (user_folder / "lectures").symlink_to(dataset)
    done = run_commands("".join(blocks(page, "commands")), user_folder)
    assert done.returncode == 0, done.stderr
    done = run(sys.executable, "-c", "".join(blocks(page, "python")), folder=user_folder)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "mistake",
    [
        "ls",
        "edu-corpus explain --nonesuch",
        "pip install '.[crawl,nonesuch]'",
        "docker build --build-arg NONESUCH=1 .",
        "python -m benchmarks.translation lines.en --nonesuch",
    ],
)
def test_an_unknown_program_or_a_wrong_command_fails(mistake, environment, tmp_path):
    done = run_commands(f"{mistake}\necho reached", tmp_path)
    assert done.returncode and not done.stdout


def test_the_fence_ends_a_process_that_would_look_up_another_host(environment, tmp_path):
    # Only the event is raised: nothing is looked up.
    done = run(sys.executable, "-c", "import sys; sys.audit('socket.getaddrinfo', 'host.invalid')", folder=tmp_path)
    assert (done.returncode, done.stderr) == (1, "a test may not reach host.invalid\n")


@pages_with("toml")
def test_the_settings_load(page):
    for values in map(tomllib.loads, blocks(page, "toml")):
        if model := TOML_MODELS.get(page.name, Settings):
            settings = model.model_validate(values)
            assert settings.model_fields_set == values.keys()
            if model is Settings:
                choose_filters(tables=settings.model_extra)


@pages_with("csv")
def test_the_glossaries_load(page, tmp_path):
    for text in blocks(page, "csv"):
        (tmp_path / "terms.csv").write_text(text)
        assert len(read_glossary(str(tmp_path / "terms.csv")).entries) == text.count("\n") - 1
