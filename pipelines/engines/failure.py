"""How a task's error gets back to the user, whichever process or machine it happened in."""

import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from pipelines.core.step import Record
from schemas.errors import UserError

# What a user can mend. Anything else is a bug.
EXPECTED = (UserError, OSError)

Run = Callable[[Any], Iterable[Record]]


@dataclass(frozen=True)
class Failure:
    """An error as text, because an exception may not survive pickling."""

    text: str
    is_bug: bool

    def error(self) -> BaseException:
        # Exiting shows the worker's traceback alone. The driver's would only be the engine's frames.
        return SystemExit(self.text) if self.is_bug else UserError(self.text)


def attempt(run: Run, argument: object) -> list[Record] | Failure:
    try:
        return list(run(argument))
    except EXPECTED as error:
        return Failure(str(error), is_bug=False)
    except KeyboardInterrupt:
        raise
    # A panic in Polars is not an `Exception`.
    except BaseException:
        return Failure(traceback.format_exc().rstrip(), is_bug=True)
