"""The CTranslate2 exports that IndicTrans2's makers publish in archives."""

import json
import re
import shutil
import tarfile
from collections.abc import Collection
from functools import cache
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple, cast

from schemas.errors import UserError
from transforms.translate.hub import HubFile

REPOSITORY = "ai4bharat/BPCC"
# By whether the source and the target are English. There is no export between two Indic languages.
ARCHIVES = {
    (True, False): HubFile(REPOSITORY, "additional/en-indic-dist.tar.gz", "dataset"),
    (False, True): HubFile(REPOSITORY, "additional/indic-en-dist.tar.gz", "dataset"),
}
EXPORT = "ct2_int8_model"
PIECE_MODEL = "model.SRC"

_DEVANAGARI = re.compile("[\u0900-\u097f]")


class IndicTransFiles(NamedTuple):
    weights: Path
    piece_model: Path


def find_export(folder: Path) -> IndicTransFiles | None:
    """Take an export's own folder, or a whole unpacked archive."""
    weights = next((path for path in (folder, folder / EXPORT) if (path / "model.bin").is_file()), None)
    if weights is None:
        return None
    places = (weights / "vocab", weights.parent / "fairseq_model" / "vocab")
    return next((IndicTransFiles(weights, path) for place in places if (path := place / PIECE_MODEL).is_file()), None)


@cache
def english_sides(weights: Path) -> tuple[bool, bool]:
    """Whether an export's source and target are English, which it does not state."""

    def vocabulary(side: str) -> list[str]:
        path = next(chain(weights.glob(f"{side}_vocabulary.*"), weights.glob("shared_vocabulary.*")), None)
        if path is None:
            raise UserError(f"{weights} has no {side} vocabulary")
        text = path.read_text(encoding="utf-8")
        return list(json.loads(text)) if path.suffix == ".json" else text.split("\n")

    return is_english(vocabulary("source")), is_english(vocabulary("target"))


def is_english(pieces: Collection[str]) -> bool:
    """An Indic side's vocabulary is largely Devanagari."""
    return sum(bool(_DEVANAGARI.search(piece)) for piece in pieces) < len(pieces) / 4


def fetch_archive(archive: HubFile, folder: Path) -> None:
    """Take the int8 export and the SentencePiece model, a tenth of the archive."""
    packed = archive.download()
    folder.mkdir()
    with tarfile.open(packed, "r|*") as members:
        for member in members:
            path = PurePosixPath(member.name)
            if member.isfile() and (path.parent.name == EXPORT or path.name == PIECE_MODEL):
                with (folder / path.name).open("wb") as file:
                    shutil.copyfileobj(cast("BinaryIO", members.extractfile(member)), file)
    if not all((folder / name).exists() for name in ("model.bin", PIECE_MODEL)):
        raise UserError(f"{packed} holds no {EXPORT} folder with a {PIECE_MODEL}")
