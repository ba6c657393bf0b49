"""The ways in which asking for something fails."""

from typing import Literal

from schemas.errors import UserError

Status = Literal["fetched", "no uploaded track", "private", "blocked", "failed"]


class FetchError(UserError):
    """Something was not fetched. A `lasting` cause will be there next time too, so it is not asked for again."""

    def __init__(self, cause: str, status: Status = "failed", *, lasting: bool = False, stop: bool = False) -> None:
        super().__init__(cause)
        self.status: Status = status
        self.lasting = lasting
        # The whole service is left, after a block or many failures.
        self.stop = stop or status == "blocked"


class TransientError(FetchError):
    """Worth another try in a moment: not before `wait` seconds, if the host named a time."""

    def __init__(self, cause: str, status: Status = "failed", *, wait: float = 0) -> None:
        super().__init__(cause, status)
        self.wait = wait


class BlockedError(FetchError):
    """The service refuses this network address, and might accept another."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, "blocked")


class NotFoundError(FetchError):
    def __init__(self, cause: str) -> None:
        super().__init__(cause, lasting=True)


def unknown_shape(url: str, detail: str) -> FetchError:
    return FetchError(f"{shown(url)} sent a reply of an unknown shape ({detail})")


def shown(url: str) -> str:
    """An address fit for a message. YouTube's queries hold signatures and the asker's IP address."""
    return url.partition("?")[0]
