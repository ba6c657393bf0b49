"""Every stored format has a version. A release opens its own and all earlier ones."""

from schemas.errors import UserError


def check_format_version(found: int, newest: int, where: str) -> None:
    if found > newest:
        raise UserError(f"{where} has format version {found}: it needs a newer edu-corpus")
