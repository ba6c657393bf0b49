"""Keep e-mail addresses out of a page that gets published."""

import regex

MASK = "[e-mail]"
MOST_LETTERS = 400

_NAME, _LABEL = r"[\w.+'-]{1,64}", r"[\w-]{1,63}"
_AT, _DOT = r"(?:[@＠]|%40|\s?[\[(]at[\])]\s?)", r"(?:\.|\s?[\[(]dot[\])]\s?)"
_ADDRESS = regex.compile(
    rf"{_NAME}{_AT}(?:{_LABEL}{_DOT}){{1,8}}[\p{{L}}\p{{M}}]{{2,24}}"
    # A tokeniser leaves spaces in an address. A matrix product has them too, so the ending must be a usual one.
    rf"|(?:{_LABEL} [._] ){{0,3}}{_NAME} ?@ ?(?:{_LABEL} ?\. ?){{1,8}}(?:com|org|net|edu|gov|info|in|bd|pk|np|lk|uk)\b",
    regex.IGNORECASE,
)
_SIGN = regex.compile(_AT, regex.IGNORECASE)


def mask(text: str) -> str:
    return _ADDRESS.sub(MASK, text) if _SIGN.search(text) else text


def shorten(text: str) -> str:
    """Never within an address, whose first half could no longer be recognised."""
    if len(text) <= MOST_LETTERS:
        return text
    found = _ADDRESS.finditer(text[: 2 * MOST_LETTERS]) if _SIGN.search(text) else ()
    end = max([MOST_LETTERS, *(match.end() for match in found if match.start() < MOST_LETTERS)])
    return f"{text[:end]}…"
