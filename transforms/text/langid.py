"""langid's model. Each process would take a third of a second to decompress it, so it is unpacked once and mapped."""

from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from transforms.translate.folders import kept_folder

_ARRAYS = "nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row"


def langid_scores(text: str) -> dict[str, float]:
    """The log-probability of each language that it knows."""
    # It lists a language once for each of its scripts, the likeliest first.
    return dict(reversed(_identifier().rank(text)))


@cache
def _identifier() -> Any:
    from py3langid.langid import LanguageIdentifier

    try:
        folder = kept_folder(platformdirs.user_cache_dir("edu-corpus"), f"langid {version('py3langid')}", _unpack)
    except OSError:
        # A cluster's workers may have no home folder to write to.
        return _as_shipped()
    weights, priors, classes, moves, outputs, rows = (np.load(folder / f"{name}.npy", "r") for name in _ARRAYS)
    return LanguageIdentifier(
        np.asarray(weights), np.asarray(priors), classes.tolist(), moves.data, outputs.data, tk_row=rows.data
    )


def _as_shipped() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def _unpack(folder: Path) -> None:
    folder.mkdir()
    identifier = _as_shipped()
    for name in _ARRAYS:
        np.save(folder / name, getattr(identifier, name))
