"""Turn lectures and bitexts into clean parallel corpora. docs/python.md describes these names."""

from edu_corpus._shadowing import check_package_names

check_package_names()

from pipelines.library import build, load  # noqa: E402
from schemas.errors import UnreadableError, UserError  # noqa: E402
from transforms.align.documents import align  # noqa: E402
from transforms.filters.base import Filter  # noqa: E402
from transforms.read.reader import Block, Cue, RawFile, Reader  # noqa: E402
from transforms.storage.dataset import Dataset  # noqa: E402
from transforms.translate.interface import Translator  # noqa: E402

__all__ = [
    "Block",
    "Cue",
    "Dataset",
    "Filter",
    "RawFile",
    "Reader",
    "Translator",
    "UnreadableError",
    "UserError",
    "align",
    "build",
    "load",
]
