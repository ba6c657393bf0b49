"""Decide what a table's columns hold."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from schemas.errors import UnreadableError
from schemas.languages import BUILT_IN_LANGUAGES, column_language
from schemas.row import ORIGINS, row_schema
from transforms.read.faults import FAULT
from transforms.text.normalise import where_unclean

# How far down a header may lie, not counting empty rows.
HEADER_ROWS = 50
# The start of a text that a spreadsheet would run. Apostrophes count too, so that adding one can be undone.
FORMULA = r"'*[=+\-@\t\r]"
# Hugging Face keeps the languages inside this column.
NESTED = "translation"

# Other tables use these names for other things.
_OWN_COLUMNS = {"id", "document", "position", "source", "start", "end", "score"}
# As in `english_sentence`, `text_en` and `Target (Hindi)`.
_PADDING = re.compile(r"(?<![^\W_])(?:text|sentences?|translation|source|target|src|tgt)(?![^\W_])")
_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_NAMES_SHOWN, _NAME_LENGTH_SHOWN = 12, 30
# Longer cells are not column names, and need not be searched.
_NAME_LENGTH = 200


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name[:_NAME_LENGTH]).replace("\ufeff", "").casefold().split())


def _unpadded(key: str) -> str:
    return _PADDING.sub("", key).strip(" _-.:()[]")


@dataclass(frozen=True)
class Wanted:
    languages: tuple[str, ...]
    # The user's own column names, each with its language.
    columns: Mapping[str, str]
    # Whether the text may show what columns hold, where no header does.
    guess: bool = False

    def claims(self, names: Sequence[str]) -> dict[str, list[int]]:
        """Return each language's columns: those the user named, or else plain names, or else padded ones."""
        keys = [_key(name) for name in names]
        known = tuple(dict.fromkeys((*self.languages, *BUILT_IN_LANGUAGES)))
        given = {_key(name): language for name, language in self.columns.items()}
        rankings = (
            [given.get(key) for key in keys],
            [None if key in given else column_language(key, known) for key in keys],
            [None if key in given else column_language(_unpadded(key), known) for key in keys],
        )
        claims: dict[str, list[int]] = {}
        for codes in rankings:
            for language in set(codes).difference(claims):
                if language:
                    claims[language] = [index for index, code in enumerate(codes) if code == language]
        return claims

    def candidates(self, names: Sequence[str]) -> dict[str, list[int]]:
        """Return the indices of the names that stand for each column of the row schema."""
        claims = self.claims(names)
        found = {language: claims[language] for language in self.languages if language in claims}
        if not found:
            raise self.not_found(names)
        texts = {index for indices in claims.values() for index in indices}
        keys = {_key(name): index for index, name in enumerate(names) if index not in texts}
        ours = is_earlier_build(keys)
        for name in row_schema(tuple(found)):
            if name in keys and name not in found and (ours or name not in _OWN_COLUMNS):
                found[name] = [keys[name]]
        return found

    def choose(self, names: Sequence[str]) -> dict[str, int]:
        """Return the index of each column of the row schema, in a table whose rows all have these names."""
        found = self.candidates(names)
        for language, indices in found.items():
            if len(indices) > 1:
                raise rivals(language, [names[index] for index in indices])
        return {name: index for name, (index,) in found.items()}

    def header(self, rows: Sequence[Sequence[str]]) -> int | None:
        """Return which of a table's first rows names the most languages, or None if none is a header."""
        best, most, widest = None, 0, 0
        for index, row in enumerate(rows):
            named, filled = len(self.claims(row)), sum(bool(cell.strip()) for cell in row)
            # Below a row as wide as itself, a lone `Hi` or `Ben` is text.
            if named > most and (named > 1 or filled > widest):
                best, most = index, named
            widest = max(widest, filled)
        if best is None:
            return None
        # Tatoeba's tables have no header, but each row starts with the codes of its languages.
        first = min(min(indices) for indices in self.claims(rows[best]).values())
        below = rows[best + 1 : best + 4]
        is_label = below and all(row != rows[best] and row[: first + 1][-1] == rows[best][first] for row in below)
        return None if is_label else best

    def not_found(self, names: Sequence[str]) -> UnreadableError:
        if not any(name.strip() for name in names):
            return UnreadableError("has no rows")
        return UnreadableError(
            f"no column for {', '.join(self.languages)} among {_shown(names)}: "
            "head the columns with their languages, or map their names or numbers in the setting source.columns"
        )


def rivals(language: str, names: Sequence[str]) -> UnreadableError:
    return UnreadableError(
        f"more than one column holds {language} ({_shown(names)}): "
        "keep one, or name the right one in the setting source.columns"
    )


def is_earlier_build(names: Collection[str]) -> bool:
    return {"id", "document", "position"} <= set(names) and any(name.endswith("_origin") for name in names)


def without_empty_rows(rows: pl.DataFrame) -> pl.DataFrame:
    filled = (column.str.contains(r"\S") if column.dtype == pl.String else column.is_not_null() for column in rows)
    return rows.filter(pl.any_horizontal(filled))


def typed(rows: pl.DataFrame, languages: tuple[str, ...], first_position: int) -> pl.DataFrame:
    """Cast to the row schema's types, and number the rows that have no position."""
    schema = row_schema(languages)
    rows = rows.with_columns(
        _cast(column, schema[column.name], column.name in languages) for column in rows if column.name != FAULT
    )
    counted = pl.int_range(first_position, first_position + len(rows), eager=True)
    return rows.with_columns(position=rows["position"].fill_null(counted) if "position" in rows else counted)


def _cast(column: pl.Series, dtype: pl.DataType, is_text: bool) -> pl.Series:
    if column.dtype == pl.String and dtype.is_numeric():
        # A spreadsheet may have saved 1.5 as 1,5 and pandas 7 as 7.0.
        column = column.str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
    if column.dtype == pl.String and dtype == pl.Boolean:
        return column.str.strip_chars().str.to_lowercase().replace_strict(_TRUTH, default=None, return_dtype=dtype)
    if column.dtype.is_float():
        column = column.fill_nan(None)
    column = column.cast(dtype, strict=False)
    if is_text or dtype != pl.String:
        return column
    if column.name.endswith("_origin"):
        origins = column.str.strip_chars().str.to_lowercase()
        return origins.set(~origins.is_in(ORIGINS), None)
    # A document keeps its name, by which its split is remembered.
    if column.name != "document":
        column = where_unclean(column, lambda texts: texts.str.strip_chars().str.normalize("NFC"))
    return column.replace("", None)


def _shown(names: Sequence[str]) -> str:
    shown = [repr(name[:_NAME_LENGTH_SHOWN]) for name in names if name.strip()]
    return ", ".join(shown[:_NAMES_SHOWN]) + (", ..." if len(shown) > _NAMES_SHOWN else "")
