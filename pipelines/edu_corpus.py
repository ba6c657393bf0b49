"""`python -m pipelines.edu_corpus`, the form that Beam and Spark launchers expect, is `edu-corpus build`."""

import sys

from pipelines.cli import main

if __name__ == "__main__":
    main(["build", *sys.argv[1:]])
