"""Run Tesseract on a picture. Results are cached by the picture's content."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import filelock
import numpy as np
from numpy.typing import NDArray

from schemas import limits
from schemas.errors import UnreadableError, UserError
from schemas.languages import get_language
from transforms import storage
from transforms.arrays.cores import available_cores

Picture = NDArray[np.uint8]

DPI = 300
# Darker than this is ink.
INK = 128
# The pixels of white that Tesseract wants around a piece of a page.
MARGIN = 24
ENGLISH = "eng"
# Tesseract's ways of finding text.
ANY_LAYOUT, ONE_COLUMN, ONE_LINE = 3, 6, 13
# Where it has no model of a language, that of a neighbour in the same script reads it nearly as well.
_MODELS_BY_SCRIPT = {
    "Deva": "hin", "Beng": "ben", "Guru": "pan", "Gujr": "guj", "Orya": "ori", "Taml": "tam", "Telu": "tel",
    "Knda": "kan", "Mlym": "mal", "Sinh": "sin", "Arab": "urd", "Latn": "eng", "Hans": "chi_sim", "Hant": "chi_tra",
}  # fmt: skip
_OTHER_CODES = {"ory": "ori", "npi": "nep", "arb": "ara"}
_WORD_LEVEL = "5"


class Word(NamedTuple):
    # Its block, its paragraph in that, and its line in that.
    line: tuple[int, ...]
    left: int
    top: int
    right: int
    bottom: int
    # From 0 to 100.
    confidence: float
    text: str


@cache
def installed_models() -> dict[str, str]:
    """Each model, with what tells it from another version of it. There is none without Tesseract."""
    if not shutil.which("tesseract"):
        return {}
    version = _run(["--version"]).partition("\n")[0]
    heading, *models = _run(["--list-langs"]).splitlines() or [""]
    folder = Path(found[1] if (found := re.search('"(.*)"', heading)) else "")
    paths = {model: folder / f"{model}.traineddata" for model in models if model != "osd"}
    return {model: f"{version} {model} {path.stat().st_size if path.exists() else 0}" for model, path in paths.items()}


def model_for(language: str) -> str:
    """The best of the installed models, or else the one to install."""
    known = get_language(language)
    own = _OTHER_CODES.get(known.long_code, known.long_code)
    # A code such as `sd_Deva` names a language outside the script that its own model reads.
    if own in installed_models() and "_" not in language:
        return own
    return _MODELS_BY_SCRIPT.get(known.script.code, own)


def how_to_install(models: list[str]) -> str:
    packages = ["tesseract-ocr", *(f"tesseract-ocr-{model.replace('_', '-')}" for model in models if model != ENGLISH)]
    return f"install Tesseract to read it (apt install {' '.join(packages)}, or brew install tesseract-lang)"


def recognise(picture: Picture, model: str, layout: int, cache_folder: str | None) -> list[Word]:
    height, width = picture.shape
    image = b"P5 %d %d 255\n" % (width, height) + picture.tobytes()
    # Trying each line in white on black too would take a third longer.
    options = ["-l", model, "--psm", str(layout), "--dpi", str(DPI), "-c", "tessedit_do_invert=0"]
    key = hashlib.sha256(f"{installed_models()[model]} {options}".encode() + image).hexdigest()
    url = f"{cache_folder}/ocr/{key[:2]}/{key}.tsv" if cache_folder else None
    if url and storage.exists(url):
        return _words(storage.read_bytes(url).decode())
    with _free_core():
        table = _run(["stdin", "stdout", *options, "-c", "tessedit_create_tsv=1"], image)
    # A cache that cannot be written costs only time.
    with suppress(OSError, UserError):
        if url:
            storage.write_bytes(url, table.encode())
    return _words(table)


def _run(arguments: list[str], image: bytes = b"") -> str:
    # Its own threads gain little, and slow it down many times over when the cores are busy.
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(
            ["tesseract", *arguments], input=image, capture_output=True, env=environment, timeout=limits.OCR_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise UnreadableError(f"Tesseract took more than the limit of {limits.OCR_SECONDS} s for a page") from None
    if done.returncode:
        raise UnreadableError(f"Tesseract failed: {done.stderr.decode(errors='replace').strip()[-200:]}")
    return done.stdout.decode(errors="replace")


@contextmanager
def _free_core() -> Iterator[None]:
    """Every worker may have a book to read, so they share one lock for each of the machine's cores."""
    folder = Path(tempfile.gettempdir(), f"edu-corpus-ocr-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    while True:
        for core in range(available_cores()):
            lock = filelock.FileLock(folder / f"{core}.lock")
            try:
                lock.acquire(blocking=False)
            except filelock.Timeout:
                continue
            try:
                yield
            finally:
                lock.release()
            return
        time.sleep(0.05)


def _words(table: str) -> list[Word]:
    words = []
    for fields in (row.split("\t", 11) for row in table.split("\n")):
        if fields[0] == _WORD_LEVEL and (text := fields[-1].strip()):
            left, top, width, height = map(int, fields[6:10])
            line = tuple(map(int, fields[2:5]))
            words.append(Word(line, left, top, left + width, top + height, float(fields[10]), text))
    return words
