"""JSON Lines. Records need not all have the same keys."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from schemas.errors import UnreadableError
from transforms.read.blocks import line_blocks, split_lines
from transforms.read.files import InputFile
from transforms.read.tables.columns import NESTED, Wanted, rivals

# A key, or `translation` and a key inside it.
Path = tuple[str, ...]

# A file with more keys than this uses them as data, and the later ones are not column names.
MOST_KEYS = 200
_KEY_END = r'"\s*:'
_EMPTY_RECORD = r'^(?:[\s{},]|"[^"]*"\s*:\s*(?:null|"\s*"|\{))*$'


def read_jsonl(file: InputFile, wanted: Wanted) -> Iterator[pl.DataFrame]:
    paths = _paths(file)
    found = wanted.candidates([path[-1] for path in paths])
    sources = {name: [paths[index] for index in indices] for name, indices in found.items()}
    used = [path for candidates in sources.values() for path in candidates]
    for lines in _lines(file):
        values = _values(lines, used)
        yield pl.DataFrame({name: _one_of(name, {path: values[path] for path in sources[name]}) for name in sources})


def _lines(file: InputFile) -> Iterator[pl.DataFrame]:
    """Yield the `text` and `line` of the records that hold something."""
    done = 0
    for texts in map(split_lines, line_blocks(file)):
        lines = texts.to_frame("text").with_row_index("line", done + 1)
        yield lines.filter(~texts.str.contains(_EMPTY_RECORD))
        done += len(texts)


def _paths(file: InputFile) -> list[Path]:
    """Find the keys of the whole file, parsing only the records that may have a new one."""
    paths: dict[Path, None] = {}
    keys: set[str] = set()
    for lines in _lines(file):
        if keys:
            known = "|".join(pl.escape_regex(json.dumps(key, ensure_ascii=False)[:-1]) for key in keys)
            texts = lines["text"].str
            lines = lines.filter(texts.count_matches(_KEY_END) > texts.count_matches(f"(?:{known}){_KEY_END}"))
        for line, text in lines.iter_rows():
            record = _parse(line, text)
            paths.update(dict.fromkeys(_flatten(record)))
            keys.update(record, *(inner for inner in record.values() if isinstance(inner, dict)))
            if len(keys) > MOST_KEYS:
                return list(paths)
    return list(paths)


def _parse(line: int, text: str) -> dict[str, Any]:
    try:
        record = json.loads(text.removeprefix("\ufeff"), parse_int=str, parse_float=str, strict=False)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise UnreadableError(f"line {line} is not a JSON object: a .jsonl file has one whole object on each line")
    return record


def _flatten(record: dict[str, Any]) -> dict[Path, Any]:
    values: dict[Path, Any] = {}
    for key, value in record.items():
        if key.lower() == NESTED and isinstance(value, dict):
            values |= {(key, inner): text for inner, text in value.items()}
        else:
            values[key,] = value
    return values


def _values(lines: pl.DataFrame, paths: list[Path]) -> dict[Path, pl.Series]:
    """Return the value at each path as text."""
    fields: dict[str, Any] = {path[0]: pl.String for path in paths}
    for outer in {path[0] for path in paths if path[1:]}:
        fields[outer] = pl.Struct({path[1]: pl.String for path in paths if path[1:] and path[0] == outer})
    try:
        records = lines["text"].str.json_decode(pl.Struct(fields)).struct
        return {path: records[path[0]].struct[path[1]] if path[1:] else records[path[0]] for path in paths}
    except pl.exceptions.PolarsError:
        # Python's parser names a faulty line, and takes what Python's writer gives: NaN, and lone surrogates.
        parsed = [(line, _flatten(_parse(line, text))) for line, text in lines.iter_rows()]
        return {
            path: pl.Series([_text(line, path, record.get(path)) for line, record in parsed], dtype=pl.String)
            for path in paths
        }


def _text(line: int, path: Path, value: Any) -> str | None:
    if isinstance(value, list | dict):
        raise UnreadableError(f"line {line}: {path[-1]!r} holds a list or an object, not text")
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return json.dumps(value) if isinstance(value, bool) else None


def _one_of(language: str, spellings: dict[Path, pl.Series]) -> pl.Series:
    """Records may spell a language's key differently, but one record may not give it two texts."""
    merged, *others = spellings.values()
    for other in others:
        if (merged != other).any():
            raise rivals(language, [".".join(path) for path in spellings])
        merged = merged.fill_null(other)
    return merged
