"""`edu-corpus COMMAND`: hands the arguments to a module of `pipelines.commands`, imported only when it is asked for."""

import argparse
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence

from pipelines.packages import prefer_our_packages

COMMANDS = {
    "build": "turn lectures and bitexts into a clean, sharded corpus",
    "crawl": "fetch lectures from YouTube, NPTEL or MIT OpenCourseWare into a folder",
    "doctor": "say what is installed, and what a build needs and lacks",
    "explain": "say where a sentence came from, where it went and why",
    "review": "post-edit and rate rows in a browser, or exchange them with a vendor",
    "postedit": "train or apply an automatic post-editor",
    "train": "train a translation model on a corpus",
    "translate": "translate lines or a subtitle file",
    "evaluate": "score translations or models",
    "serve": "serve a model as a page and a JSON API",
    "release": "check, publish and prune datasets, and promote models, as a scheduler does",
}


def main(argv: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="edu-corpus", description="Parallel corpora and translation models.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    options = parser.parse_args(arguments[:1])
    if options.version:
        from importlib.metadata import version

        print(f"edu-corpus {version('edu-corpus')}")
        return
    if not (command := options.command):
        parser.exit(2, parser.format_help())
    prefer_our_packages()
    from pipelines.engines.failure import TaskError
    from schemas.errors import UserError

    # OpenMP's threads otherwise spin for so long that training takes ten times as long beside other work.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe's encoding may lack the letters of a row.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Schedulers stop a task with SIGTERM, which must tidy up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        importlib.import_module(f"pipelines.commands.{command}").main(arguments[1:])
    except (UserError, OSError) as error:
        sys.exit(f"edu-corpus {command}: {error}")
    except TaskError as error:
        # The worker's traceback alone: ours would be only the engine's frames.
        sys.exit(str(error))
    except KeyboardInterrupt:
        print(f"edu-corpus {command}: interrupted", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    main()
