"""The paper's comparison of recipes at a size that a CPU can train, from raw files to the table.

    python -m benchmarks.comparison --general BITEXT --lectures FOLDER --output DIR

FOLDER holds a folder of English, Hindi and Bengali subtitles for each lecture. A tenth of the lectures are marked
`original`, to stand in for a clean corpus, and the rest `machine`. The same command resumes.
"""

import argparse
import json
from pathlib import Path

from pipelines.cli import main as edu_corpus
from schemas.manifest import MANIFEST

# Of every thirty lectures in order of name, which ones have which role.
CYCLE = 30
ROLES = {"test": (7, 22), "dev": (13,), "clean": (0, 10, 20)}
RECIPES = (
    "ft-both", "one-script", "in-domain", "ft-clean", "ft-both-mixed", "ft-multilingual", "source-token-mixing",
    "target-token-mixing",
)  # fmt: skip


def build(output: Path, *arguments: str) -> None:
    if not (output / MANIFEST).exists():
        edu_corpus(["build", "--output", str(output), "--formats", "arrow", *arguments])


def lecture_options(folder: Path) -> list[str]:
    lectures = sorted(path for path in folder.iterdir() if any(path.glob("*.hi.*")) and any(path.glob("*.bn.*")))
    chosen = {
        role: [str(path) for index, path in enumerate(lectures) if index % CYCLE in places]
        for role, places in ROLES.items()
    }
    machine = [path for path in map(str, lectures) if not any(path in paths for paths in chosen.values())]
    tables = [f'{{input = {json.dumps(path)}, origin = {{hi = "machine", bn = "machine"}}}}' for path in machine]
    sources = f"sources=[{', '.join(tables)}]"
    return ["--input", *chosen["clean"], "--dev", *chosen["dev"], "--test", *chosen["test"], "--set", sources]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--general", required=True, metavar="BITEXT")
    parser.add_argument("--lectures", required=True, type=Path, metavar="FOLDER")
    parser.add_argument("--output", required=True, type=Path, metavar="DIR")
    parser.add_argument("--steps", type=int, default=1500, help="of a parent, and of a child")
    options = parser.parse_args()
    general, lectures = options.output / "general", options.output / "lectures"
    build(general, "--input", options.general, "--languages", "hi,bn")
    build(lectures, *lecture_options(options.lectures))
    edu_corpus(
        [
            "train", f"--data={lectures}", f"--general={general}", "--pair=hi-bn", f"--recipe={','.join(RECIPES)}",
            "--size=tiny", f"--set=max_steps={options.steps}", "--set=threads=1", f"--output={options.output}/models",
        ]
    )  # fmt: skip


if __name__ == "__main__":
    main()
