"""`python -m tests.docs.parse_only MODULE ARGUMENTS...` ends a program as soon as it has parsed its arguments."""

import runpy
import sys
from argparse import ArgumentParser


def then_exit(parse):
    def parse_and_exit(*arguments):
        ArgumentParser.parse_known_args = parse_known_args
        parse(*arguments)
        sys.exit()

    return parse_and_exit


if __name__ == "__main__":
    parse_known_args = ArgumentParser.parse_known_args
    ArgumentParser.parse_args = then_exit(ArgumentParser.parse_args)
    ArgumentParser.parse_known_args = then_exit(parse_known_args)
    runpy.run_module(sys.argv.pop(1), run_name="__main__")
