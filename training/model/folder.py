"""A model's folder while it is trained: it is the trainer's own, and one run's at a time."""

from pathlib import Path

from filelock import FileLock, Timeout

from schemas.errors import UserError
from schemas.training import RECORD_FILE

LOCK_FILE = ".training.lock"
# Marks a folder as the trainer's own until the model is finished.
WORK_FOLDER = ".training"
# Where a recipe's missing parent is trained.
PARENT_FOLDER = "parent"


def require_own(folder: Path) -> None:
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if names - {PARENT_FOLDER} and not names & {WORK_FOLDER, RECORD_FILE}:
        raise UserError(f"{folder} holds other files: give --output a new or empty folder")


def claim(folder: Path) -> FileLock:
    """Lock the folder, so that a retry cannot start while the first attempt is still running."""
    require_own(folder)
    (folder / WORK_FOLDER).mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK_FILE)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UserError(f"another run is training in {folder}") from None
    return lock
