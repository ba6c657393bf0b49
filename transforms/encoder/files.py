"""Find an encoder's files: in a folder, in a bucket or on the Hugging Face hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import xxhash

from schemas.errors import UserError, needs_extra
from transforms import storage
from transforms.translate.folders import content_hash, local_copy

SHORT_NAMES = {"labse": "sentence-transformers/LaBSE"}
# A repository often holds the same weights for several libraries.
_WANTED = ["*.json", "*.txt", "*.model", "*.safetensors"]
_UNWANTED = ["onnx/*", "openvino/*"]


def encoder_folder(name: str, cache: str | None = None) -> Path:
    """The folder on this disk, downloaded if need be."""
    if not storage.is_local(name) or Path(name).expanduser().is_dir():
        return local_copy(name, cache)
    repository = SHORT_NAMES.get(name.lower(), name)
    with loading(name):
        return _download(repository if "/" in repository else f"sentence-transformers/{repository}")


def fingerprint(name: str, cache: str | None = None) -> str:
    """For cache keys: the same for a copy of the model, and different once it is trained further. Loads no model."""
    folder = encoder_folder(name, cache)
    modules = sorted(path for path in folder.iterdir() if path.is_dir() and path.name[0].isdigit())
    return xxhash.xxh3_128_hexdigest(" ".join(map(content_hash, [folder, *modules])).encode())


@contextmanager
def loading(name: str) -> Iterator[None]:
    try:
        with needs_extra("labse"):
            yield
    except UserError:
        raise
    # The hub, the libraries and the weights' reader each have errors of their own, with no common base.
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise UserError(f"adequacy.model: cannot load {name}: {cause}") from None


@cache
def _download(repository: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    folder = Path(snapshot_download(repository, allow_patterns=_WANTED, ignore_patterns=_UNWANTED))
    if not any(folder.glob("*.safetensors")):
        snapshot_download(repository, revision=folder.name, allow_patterns="*.bin", ignore_patterns=_UNWANTED)
    return folder
