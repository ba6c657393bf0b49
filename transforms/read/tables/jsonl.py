"""JSON Lines. Records need not all have the same keys."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import polars as pl

from transforms.read.blocks import TOO_LONG, ByteSpan, line_pieces, plain_start, split_lines, too_long
from transforms.read.faults import FAULT, refuse_mostly_faults
from transforms.read.files import InputFile
from transforms.read.ranges import WHOLE_FILE, Cut, Range, ranges_between
from transforms.read.tables.columns import NESTED, Wanted, rivals

# A key, or `translation` and a key inside it.
Path = tuple[str, ...]

# A file with more keys than this uses them as data, and the later ones are not column names.
MOST_KEYS = 200
_KEY_END = r'"\s*:'
_EMPTY_RECORD = r'^(?:[\s{},\[\]]|"[^"]*"\s*:\s*(?:null|"\s*"|\{))*$'


def read_jsonl(file: InputFile, wanted: Wanted, part: Range = WHOLE_FILE) -> Iterator[pl.DataFrame]:
    paths = list(part.keys) or _first_pass(file, WHOLE_FILE)[0]
    found = wanted.candidates([path[-1] for path in paths])
    sources = {name: [paths[index] for index in indices] for name, indices in found.items()}
    used = [path for candidates in sources.values() for path in candidates]
    for lines, _ in _lines(file, part):
        values, faults = _values(lines, used)
        columns = {}
        for name, spellings in sources.items():
            columns[name], differing = _one_of([values[path] for path in spellings])
            if differing.any():
                cause = rivals(name, [".".join(path) for path in spellings])
                faults = faults.zip_with(~differing, "line " + lines["line"].cast(pl.String) + f": {cause}")
        rows = pl.DataFrame(columns)
        if faults.count():
            # A row with no text would count in no corpus.
            first = rows.to_series(0)
            shown = first.zip_with(faults.is_null() | (first.fill_null("") != ""), lines["text"])
            rows = rows.with_columns(shown, faults.alias(FAULT))
        yield rows


def jsonl_ranges(file: InputFile, wanted: Wanted, range_rows: int) -> list[Range]:
    if (start := plain_start(file)) is None:
        return [WHOLE_FILE]
    paths, cuts = _first_pass(file, Range(spans=(ByteSpan(start),)))
    return [replace(part, keys=tuple(paths)) for part in ranges_between(cuts, start, range_rows)]


def _lines(file: InputFile, part: Range) -> Iterator[tuple[pl.DataFrame, Cut]]:
    """Yield the `text` and `line` of the records that hold something."""
    line = part.first_line
    for data, end in line_pieces(file, part.span):
        texts = split_lines(data)
        lines = texts.to_frame("text").with_row_index("line", line).filter(~texts.str.contains(_EMPTY_RECORD))
        line += len(texts)
        yield lines, Cut(len(lines), end, line)


def _first_pass(file: InputFile, part: Range) -> tuple[list[Path], list[Cut]]:
    """Find the keys of the whole file, parsing only the records that may have a new one."""
    paths: dict[Path, None] = {}
    keys: set[str] = set()
    cuts = []
    for lines, cut in _lines(file, part):
        cuts.append(cut)
        if len(keys) > MOST_KEYS:
            continue
        if keys:
            known = "|".join(pl.escape_regex(json.dumps(key, ensure_ascii=False)[:-1]) for key in keys)
            texts = lines["text"].str
            lines = lines.filter(texts.count_matches(_KEY_END) > texts.count_matches(f"(?:{known}){_KEY_END}"))
        records = [_parse(line, text) for line, text in lines.iter_rows()]
        if not keys:
            refuse_mostly_faults(_faults(records).to_frame())
        for record in records:
            if isinstance(record, dict) and len(keys) <= MOST_KEYS:
                paths.update(dict.fromkeys(_flatten(record)))
                keys.update(record, *(inner for inner in record.values() if isinstance(inner, dict)))
    return list(paths), cuts


def _parse(line: int, text: str) -> dict[str, Any] | str:
    """Return the record, or what is wrong with it."""
    if text.startswith(TOO_LONG):
        return too_long(f"line {line}")
    with suppress(ValueError, RecursionError):
        # An array with a record on each line, as many programs write JSON, has commas between them.
        record = json.loads(text.strip("\ufeff \t,"), parse_int=str, parse_float=str, strict=False)
        if isinstance(record, dict):
            return record
    return f"line {line} is not a JSON object: a .jsonl file has one whole object on each line"


def _faults(records: list[dict[Any, Any] | str]) -> pl.Series:
    return pl.Series(FAULT, [record if isinstance(record, str) else None for record in records], dtype=pl.String)


def _flatten(record: dict[str, Any]) -> dict[Path, Any]:
    values: dict[Path, Any] = {}
    for key, value in record.items():
        if key.lower() == NESTED and isinstance(value, dict):
            values |= {(key, inner): text for inner, text in value.items()}
        else:
            values[key,] = value
    return values


def _values(lines: pl.DataFrame, paths: list[Path]) -> tuple[dict[Path, pl.Series], pl.Series]:
    """Return the value at each path as text, and each record's fault."""
    fields: dict[str, Any] = {path[0]: pl.String for path in paths}
    for outer in {path[0] for path in paths if path[1:]}:
        fields[outer] = pl.Struct({path[1]: pl.String for path in paths if path[1:] and path[0] == outer})
    with suppress(pl.exceptions.PolarsError):
        decoded = lines["text"].str.json_decode(pl.Struct(fields))
        if len(decoded) == len(lines) and not decoded.has_nulls():
            columns = decoded.struct
            values = {path: columns[path[0]].struct[path[1]] if path[1:] else columns[path[0]] for path in paths}
            return values, pl.repeat(None, len(lines), dtype=pl.String, eager=True)
    # Python's parser finds the faulty lines, and takes what Python's writer gives: NaN, and lone surrogates.
    records = [_flat_record(line, text, paths) for line, text in lines.iter_rows()]
    whole = [record if isinstance(record, dict) else {} for record in records]
    values = {path: pl.Series([_text(record.get(path)) for record in whole], dtype=pl.String) for path in paths}
    return values, _faults(records)


def _flat_record(line: int, text: str, paths: list[Path]) -> dict[Path, Any] | str:
    if isinstance(record := _parse(line, text), str):
        return record
    values = _flatten(record)
    for path in paths:
        if isinstance(values.get(path), list | dict):
            return f"line {line}: {path[-1]!r} holds a list or an object, not text"
    return values


def _text(value: Any) -> str | None:
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return json.dumps(value) if isinstance(value, bool) else None


def _one_of(spellings: list[pl.Series]) -> tuple[pl.Series, pl.Series]:
    """Records may spell a language's key differently. Also return which records give it two texts."""
    merged, *others = spellings
    differing = pl.repeat(False, len(merged), eager=True)
    for other in others:
        differing |= (merged != other).fill_null(False)
        merged = merged.fill_null(other)
    return merged, differing
