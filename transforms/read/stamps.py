"""Take the times out of a transcript that gives only a start now and then."""

import re
from itertools import pairwise

from transforms.read.subtitles.base import clock_seconds

# Times that only go forwards are stamps. Fewer may be a clock time or a ratio that was spoken.
FEWEST_STAMPS = 3
RISING_SHARE = 0.9

_TIME = r"\d{1,3}(?::\d\d){1,2}(?:[.,]\d{1,3})?"
_SURE_STAMP = re.compile(rf"\A(?:[\[(]{_TIME}[\])](?::| -)? ?|{_TIME}\Z)")
# Each kind is judged by itself, because a transcript keeps to one.
_KINDS = tuple(
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"(?<!\S)[\[(#]({_TIME})(?:-\d#|[\])]):?(?!\w) ?",
        rf"^({_TIME})(?: ?[-–—:|])? (?![aApP]\.?[mM]\b)",
        # A speaker's name and a time, on a line of their own.
        rf"^[^\W\d][^\n:.?!।,]{{0,40}}? \(?({_TIME})\)?:?$",
    )
)


def without_stamps(lines: list[str]) -> list[str]:
    """A line that held only a stamp goes."""
    text = "\n".join(lines)
    for kind in reversed(_KINDS) if ":" in text else ():
        times = [clock_seconds(stamp) for stamp in kind.findall(text)]
        rising = sum(earlier < later for earlier, later in pairwise(times))
        if len(times) >= FEWEST_STAMPS and rising >= RISING_SHARE * (len(times) - 1) - (len(times) > 5):
            text = kind.sub("", text)
    left = (_SURE_STAMP.sub("", line).strip() for line in text.split("\n"))
    return [line for line, written in zip(left, lines, strict=False) if line or not written]
