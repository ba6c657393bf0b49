"""Find the maths, code and addresses in a sentence, which read the same in every language."""

from collections.abc import Iterator

import regex

# Signs that are maths wherever they stand. The ASCII ones also occur in prose.
_MATHS = r"[[\p{Sm}\p{Greek}²³¹⁰-₟]--[\x00-\x7f]]"
# Any character but those of scripts other than Latin and Greek, and the punctuation of prose.
_LATIN = r"[^\s\u0400-\u1cff\u2d30-\u2d7f\u3000-\ud7ff\ufb1d-\ufdff\ufe70-\uffef\u200c\u200d“”‘’…—–]"
# Arguments may hold spaces, but two words in a row are a remark that lacks its leading space.
_ARGUMENTS = (
    rf"""(?<=\w)[(\[](?:"[^"]{{0,60}}+"|(?![A-Za-z]{{3}} [A-Za-z]{{2}})[[{_LATIN} ]--[()\[\]"]]){{0,60}}+[)\]]"""
)
# A dollar sign opens maths only if another closes it, with no space inside either and no price after it.
_DELIMITED = (
    r"`[^`]{1,200}+`|\$\$[^$]{1,300}+\$\$|\$(?!\s)[^$]{1,200}+(?<!\s)\$(?!\d)|\\\(.{1,300}?\\\)|\\\[.{1,300}?\\\]"
)
_WORD = regex.compile(rf"(?V1)(?P<delimited>{_DELIMITED})|(?:{_ARGUMENTS}|(?!{_DELIMITED}){_LATIN})++")
# Most sentences have none of these, and are not taken apart.
_HINT = regex.compile(rf"(?V1)[=+*^_\\/<>|@$`#{{]|:\S|\w[(\[]|[a-z][A-Z]|\.[a-z]|{_MATHS}")

_NOTATION = regex.compile(
    "(?V1)"
    + "|".join(
        (
            r"\w://|^www\.|\w@\w|^(?:~|\.\.?)?/[\w.-]++/|^[A-Z]:\\",  # addresses and paths
            r"[A-Za-z]_|_[A-Za-z]|[A-Za-z][A-Za-z\d]\.[a-z]{2}|^[a-z]\.(?:py|txt|java|cpp|csv)\b",  # x_1, np.array
            r"^[a-z]++\d*+[A-Z]|^[A-Z]#$|^#(?:include|define)$|\w::\w",  # getName, C#
            r"[A-Za-z](?:\((?!e?s\)|[A-Za-z]{3,}+$)|\[)",  # f(x) and A[i], but not book(s)
            r"[\w)\]}](?:[=<>^*|+]|[!:+*/-]=|->)++[\w(\[{\x22'-]",  # x+1
            r"[A-Za-z]\+\+|\+\+[a-z]|\\[A-Za-z]",  # i++, \frac
            _MATHS,
        )
    )
)
_OPERATOR = regex.compile(r"(?V1)[\p{Sm}*^&!:]?[\p{Sm}*^&]|->")
_TWO_LETTER_WORDS = "am|an|as|at|be|by|do|go|he|if|in|is|it|me|my|no|of|on|or|so|to|up|us|we"
_OPERAND = regex.compile(
    rf"(?i)[(\[{{|-]*+(?!(?:{_TWO_LETTER_WORDS})\b)(?=\w)[\d.]*+[a-z]{{0,2}}\d*+(?:/\w\w?)?[)\]}}|]*+"
)
# One letter for each word: Notation, Operator, Weak operator (also a dash or a slash of prose) or Value.
# A capital is followed by one space; a small letter by punctuation, which ends the formula.
_FORMULA = regex.compile(r"[NV](?:[OW]++[NV])*+(?:[OW]++[nv])?|n")
_CLOSERS = {")": "(", "]": "[", "}": "{"}
_OPENERS = {opener: closer for closer, opener in _CLOSERS.items()}
# Longer words are data rather than notation, and are not trimmed a character at a time.
LONGEST_TRIM = 8


def notation_spans(text: str) -> Iterator[tuple[int, int]]:
    if not _HINT.search(text):
        return
    words = list(_WORD.finditer(text))
    kinds = ""
    for word, following in zip(words, [*words[1:], None], strict=False):
        open_ended = following and following.start() == word.end() + 1 and word[0][-1] not in ".,;:?"
        kind = "N" if word["delimited"] else _kind(word[0])
        kinds += kind if open_ended else kind.lower()
    for formula in _FORMULA.finditer(kinds):
        if formula[0].strip("VvW"):
            yield _trimmed(text, words[formula.start()].start(), words[formula.end() - 1].end())


def _kind(word: str) -> str:
    if word in ("-", "/"):
        return "W"
    if _OPERATOR.fullmatch(word):
        return "O"
    core = word[slice(*_trimmed(word, 0, len(word)))]
    return "N" if _NOTATION.search(core) else "V" if _OPERAND.fullmatch(core) else " "


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Leave out the sentence's own punctuation, quotes and brackets."""
    for _ in range(LONGEST_TRIM):
        span = text[start:end]
        first, last = span[:1], span[-1:]
        if not span:
            break
        closes_quotation = last in "\"'" and (first == last or span.count(last) % 2)
        if (
            last in ".,;:!?-"
            or closes_quotation
            or (last in _CLOSERS and span.count(last) > span.count(_CLOSERS[last]))
        ):
            end -= 1
        elif first in "\"',;:" or (first in _OPENERS and span.count(first) > span.count(_OPENERS[first])):
            start += 1
        else:
            break
    return start, end
