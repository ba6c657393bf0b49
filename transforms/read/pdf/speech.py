"""Take the print off a transcript's lines: bullets, ligatures, equations and hyphenation."""

import re
import unicodedata
from itertools import groupby

from transforms.read.prose import FULL_LINE_SHARE, HOLE, ends_sentence
from transforms.text.sentences.annotations import without_slide_times

# A long name is set on two lines in the margin.
_SPLIT_LABEL = re.compile(r"^([A-Z][A-Z. ]{1,24})\n(?=[A-Z]{2,24}:)", re.MULTILINE)
# A formula whose symbols came out of order, as in "F x( )" or "0 x ≥ .".
_SCRAMBLED = re.compile(r"[(\[](?<![A-Za-z]{2}.)(?<![A-Za-z]{2} .) [)\]]|[=≤≥−∈×](?<= .) (?:[.,=≤≥]|[+−] [+−(])")
_BULLET = re.compile(r"\A[•◦▪●■➢\uf0a7\uf0b7\uf0d8\uf076\uf0fc] ?(?=\w\w)")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# Formula fonts without a character map come out as private-use, control or Chinese characters.
_UNMAPPED = re.compile(
    r"[\x00-\x08\x0e-\x1b\u3400-\u4dbf\ue000-\uf8ff\ufffd\ud800-\udfff]|[ýþÿĀāɶ](?<![A-Za-z]{2}.)(?![a-z]{2})"
)
_SHORT_WORDS = frozenset("is it of to in on we so be as at or if do no up us me my he go ok".split())  # noqa: SIM905
_FUNCTIONS = frozenset("sin cos tan log exp min max lim det arg var cov sup inf".split())  # noqa: SIM905
_OPERATOR = re.compile(r"[=<>≤≥≈∈∝+−×∑∫∂∇]")
_CUT_WORD = re.compile(r"(?<![^\s-])([^\s-]+)([-\xad])\n(\w+)")
_PREFIXES = frozenset({"non", "multi", "self", "semi", "anti", "post", "pre", "co"})


def spoken_lines(lines: list[str], width: int, letters: str) -> list[str]:
    """`width` is that of a full line, and `letters` are those of the languages that the text may be in."""
    text = without_slide_times("\n".join(lines))
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    text = _SCRAMBLED.sub(HOLE, _SPLIT_LABEL.sub(lambda name: name[0] if name[1][-1] == "." else f"{name[1]} ", text))
    lines = [_BULLET.sub("• ", line.strip()) for line in text.split("\n") if line.strip(" .")]
    lines = [
        _UNMAPPED.sub(lambda found: found[0] if found[0] > "\u33ff" and found[0] in letters else HOLE, line)
        for line in lines
    ]
    return _dehyphenated(_without_equations(lines, width, letters))


def _without_equations(lines: list[str], width: int, letters: str) -> list[str]:
    word = re.compile(rf"(?<![^\s(\[\"“‘'/-])[A-Za-z{letters}\u200c\u200d]{{2,}}+(?![(\d_^])")

    def is_equation(line: str) -> bool:
        names = (name.lower() for name in word.findall(line))
        words = sum(
            name in _SHORT_WORDS or not name.isascii() or (len(name) > 2 and name not in _FUNCTIONS) for name in names
        )
        return not words or (len(_OPERATOR.findall(line)) >= words and 3 * words < line.count(" "))

    kept: list[str] = []
    for equation, group in groupby(lines, is_equation):
        run = list(group)
        wrapped = bool(kept) and len(kept[-1]) > FULL_LINE_SHARE * width and not kept[-1].endswith(":")
        if not equation or (len(run) == 1 and ends_sentence(run[0]) and (wrapped or not _OPERATOR.search(run[0]))):
            if kept[-1:] == [HOLE] and not run[0][0].islower():
                kept.append("")
            kept += run
        elif kept and kept[-1].endswith(":"):
            kept.append("")
        else:
            kept.append(HOLE)
    return kept


def _dehyphenated(lines: list[str]) -> list[str]:
    """Rejoin words cut at a line's end. The rest of the text shows whether the hyphen is the word's own."""
    text = "\n".join(lines).replace("\u2010\n", "-\n")
    known = set(re.findall(r"[\w-]+", text.lower()))
    whole = set(re.findall(r"(?<![\w-])(?<!-\n)\w++(?!-\n)", text.lower()))

    def joined(match: re.Match[str]) -> str:
        head, tail = match[1].lower(), match[3].lower()
        compound = f"{head}-{tail}" in known or head in _PREFIXES or len(head) == 1 or not match[3].islower()
        compound = compound or (min(len(head), len(tail)) > 2 and head in whole) or (len(tail) > 4 and tail in whole)
        own = match[2] == "-" and head + tail not in whole and compound
        return f"{match[1]}{'-' if own else ''}{match[3]}"

    return _CUT_WORD.sub(joined, text).split("\n")
