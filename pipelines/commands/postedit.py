"""Learn from people's corrections how to edit machine translations, or edit some with what was learnt."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from schemas.errors import UserError

if TYPE_CHECKING:
    import polars as pl

OBJECTIVES = ("gated", "ape", "denoising", "both", "chat")
FILES = ("source", "machine", "edited")
IDLE = "This model does not beat doing nothing on held-out rows, so it edits nothing."


def main(argv: Sequence[str]) -> None:
    options = _parser().parse_args(argv)
    (_train if options.action == "train" else _apply)(options)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="edu-corpus postedit", description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    add = actions.add_parser("train", help="learn a post-editor from line-aligned files, or from --edits").add_argument
    add("--source", metavar="FILE", help="the sentences that were translated")
    add("--machine", metavar="FILE", help="the machine's translations")
    add("--edited", metavar="FILE", help="the same as people left them; a denoiser needs only this")
    add("--edits", metavar="FILE", help="the edits of `edu-corpus review`, in place of the three files")
    add("--language", required=True, help="of the translations")
    add("--source-language", metavar="LANGUAGE", help="default: en, or that of --edits")
    add("--output", required=True, metavar="MODEL", help="a folder")
    add("--objective", choices=OBJECTIVES, help="learnt edits (gated, the default), or one of the paper's networks")
    add("--model", metavar="chat:MODEL", help="a chat model that proposes the edits; set translate.endpoint too")
    add("--config", metavar="FILE", help="settings as TOML")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting, such as train.size=tiny")
    add = actions.add_parser("apply", help="print each line of --machine, edited or as it was").add_argument
    add("--model", required=True, help="a folder made by `postedit train`")
    add("--source", metavar="FILE", help="needed unless the model was trained without one")
    add("--machine", required=True, metavar="FILE")
    add("--config", metavar="FILE", help="settings as TOML, of which `translate` and `cache` apply")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting, such as translate.endpoint=URL")
    return parser


def _train(options: argparse.Namespace) -> None:
    from schemas.languages import required_language
    from schemas.options import load_settings
    from schemas.postedit import PosteditSettings
    from training.postedit.editor import train_editor

    given = {"objective": options.objective or (options.model and "chat"), "model": options.model}
    settings = load_settings(PosteditSettings, options.config, options.set, given)
    language = required_language(options.language)
    source_language = required_language(options.source_language) if options.source_language else None
    if "://" in options.output:
        raise UserError("--output must be a local folder; copy the model when it is finished")
    needed = ("edited",) if settings.objective == "denoising" else FILES
    texts, source_language = _training_texts(options, needed, language, source_language)
    record = train_editor(texts, language, source_language, settings, Path(options.output))
    print(f"Learnt from {record.rows:,} of {len(texts):,} rows.")
    print(IDLE if record.idle else record.held_out.describe())
    print(f"Wrote {options.output}")


def _training_texts(
    options: argparse.Namespace, needed: Sequence[str], language: str, source_language: str | None
) -> "tuple[pl.DataFrame, str]":
    import polars as pl

    from transforms.postedit.triples import aligned_lines, reviewed_triples

    paths = _paths(options)
    if options.edits and paths:
        raise UserError(f"give --edits or --{next(iter(paths))}, not both")
    if options.edits:
        return reviewed_triples(options.edits, language, source_language)
    if missing := [f"--{name}" for name in needed if name not in paths]:
        raise UserError(f"give {' and '.join(missing)}, or --edits")
    empty = pl.DataFrame(schema=dict.fromkeys(paths, pl.String))
    return pl.concat([empty, *aligned_lines(paths)]), source_language or "en"


def _apply(options: argparse.Namespace) -> None:
    from schemas.languages import use_languages
    from schemas.options import load_settings
    from schemas.settings import Settings
    from transforms.postedit.editor import Editor
    from transforms.postedit.triples import aligned_lines
    from transforms.translate.price import approve
    from transforms.translate.sentences import Workload

    settings = load_settings(Settings, options.config, options.set)
    use_languages(settings.language_files)
    editor = Editor(options.model, settings.translate, settings.cache)
    if editor.record.source_language and not options.source:
        raise UserError(f"{options.model} reads the source sentence: give --source")
    if editor.record.idle:
        print(IDLE, file=sys.stderr)
    allowance = None
    if editor.chat and editor.budget is not None:
        costs = (editor.cost(rows["source"], rows["machine"]) for rows in aligned_lines(_paths(options)))
        allowance = approve(editor.chat, Workload.total(costs), settings.translate.budget)
    for rows in aligned_lines(_paths(options)):
        lines = editor.edit(rows["source" if options.source else "machine"], rows["machine"], allowance)
        sys.stdout.buffer.write((lines + "\n").str.join("").item().encode())
    sys.stdout.buffer.flush()


def _paths(options: argparse.Namespace) -> dict[str, str]:
    return {name: path for name in FILES if (path := getattr(options, name, None))}
