"""The paper's comparison of recipes, from raw files to the table. The default size is one that a CPU can train.

    python -m benchmarks.comparison --general BITEXT --lectures FOLDER --bengali-edits TSV --hindi-edits STEM \\
        --output DIR

FOLDER holds a folder of English, Hindi and Bengali subtitles for each lecture. A tenth of the lectures are marked
`original`, to stand in for a clean corpus, and the rest `machine`. TSV has the columns `src`, `mt` and `pe`, and STEM
has files with those suffixes. The same command resumes.
"""

import argparse
import json
from pathlib import Path

import polars as pl

from pipelines.cli import main as edu_corpus
from schemas.manifest import MANIFEST
from schemas.postedit import EDITOR_FILE
from schemas.training import SIZES

# Of every thirty lectures in order of name, which ones have which role.
CYCLE = 30
ROLES = {"test": (7, 22), "dev": (13,), "clean": (0, 10, 20)}
# The first is the baseline of the significance test.
RECIPES = "ft-both,paper,ft-both-gated,one-script"
OBJECTIVES = {"ft-both-denoising": "denoising", "ft-both-ape": "ape", "ft-both-denoising-ape": "both"}
# Ungated, as in the paper.
NETWORK_SETTINGS = (
    "gate=false", "train.size=tiny", "train.steps=800", "train.vocabulary=1000", "train.optimiser=muon",
    "train.warmup_steps=100", "train.cooldown=0.5", "train.threads=1",
)  # fmt: skip
SUFFIXES = {"source": "src", "machine": "mt", "edited": "pe"}


def build(output: Path, *arguments: str) -> Path:
    if not (output / MANIFEST).exists():
        edu_corpus(["build", "--output", str(output), "--formats", "arrow", *arguments])
    return output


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


def write_triples(edits: Path, lectures: Path, stem: Path) -> Path:
    """People's edits, and the clean rows as translations that needed none."""
    rows = pl.read_parquet(lectures / "en-bn" / "train-*.parquet").filter(bn_origin="original")
    edited = pl.read_csv(edits, separator="\t", quote_char=None).select(*SUFFIXES.values())
    for column in pl.concat([edited, rows.select(src="en", mt="bn", pe="bn")]):
        Path(f"{stem}.{column.name}").write_text("".join(f"{line}\n" for line in column), encoding="utf-8")
    return stem


def editor(output: Path, triples: Path, language: str, objective: str) -> str:
    roles = [role for role in SUFFIXES if (objective, role) != ("denoising", "machine")]
    options = [f"--{role}={triples}.{SUFFIXES[role]}" for role in roles]
    options += [f"--set={setting}" for setting in NETWORK_SETTINGS if objective != "gated"]
    if not (output / EDITOR_FILE).exists():
        edu_corpus(
            ["postedit", "train", *options, f"--language={language}", f"--objective={objective}", f"--output={output}"]
        )
    return str(output)


def rewritten_datasets(options: argparse.Namespace, lectures: Path) -> dict[str, Path]:
    folder = options.output / "editors"
    triples = write_triples(options.bengali_edits, lectures, options.output / "triples")
    editors = {name: [editor(folder / objective, triples, "bn", objective)] for name, objective in OBJECTIVES.items()}
    editors["ft-both-gated"] = [
        editor(folder / "gated-bn", triples, "bn", "gated"),
        editor(folder / "gated-hi", options.hindi_edits, "hi", "gated"),
    ]
    common = [*lecture_options(options.lectures), "--set=translate.beam=1"]
    return {
        name: build(options.output / "rewritten" / name, *common, "--postedit", *models)
        for name, models in editors.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--general", required=True, metavar="BITEXT")
    parser.add_argument("--lectures", required=True, type=Path, metavar="FOLDER")
    parser.add_argument("--bengali-edits", required=True, type=Path, metavar="TSV")
    parser.add_argument("--hindi-edits", required=True, type=Path, metavar="STEM")
    parser.add_argument("--output", required=True, type=Path, metavar="DIR")
    parser.add_argument("--size", choices=list(SIZES), default="tiny")
    parser.add_argument("--steps", type=int, default=1500, help="the most of a parent, and of a child")
    options = parser.parse_args()
    general = build(options.output / "general", "--input", options.general, "--languages", "hi,bn")
    lectures = build(options.output / "lectures", *lecture_options(options.lectures))
    rewritten = [f"--rewritten={name}={folder}" for name, folder in rewritten_datasets(options, lectures).items()]
    edu_corpus(
        [
            "train", f"--data={lectures}", f"--general={general}", *rewritten, "--pair=hi-bn", f"--recipe={RECIPES}",
            f"--size={options.size}", f"--set=max_steps={options.steps}", "--set=threads=1",
            f"--output={options.output}/models",
        ]
    )  # fmt: skip


if __name__ == "__main__":
    main()
