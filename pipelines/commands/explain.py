"""Find a sentence or a row's id in a dataset, and say where it came from, where it went and why."""

import argparse
from collections.abc import Sequence

from pipelines.display import printable
from schemas.errors import UserError


def main(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="edu-corpus explain", description=__doc__)
    parser.add_argument("folder", metavar="DIR", help="the output of a build: a local, gs:// or s3:// folder")
    parser.add_argument("text", metavar="TEXT", nargs="+", help="an id, a sentence or a part of one, in any language")
    parser.add_argument("--limit", type=int, default=5, metavar="N", help="most rows to show (default: %(default)s)")
    options = parser.parse_args(argv)
    if not (text := " ".join(options.text).encode(errors="replace").decode().strip()):
        raise UserError("give an id or some text to look for")
    if options.limit < 1:
        raise UserError("--limit must be at least 1")

    from pipelines.explain.search import search
    from pipelines.explain.story import tell
    from pipelines.output.published import Published

    dataset = Published(options.folder)
    for line in tell(dataset, search(dataset, text), options.limit):
        print(printable(line))
