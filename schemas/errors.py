"""Failures that are the user's to mend. They are shown as one message, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Stops the command. It takes only a message, so that it survives the trip back from a worker."""


class UnreadableError(UserError):
    """One file cannot be read. The message is the cause alone: a build adds the file's name and goes on."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of a heavy dependency into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(
            f"{error.name} is not installed. In the edu-corpus checkout, run: pip install '.[{extra}]'"
        ) from None
