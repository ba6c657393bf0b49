"""One module for each command of `edu-corpus`, with a `main(argv)`."""
