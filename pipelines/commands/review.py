"""Post-edit and rate a dataset's rows in a browser, or exchange them with a vendor."""

import argparse
import getpass
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from pipelines.display import printable
from schemas.errors import UserError
from schemas.languages import required_language

if TYPE_CHECKING:
    from pipelines.review.cells import Cells
    from transforms.edits.store import EditStore


def main(argv: Sequence[str]) -> None:
    options = _parser().parse_args(argv)
    if options.rows < 1:
        raise UserError("--rows must be at least 1")
    from schemas.edits import EDITS
    from transforms import storage
    from transforms.edits.store import EditStore

    path = options.edits or f"{options.folder.rstrip('/')}/{EDITS}"
    if options.summary:
        return _summarise(path)
    if not storage.is_local(path):
        raise UserError("SQLite cannot write to a bucket: name a local file with --edits")
    if options.returned:
        return _import(EditStore(path), path, options)

    from pipelines.output.published import Published
    from pipelines.review.cells import Cells

    languages = tuple(map(required_language, options.languages.split(","))) if options.languages else ()
    cells = Cells(Published(options.folder), languages)
    return (_export if options.export else _serve)(cells, EditStore(path, create=True), path, options)


def _serve(cells: "Cells", store: "EditStore", path: str, options: argparse.Namespace) -> None:
    import webbrowser

    from pipelines.review.service import ReviewService

    reviewer = options.reviewer or ""
    with suppress(KeyError, OSError):
        reviewer = reviewer or getpass.getuser()
    with ReviewService(cells, store, reviewer, options.queue).server(options.port) as server:
        print(f"Review at {server.url} (Ctrl+C stops it). Every decision is saved at once to {path}", flush=True)
        if options.browser and sys.stdout.isatty():
            webbrowser.open(server.url)
        with suppress(KeyboardInterrupt):
            server.serve_forever()
    print(f"\nTo apply the edits, build again with --edits {path}")


def _export(cells: "Cells", store: "EditStore", path: str, options: argparse.Namespace) -> None:
    from pipelines.review.progress import Progress
    from pipelines.review.vendor import export_batch

    vendor = options.reviewer or "vendor"
    count = export_batch(
        cells, Progress(store), options.export, options.queue, options.rows, vendor, resend=options.resend
    )
    print(f"Wrote {count:,} cells to {options.export}. {path} has them as sent, so the next batch takes other rows.")


def _import(store: "EditStore", path: str, options: argparse.Namespace) -> None:
    from pipelines.review.progress import Progress
    from pipelines.review.vendor import import_batch
    from schemas.edits import DECISIONS

    result = import_batch(
        Progress(store), options.returned, options.reviewer, accept_unchanged=options.accept_unchanged
    )
    counts: Counter[str] = Counter(review.decision for review in result.reviews)
    decided = ", ".join(f"{counts[decision]:,} {decision}" for decision in DECISIONS)
    print(f"Saved to {path}: {decided}." + (f" {result.known:,} were imported before." if result.known else ""))
    if counts["undecided"]:
        print(f"{counts['undecided']:,} came back with no change and no decision; --accept-unchanged accepts them.")
    for name, problem in result.problems:
        print(printable(f"  {name}: {problem}"), file=sys.stderr)
    if result.problems:
        raise UserError(f"lines left out: {len(result.problems):,}. Mend them, and import the file again")


def _summarise(path: str) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from pipelines.review.effort import summary
    from transforms.edits.store import read_history

    console = Console(markup=False, highlight=False, emoji=False)
    for found in (tables := summary(read_history(path))):
        columns = (Column(name, justify="left" if place < 2 else "right") for place, name in enumerate(found.header))
        table = Table(*columns, box=None, pad_edge=False)
        for row in found.rows:
            table.add_row(*map(printable, row))
        console.print(found.title, table, "")
    if not tables:
        console.print("Nothing has been reviewed yet.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="edu-corpus review", description=__doc__)
    add = parser.add_argument
    add("folder", metavar="DIR", help="the output of a build")
    add("--edits", metavar="FILE", help="where decisions are kept (default: DIR/edits.sqlite)")
    add("--languages", metavar="hi,bn", help="review only these")
    add("--queue", choices=("need", "sample", "rejected"), default="need", help="which rows (default: %(default)s)")
    add("--reviewer", metavar="NAME", help="recorded with each decision (default: your login name, or `vendor`)")
    add("--port", type=int, default=0, help="default: a free one")
    add("--no-browser", dest="browser", action="store_false", help="only print the page's address")
    instead = parser.add_argument_group("in place of the page").add_mutually_exclusive_group().add_argument
    instead("--export", metavar="FILE", help="write the next rows as a vendor's batch: .xlsx or .xlf")
    instead("--import", dest="returned", metavar="FILE", help="take a batch back")
    instead("--summary", action="store_true", help="print decisions, HTER, time, keystrokes and ratings")
    add = parser.add_argument_group("batches").add_argument
    add("--rows", type=int, default=1000, metavar="N", help="rows to export (default: %(default)s)")
    add("--resend", action="store_true", help="also export rows that were sent before and are not back")
    add("--accept-unchanged", action="store_true", help="on import, accept rows with no change and no decision")
    return parser
