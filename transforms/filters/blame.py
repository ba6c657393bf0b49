"""Turn a fault in a user's filter into one message that says where it is."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from schemas.errors import UserError
from transforms.filters.base import Filter


def describe(error: BaseException, file: str) -> str:
    """The error, with the last line of this file that it passed through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    place = f" at line {lines[-1]} of {Path(file).name}" if lines else ""
    return f"{type(error).__name__}{place}: {str(error).strip().partition(chr(10))[0]}"


@contextmanager
def blaming(filter_: Filter) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if filter_.is_built_in() or isinstance(error, UserError):
            raise
        frames = traceback.extract_tb(error.__traceback__)
        file = next((frame.filename for frame in frames if Path(frame.filename).parent != Path(__file__).parent), "")
        raise UserError(f"the filter {type(filter_).__name__} raised {describe(error, file)}") from error
