"""Run builds in tests, and read what they wrote."""

import json
import subprocess
import sys
from pathlib import Path

import polars as pl

from pipelines.core.driver import Driver
from pipelines.job import Job
from pipelines.plan import plan
from schemas.options import load_settings
from schemas.settings import Settings

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples" / "lectures"
COMMAND = [sys.executable, "-m", "pipelines.edu_corpus"]


class Built:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.manifest = json.loads((self.folder / "manifest.json").read_bytes())

    def kept(self, corpus):
        """The rows as dicts, each with its split, in the order of the input."""
        rows = [
            {**row, "split": path.name.split("-")[0]}
            for path in sorted((self.folder / corpus).glob("*.parquet"))
            for row in pl.read_parquet(path, glob=False).to_dicts()
        ]
        return sorted(rows, key=lambda row: (row["document"], row["position"]))

    def rejected(self, corpus):
        files = sorted((self.folder / "rejected").glob("*.parquet"))
        return [row for path in files for row in pl.read_parquet(path, glob=False).filter(corpus=corpus).to_dicts()]


def run_build(*arguments, **options):
    """The real command, on Beam. It costs some seconds of start-up."""
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, cwd=ROOT, **options)


class Reversing(Driver):
    """Engines promise no order, so this one reverses it."""

    def run_tasks(self, step, run, tasks):
        return super().run_tasks(step, run, [task._replace(joined=task.joined[::-1]) for task in tasks[::-1]])


def run_plan(job, steps=None, inputs=None):
    """The same plan in this process, for tests of corpus logic. Returns the records of every collection."""
    return Reversing().run_plan(plan(job) if steps is None else steps, job.inputs if inputs is None else inputs)


def make_job(source, output, *assignments, languages="en,hi", formats="parquet", **options):
    sources = source if isinstance(source, list) else [source]
    given = {"input": list(map(str, sources)), "output": str(output), "languages": languages, "formats": formats}
    options = {name: str(value) if isinstance(value, Path) else value for name, value in options.items()}
    return Job.from_settings(load_settings(Settings, None, assignments, given | options))


def build(source, output, *assignments, **options):
    """Build in this process. `assignments` are those of --set, and `options` are top-level settings."""
    run_plan(make_job(source, output, *assignments, **options))
    return Built(output)


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder
