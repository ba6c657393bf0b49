"""`edu-corpus build`."""

import argparse
import time

from schemas.errors import UserError
from schemas.options import load_settings
from schemas.settings import Settings
from transforms.imports import never_collected


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="edu-corpus build",
        description="Turn lectures and bitexts into clean, sharded parallel corpora.",
        epilog="--engine spark --master URL [--conf KEY=VALUE] runs on Spark. The default engine is Beam, which "
        "takes --runner, --direct_num_workers and every other Beam option.",
        allow_abbrev=False,
    )

    def sources(name: str, help: str) -> None:
        parser.add_argument(name, nargs="+", action="extend", metavar="SOURCE", help=help)

    sources("--input", "files, folders, globs, gs:// or s3:// paths; YouTube, NPTEL or OCW addresses")
    parser.add_argument("--output", metavar="DIR", help="a local, gs:// or s3:// folder")
    parser.add_argument("--languages", metavar="en,hi,bn", help="the first is the language that lectures are given in")
    parser.add_argument("--pairs", metavar="'en-*,ta-te'", help="the corpora to make; * is every other language")
    sources("--exclude", "test sets that must not leak into any split")
    sources("--dev", "your own dev set, used whole")
    sources("--test", "your own test set, used whole")
    parser.add_argument(
        "--remember", nargs="+", action="extend", metavar="DIR", help="earlier datasets whose splits must hold"
    )
    parser.add_argument(
        "--replace", action="store_true", default=None, help="publish even if part of the present dataset is lost"
    )
    sources("--like", "keep the training rows most like this text; --set select.rows=N says how many")
    parser.add_argument("--limit", metavar="N", help="read only the first N documents")
    parser.add_argument(
        "--estimate", action="store_true", default=None, help="print the size, time and price, and stop"
    )
    parser.add_argument(
        "--translator",
        metavar="SPEC",
        help="fill in missing languages: indictrans2, nllb, a model, google:PROJECT, chat:MODEL or FILE.py:CLASS",
    )
    parser.add_argument("--pivot", action="store_true", default=None, help="join bitexts on their first language")
    parser.add_argument("--edits", metavar="FILE", help="apply the edits that people made with `review`")
    parser.add_argument("--postedit", nargs="+", action="extend", metavar="MODEL", help="rewrite machine-made cells")
    parser.add_argument("--formats", metavar="arrow,tfrecord", help="beside Parquet; also text, tsv, jsonl, tmx, chat")
    parser.add_argument("--skip", metavar="NAME,...", help="filters to leave out, such as adequacy")
    parser.add_argument("--filter", action="append", metavar="FILE.py:CLASS", help="a filter of your own")
    parser.add_argument("--config", metavar="FILE", help="settings, as TOML")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting")
    return parser


def settings_from(arguments: argparse.Namespace) -> Settings:
    given = {name: value for name, value in vars(arguments).items() if name in Settings.model_fields}
    return load_settings(Settings, arguments.config, arguments.set, given)


def main(argv: list[str]) -> None:
    started = time.monotonic()
    arguments, engine_arguments = parser().parse_known_args(argv)
    settings = settings_from(arguments)

    from pipelines.engines.launch import launch, start_workers

    with start_workers(settings, engine_arguments) as pool:
        with never_collected():
            from pipelines.display import show_summary
            from pipelines.job import Job
            from schemas.edits import EDITS
            from transforms import storage
            from transforms.storage.dataset import read_manifest

        job = Job.from_settings(settings)
        results = launch(job, engine_arguments, pool)
    if results is None:
        return
    if settings.estimate:
        from pipelines.steps.estimate import Estimates

        print("\n".join(line for found in results if isinstance(found, Estimates) for line in found.lines))
    else:
        manifest = read_manifest(job.output)
        show_summary(manifest, str(settings.output), time.monotonic() - started)
        if not settings.edits and storage.exists(f"{job.output}/{EDITS}"):
            print(f"This folder has reviews that were not applied: pass --edits {settings.output}/{EDITS}")
        if why := manifest.why_empty():
            raise UserError(why)
