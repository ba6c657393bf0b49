"""Read a vendor's file, and check each line by itself."""

import hashlib
import re

from pipelines.review.batch import Returned
from pipelines.review.decide import Answer
from pipelines.review.queues import MOST_LETTERS
from pipelines.review.spreadsheet import read_delimited, read_workbook
from pipelines.review.xliff import read_xliff
from schemas import limits
from schemas.errors import UnreadableError, UserError
from transforms.read.files import read_whole
from transforms.read.named_file import named_file

READERS = {
    **dict.fromkeys(("xlsx", "xlsm", "ods"), read_workbook),
    **dict.fromkeys(("csv", "tsv", "txt"), read_delimited),
    **dict.fromkeys(("xlf", "xliff"), read_xliff),
}
_VERDICTS = {
    **dict.fromkeys(("accept", "accepted", "ok", "edit", "edited"), "accept"),
    **dict.fromkeys(("reject", "rejected"), "reject"),
    "": None,
}
# What a spreadsheet leaves of text that it ran as a formula, or saved in an encoding without its script.
_RUINED = re.compile(r"^(#[A-Z/0]+[!?]|#N/A|Err:\d+)$|\ufffd|(^|\s)\?\?+(\s|$).*\?\?|^[?\s]+$")


def read_returned(path: str) -> tuple[list[Returned], str]:
    """The file's lines, and the start of its checksum."""
    file = named_file(path)
    try:
        if file.suffix not in READERS:
            raise UnreadableError(f"save it as one of {', '.join(READERS)}")
        data = read_whole(file, limits.TRACK_BYTES)
        return READERS[file.suffix](data), hashlib.sha256(data).hexdigest()[:8]
    except UnreadableError as error:
        raise UserError(f"{path}: {error}") from None


def answer_of(line: Returned, sent_text: str) -> Answer:
    if (word := line.decision.casefold()) not in _VERDICTS:
        raise UserError(f"the decision is {line.decision!r}, and must be accept, reject or empty")
    if len(line.translation) > MOST_LETTERS:
        raise UserError(f"the translation has over {MOST_LETTERS:,} characters")
    if _RUINED.search(line.translation) and not _RUINED.search(sent_text):
        raise UserError("the translation was lost when the file was saved: save it as .xlsx")
    ratings = {}
    for name, text in (("adequacy", line.adequacy), ("fluency", line.fluency)):
        # `int` reads Devanagari and Bengali digits too.
        if text and not ((digit := re.fullmatch(r"(\d)([.,]0+)?", text)) and 1 <= int(digit[1]) <= 5):
            raise UserError(f"{name} is {text!r}, and must be a whole number from 1 to 5")
        ratings[name] = int(text[0]) if text else None
    return Answer.model_validate(
        {"text": line.translation, "verdict": _VERDICTS[word], "comment": line.comment or None, **ratings}
    )
