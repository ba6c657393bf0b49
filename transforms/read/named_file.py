"""One file that the user names, as opposed to the folders and globs that a build lists."""

from schemas.errors import UserError
from transforms import storage
from transforms.read.files import InputFile


def named_file(url: str) -> InputFile:
    files = storage.filesystem(url)
    if not (storage.exists(url) and files.isfile(url)):
        raise UserError(f"{url}: no such file")
    return InputFile(url, url, files.size(url))
