"""`edu-corpus crawl`: fetch lectures into a plain folder that `build` reads."""

import argparse
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from schemas.errors import UserError
from schemas.lecture import Provenance
from schemas.options import load_settings
from schemas.settings import Settings

if TYPE_CHECKING:
    from transforms.crawl.folder import CourseReport

# The rest is in each course's index.
CAUSES_SHOWN = 5


def main(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="edu-corpus crawl",
        description="Fetch lectures into a folder that build reads. A second crawl fetches only what is missing.",
    )
    parser.add_argument(
        "--input",
        nargs="+",
        action="extend",
        metavar="SOURCE",
        help="a YouTube video, playlist or channel, an NPTEL or OCW course, or OCW's course download",
    )
    parser.add_argument("--output", metavar="DIR", help="a local, gs:// or s3:// folder")
    parser.add_argument("--languages", metavar="en,hi,bn", help="the languages to fetch")
    parser.add_argument("--limit", metavar="N", help="try only the first N lectures")
    parser.add_argument("--check", action="store_true", help="try each service, and stop")
    parser.add_argument(
        "--partial", action="store_true", help="succeed if the folder has any lecture, even when a service blocks us"
    )
    parser.add_argument("--config", metavar="FILE", help="settings, as build takes them")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="such as crawl.proxy=URL")
    options = parser.parse_args(argv)
    given = {"input": options.input, "languages": options.languages, "limit": options.limit}
    settings = load_settings(Settings, options.config, options.set, given)
    if options.check:
        _check(settings)
    elif options.output:
        _summarise(_crawl(settings, options.output), options.output, options.partial)
    else:
        # The settings' `output` is the dataset's folder, which is no place for lectures.
        parser.error("--output is required")


def _check(settings: Settings) -> None:
    from transforms.crawl.check import check_services

    failed = []
    for service, fault in check_services(settings.crawl):
        print(f"{service}: {fault or 'works'}", flush=True)
        if fault:
            failed.append(service)
    if failed:
        raise UserError(f"cannot use {', '.join(failed)}")


def _crawl(settings: Settings, folder: str) -> dict[str, "CourseReport"]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TaskID

    from pipelines.job import Job
    from transforms.crawl.addresses import needs_crawl
    from transforms.crawl.bundle import is_bundle
    from transforms.crawl.run import crawl

    sources: dict[str, Provenance] = {}
    job = Job.from_settings(settings.model_copy(update={"output": folder}))
    # A dev or test set in the settings must not land among the lectures to train on.
    for source in (listed.source for listed in job.inputs if listed.role == "corpus"):
        if needs_crawl(source.input) or is_bundle(source.input):
            sources.setdefault(source.input, source)
        else:
            print(f"{source.input}: skipped, as it is neither a web address nor an OCW download", file=sys.stderr)
    if not sources:
        raise UserError("nothing to crawl: give a course's address with --input, or as `sources` in --config")

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:
        tasks: dict[str, TaskID] = {}

        def progress(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage, total=total)
            bars.update(tasks[stage], completed=done)

        return crawl(sources, job.output, settings.crawl, settings.languages, settings.limit, progress)


def _summarise(reports: Mapping[str, "CourseReport"], folder: str, partial: bool) -> None:
    from transforms.crawl.index import INDEX

    for input, report in reports.items():
        statuses = Counter(lecture.status for lecture in report.lectures.values())
        counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
        print(f"{input}: {counts or 'not listed'}")
        if report.problem:
            print(f"  {report.problem.cause}")
        names: dict[str, list[str]] = {}
        for name, lecture in report.lectures.items():
            if lecture.cause:
                names.setdefault(lecture.cause, []).append(name)
        for cause, (first, *others) in sorted(names.items(), key=lambda item: -len(item[1]))[:CAUSES_SHOWN]:
            print(f"  {first}{f' and {len(others)} more' if others else ''}: {cause}")
        if len(names) > CAUSES_SHOWN:
            print(f"  The other causes are in {folder.rstrip('/')}/{report.name}/{INDEX}")
    has_files = any(report.has_files for report in reports.values())
    if unfinished := [input for input, report in reports.items() if report.unfinished]:
        message = f"could not finish {', '.join(unfinished)}. The same command fetches only what is missing"
        if not (partial and has_files):
            raise UserError(message)
        print(f"edu-corpus crawl: {message}", file=sys.stderr)
    if not has_files:
        raise UserError("no lecture was fetched")
