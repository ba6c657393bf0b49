"""Find a sentence or a row's id in a dataset, and say where it came from, where it went and why."""

import argparse
import sys
from collections.abc import Sequence

from pipelines.display import printable
from schemas.errors import UserError


def main(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="edu-corpus explain", description=__doc__)
    parser.add_argument("folder", metavar="DIR", help="the output of a build: a local, gs:// or s3:// folder")
    parser.add_argument("text", metavar="TEXT", nargs="+", help="an id, a sentence or a part of one, in any language")
    parser.add_argument("--limit", type=int, default=5, metavar="N", help="most rows to show (default: %(default)s)")
    parser.add_argument("--all", action="store_true", help="search a large dataset to its end, even after a match")
    parser.add_argument(
        "--side-by-side", metavar="FILE", help="take TEXT as a document's name, and write its alignment to this page"
    )
    options = parser.parse_args(argv)
    if not (text := " ".join(options.text).encode(errors="replace").decode().strip()):
        raise UserError("give an id or some text to look for")
    if options.limit < 1:
        raise UserError("--limit must be at least 1")

    from pipelines.explain.search import search
    from pipelines.explain.story import tell
    from transforms.storage.dataset import Dataset

    dataset = Dataset(options.folder)
    if options.side_by_side:
        from pipelines.report.alignment_page import write_alignment

        write_alignment(dataset, text, options.side_by_side)
        return
    found = search(dataset, text, to_the_end=options.all, warn=lambda note: print(note, file=sys.stderr))
    for line in tell(dataset, found, options.limit):
        print(printable(line))
