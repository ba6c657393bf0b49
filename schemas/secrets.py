"""A setting that is a password or a key."""

import os
import uuid
from collections.abc import Callable

from pydantic import SecretStr

from schemas.errors import UserError

# The secrets that were given to this process, by their handles.
_GIVEN: dict[str, "Secret"] = {}


class Secret(SecretStr):
    """Engines stage what they pickle, so a pickle has only a handle, which means nothing to another process."""

    def __init__(self, secret_value: str, handle: str | None = None) -> None:
        super().__init__(secret_value)
        self.handle = handle or uuid.uuid4().hex
        if not handle:
            _GIVEN[self.handle] = self

    def __reduce__(self) -> tuple[Callable[[str], "Secret"], tuple[str]]:
        return _unpickled, (self.handle,)

    @property
    def is_withheld(self) -> bool:
        """Whether it was given to another process."""
        return self.handle not in _GIVEN


def _unpickled(handle: str) -> Secret:
    return _GIVEN[handle] if handle in _GIVEN else Secret("", handle)


def reveal(setting: Secret | None, variable: str) -> str | None:
    """The setting's value, or else that of the environment variable."""
    if setting is not None and not setting.is_withheld:
        return setting.get_secret_value() or None
    value = os.environ.get(variable)
    if value is None and setting is not None:
        raise UserError(f"a secret in the settings is never sent to a worker: set {variable} in the workers")
    return (value or "").strip() or None
