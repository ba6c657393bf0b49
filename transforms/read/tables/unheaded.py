"""Tell the languages of columns that no header names, from their text and the file's name."""

import re
from collections.abc import Sequence
from statistics import mode

import polars as pl

from schemas.languages import LATIN, get_language, language_code
from transforms.read.tables.columns import Wanted, rivals
from transforms.text.identify import identify, likely_language
from transforms.text.normalise import normalise_plain

# Enough for an identifier to be sure.
SAMPLE_ROWS = 200
# Scores, ids and credits have fewer letters among their characters.
LETTER_SHARE = 0.65
# Labels and credits begin alike in nearly every row.
OPENING_LETTERS, DISTINCT_OPENINGS_SHARE = 12, 0.25
MOST_TITLES = 5
# So that one long cell cannot outweigh the others.
SAMPLE_LETTERS = 100
OTHER_LANGUAGE = "?"

_HEADER_WORD = re.compile(
    r"(?:src|tgt|trg|source|target|original|translation|translated|reference|input|output|text|sent(?:ence)?s?|"
    r"lang(?:uage)?|col(?:umn)?|[\W_\d])+",
    re.IGNORECASE,
)
_ADDRESS = r"^\s*(?:https?://|www\.)\S*\s*$"


def title_count(rows: Sequence[Sequence[str]]) -> int:
    """How many rows at the top have one filled cell. With more than a few, they are prose and not titles."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[: MOST_TITLES + 1]]
    return next((index for index, count in enumerate(filled) if count > 1 and 2 * index <= len(rows)), 0)


def guessed_header(rows: Sequence[Sequence[str]], wanted: Wanted, file_name: str) -> list[str] | None:
    """Return a name for each column, or None unless they are translations in the wanted languages."""
    if not rows or not wanted.guess:
        return None
    numbers = [str(number + 1) for number in range(mode(map(len, rows)))]
    if wanted.claims(numbers):
        return numbers
    languages = column_languages(rows, wanted.languages, file_name)
    found = [language for language in languages if language in wanted.languages]
    if len(set(languages) - {""}) < 2 or len(set(found)) < min(2, len(wanted.languages)):
        return None
    for language in found:
        if found.count(language) > 1:
            raise rivals(language, [number for number, own in zip(numbers, languages, strict=True) if own == language])
    return [language if language in found else "" for language in languages]


def is_vague_header(row: Sequence[str], names: Sequence[str], wanted: Wanted) -> bool:
    """Whether a first row heads the text columns without naming their languages, as `src` and `tgt` do."""
    texts = [index for indices in wanted.claims(names).values() for index in indices]
    return all(index < len(row) and _HEADER_WORD.fullmatch(row[index][:100]) for index in texts) and any(
        character.isalpha() for index in texts for character in row[index]
    )


def column_languages(rows: Sequence[Sequence[str]], languages: tuple[str, ...], file_name: str) -> list[str]:
    """Each column's language. It is empty for scores, ids and credits, and starts with `?` if it is none of these."""
    width = mode(map(len, rows))
    columns = [
        normalise_plain(pl.Series(cells)) for cells in zip(*(row for row in rows if len(row) == width), strict=True)
    ]
    labels = re.split(r"[\W_]+", file_name)
    named = {code for label in labels if (code := language_code(label, languages))}
    found = [language_of(texts, languages, named) if _is_text(texts) else "" for texts in columns]
    # Beside a column of phrases, one of single words in the same language holds ids or labels.
    phrases = [texts.str.contains(" ").any() for texts in columns]
    with_phrases = {language for language, has in zip(found, phrases, strict=True) if has}
    return [
        language if has or language not in with_phrases else "" for language, has in zip(found, phrases, strict=True)
    ]


def _is_text(texts: pl.Series) -> bool:
    texts = texts.filter((texts != "") & ~texts.str.contains(_ADDRESS))
    letters, characters = (int(texts.str.count_matches(kind).sum()) for kind in (r"[\p{L}\p{M}]", r"\S"))
    openings = texts.str.slice(0, OPENING_LETTERS).n_unique()
    return letters > LETTER_SHARE * characters and openings > DISTINCT_OPENINGS_SHARE * len(texts)


def language_of(texts: pl.Series, languages: tuple[str, ...], named: set[str]) -> str:
    """A language that the file's name gives is believed, if it is the only such one in the text's script."""
    sample = texts.str.head(SAMPLE_LETTERS).str.join(" ").item()
    found = identify(sample, sorted(languages, key=lambda code: code not in named))
    if not (seen := found or likely_language(sample)):
        return OTHER_LANGUAGE
    same_script = [code for code in named if get_language(code).script == get_language(seen).script]
    if len(same_script) == 1 and get_language(seen).script != LATIN:
        return same_script[0]
    return found or OTHER_LANGUAGE + seen
