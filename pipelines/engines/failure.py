"""How a task's error gets back to the user, whichever process or machine it happened in."""

import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from schemas.errors import UserError

# What a user can mend. Anything else is a bug.
EXPECTED = (UserError, OSError)

Run = Callable[[Any], Iterable[Any]]


class TaskError(RuntimeError):
    """A bug in a task. The message is the worker's traceback."""


@dataclass(frozen=True)
class Failure:
    """An error as text, because an exception may not survive pickling."""

    text: str
    is_bug: bool

    def error(self) -> Exception:
        return TaskError(self.text) if self.is_bug else UserError(self.text)


def attempt(run: Run, argument: object) -> list[Any] | Failure:
    try:
        return list(run(argument))
    except EXPECTED as error:
        return Failure(str(error), is_bug=False)
    except KeyboardInterrupt:
        raise
    # A panic in Polars is not an `Exception`.
    except BaseException:
        return Failure(traceback.format_exc().rstrip(), is_bug=True)
