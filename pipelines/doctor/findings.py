"""One line of the doctor's answer."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from schemas.errors import UserError

# What a build `lacks` would stop it. After a `warning` it runs, perhaps with less.
Health = Literal["ok", "warning", "lacks"]


class Finding(NamedTuple):
    health: Health
    what: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.health:<8} {self.what}" + (f": {self.detail}" if self.detail else "")


def judged(what: str, fault: str | None, otherwise: Health = "lacks") -> Finding:
    return Finding(otherwise, what, fault) if fault else Finding("ok", what)


def tried(what: str, check: Callable[[], object], otherwise: Health = "lacks") -> Finding:
    try:
        check()
    except (UserError, OSError) as error:
        return Finding(otherwise, what, str(error))
    return Finding("ok", what)
