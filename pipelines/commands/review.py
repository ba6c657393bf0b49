"""Post-edit and rate a dataset's rows in a browser, or exchange them with a vendor."""

import argparse
import getpass
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from schemas.errors import UserError
from schemas.languages import language_code, required_language

if TYPE_CHECKING:
    from pipelines.review.cells import DatasetCells


def main(argv: Sequence[str]) -> None:
    options = _parser().parse_args(argv)
    if options.rows < 1:
        raise UserError("--rows must be at least 1")
    if options.preview and not options.returned:
        raise UserError("--preview goes with --import")
    from schemas.edits import EDITS
    from transforms import storage

    path = options.edits or f"{options.folder.rstrip('/')}/{EDITS}"
    if options.summary or options.decisions is not None:
        return _print(path, options)
    if not storage.is_local(path):
        raise UserError("SQLite cannot write to a bucket: name a local file with --edits")
    if options.returned or options.undo is not None:
        return (_import if options.returned else _undo)(path, options)
    return (_export if options.export else _serve)(path, _cells(options), options)


def _cells(options: argparse.Namespace) -> "DatasetCells":
    """A folder that cannot be reviewed is refused here, before an edits file is made in it."""
    from pipelines.review.cells import DatasetCells
    from transforms.storage.dataset import Dataset

    dataset = Dataset(options.folder)
    labels = options.languages.split(",") if options.languages else ()
    codes = (language_code(label, dataset.languages) or required_language(label) for label in labels)
    return DatasetCells(dataset, tuple(dict.fromkeys(codes)))


def _login_name() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return ""


def _serve(path: str, cells: "DatasetCells", options: argparse.Namespace) -> None:
    import webbrowser

    from pipelines.review.app import review_app
    from pipelines.review.service import ReviewService
    from pipelines.web.server import LocalServer
    from transforms.edits.store import EditStore

    # Unless some were named, a new build in the folder may bring more.
    languages = cells.languages if options.languages else ()
    service = ReviewService(options.folder, languages, EditStore(path, create=True))
    with LocalServer(review_app(service, options.reviewer or _login_name(), options.queue), options.port) as server:
        print(f"Review at {server.url} (Ctrl+C stops it). Every decision is saved at once to {path}", flush=True)
        if options.browser and sys.stdout.isatty():
            webbrowser.open(server.url)
        server.serve_forever()
    print(f"\nTo apply the edits, build again with --edits {path}")


def _export(path: str, cells: "DatasetCells", options: argparse.Namespace) -> None:
    from pipelines.review.progress import Progress
    from pipelines.review.sending import export_batch
    from transforms.edits.store import EditStore

    progress, vendor = Progress(EditStore(path, create=True)), options.reviewer or "vendor"
    count = export_batch(cells, progress, options.export, options.queue, options.rows, vendor, resend=options.resend)
    print(f"Wrote {count:,} cells to {options.export}. {path} has them as sent, so the next batch takes other rows.")


def _import(path: str, options: argparse.Namespace) -> None:
    from pipelines.review.importing import plan_import, save_import
    from pipelines.review.printing import print_import
    from pipelines.review.progress import Progress
    from transforms.edits.store import EditStore

    progress = Progress(EditStore(path))
    choices = {"accept_unchanged": options.accept_unchanged, "allow_moved": options.allow_moved}
    planned = plan_import(progress, options.returned, options.reviewer, **choices)
    if not options.preview:
        save_import(progress, planned)
    print_import(planned, path, preview=options.preview)
    if planned.problems:
        raise UserError(f"lines left out: {len(planned.problems):,}. Mend them, and import the file again")


def _undo(path: str, options: argparse.Namespace) -> None:
    from pipelines.review.importing import undo_import
    from pipelines.review.progress import Progress
    from transforms.edits.store import EditStore

    import_id, count = undo_import(Progress(EditStore(path)), options.undo, options.reviewer or _login_name())
    print(f"Undid import {import_id}: {count:,} cells are as they were before it.")


def _print(path: str, options: argparse.Namespace) -> None:
    from pipelines.review.printing import print_decisions, print_summary
    from transforms.edits.store import read_history

    history = read_history(path)
    return print_summary(history) if options.summary else print_decisions(history, options.decisions, options.rows)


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
    instead("--undo", nargs="?", const="", metavar="IMPORT", help="take back the last import, or the one named")
    instead("--summary", action="store_true", help="print decisions, HTER, time, keystrokes and ratings")
    instead("--decisions", nargs="?", const="", metavar="WORDS", help="list decisions and comments, or search them")
    add = parser.add_argument_group("batches").add_argument
    add("--rows", type=int, default=1000, metavar="N", help="rows to export or to list (default: %(default)s)")
    add("--resend", action="store_true", help="also export rows that were sent before and are not back")
    add("--preview", action="store_true", help="on import, show what would be saved, and save nothing")
    add("--accept-unchanged", action="store_true", help="on import, accept rows with no change and no decision")
    add("--allow-moved", action="store_true", help="on import, allow translations that were moved between rows")
    return parser
