"""The options that choose and steer an engine. One that nothing knows is an error."""

import argparse
import os
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Literal, NoReturn

from schemas.errors import UserError
from schemas.settings import Settings
from transforms.arrays.cores import available_cores

if TYPE_CHECKING:
    from apache_beam.options.pipeline_options import PipelineOptions

_LOCAL_RUNNERS = ("direct", "fnapi", "bundlebaseddirect", "switchingdirect")


@dataclass(frozen=True)
class Engine:
    """What can be known of the options without importing Beam."""

    name: Literal["local", "dataflow", "other runner", "spark"]
    workers: int
    dry_run: bool
    master: str | None
    conf: dict[str, str]
    beam_arguments: list[str]
    # Each is `VARIABLE=projects/PROJECT/secrets/NAME`.
    secrets: tuple[str, ...] = ()


def choose_engine(arguments: list[str]) -> Engine:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.error = _refuse  # type: ignore[method-assign]
    parser.add_argument("--engine", choices=("beam", "spark"), type=str.lower)
    parser.add_argument("--master")
    parser.add_argument("--conf", action="append", default=[])
    parser.add_argument("--runner")
    parser.add_argument("--secret", action="append", default=[])
    parser.add_argument("--direct_num_workers", type=int, default=0)
    # Beam takes any value for true, "False" included.
    parser.add_argument("--dry_run", choices=("true", "false"), type=str.lower, nargs="?", const="true")
    given, rest = parser.parse_known_args(arguments)
    if given.direct_num_workers < 0:
        raise UserError("--direct_num_workers takes a number of processes, or 0 for one on each core")
    if malformed := [pair for pair in given.conf if "=" not in pair]:
        raise UserError(f"--conf takes KEY=VALUE, not {malformed[0]!r}")
    runner = (given.runner or "direct").rpartition(".")[2].lower().removesuffix("runner")
    if given.secret and runner in _LOCAL_RUNNERS:
        raise UserError("--secret is for Dataflow: elsewhere, set the variable in the workers' environment")
    workers, dry_run = given.direct_num_workers or available_cores(), given.dry_run == "true"

    # `spark-submit` starts this program with a gateway to its JVM.
    if given.engine == "spark" or (not given.engine and not given.runner and "PYSPARK_GATEWAY_PORT" in os.environ):
        if given.runner or given.direct_num_workers:
            raise UserError("--runner and --direct_num_workers are Beam's: Spark takes --master and --conf")
        _refuse_unknown(rest, ())
        return Engine("spark", workers, dry_run, given.master, dict(pair.split("=", 1) for pair in given.conf), [])
    if given.master or given.conf:
        raise UserError("--master and --conf need --engine spark")
    if runner in _LOCAL_RUNNERS:
        return Engine("local", workers, dry_run, None, {}, rest)
    if runner == "dask":
        raise UserError("DaskRunner gives wrong results for this plan: choose another --runner")
    rest += [f"--runner={given.runner}", *["--dry_run=True"] * dry_run]
    secrets = tuple(given.secret)
    return Engine("dataflow" if runner == "dataflow" else "other runner", workers, dry_run, None, {}, rest, secrets)


def beam_options(arguments: list[str]) -> "PipelineOptions":
    """Beam itself would drop a misspelt option with a warning."""
    from apache_beam.options.pipeline_options import PipelineOptions

    def check(parser: argparse.ArgumentParser) -> None:
        parser.error = _refuse  # type: ignore[method-assign]
        known, unknown = parser.parse_known_args(arguments)
        _refuse_unknown(unknown, vars(known))

    options = PipelineOptions(arguments)
    if arguments:
        options.get_all_options(add_extra_args_fn=check)
    return options


def _refuse_unknown(words: list[str], known: Iterable[str]) -> None:
    if not words:
        return
    if not words[0].startswith("-"):
        raise UserError(f"unexpected argument {words[0]!r}")
    option = words[0].partition("=")[0]
    ours = ("input", "output", "languages", "exclude", "limit", "estimate", "translator", "formats", "skip", "config")
    names = [*ours, "engine", "master", "conf", "secret", *known]
    hint = "".join(f" (did you mean --{name}?)" for name in get_close_matches(option.lstrip("-"), names, 1, 0.75))
    if not hint and option.lstrip("-") in Settings.model_fields:
        hint = f" (a setting is given as --set {option.lstrip('-')}=VALUE)"
    raise UserError(f"unknown option {option}{hint}")


def _refuse(message: str) -> NoReturn:
    raise UserError(message)
