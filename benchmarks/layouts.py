"""The same sentences in each format that a build reads, to time its readers."""

import json
import zipfile
from collections.abc import Callable, Iterator
from html import escape
from pathlib import Path

import polars as pl
import pysubs2

from benchmarks.inputs import LECTURE_SENTENCES, SENTENCE_SECONDS

PARAGRAPH_SENTENCES = 5
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_RELATIONSHIPS = """<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="main" Target="word/document.xml"
Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>"""


def _paragraphs(sentences: list[str]) -> Iterator[str]:
    return (" ".join(sentences[at : at + PARAGRAPH_SENTENCES]) for at in range(0, len(sentences), PARAGRAPH_SENTENCES))


def _subtitles(path: Path, sentences: list[str]) -> None:
    cues, length = pysubs2.SSAFile(), int(SENTENCE_SECONDS * 1000)
    cues.events = [pysubs2.SSAEvent(n * length, (n + 1) * length, text) for n, text in enumerate(sentences)]
    cues.save(str(path))


def _whisper(path: Path, sentences: list[str]) -> None:
    times = [number * SENTENCE_SECONDS for number in range(len(sentences) + 1)]
    segments = [{"start": times[n], "end": times[n + 1], "text": text} for n, text in enumerate(sentences)]
    path.write_text(json.dumps({"text": "", "segments": segments}))


def _plain(path: Path, sentences: list[str]) -> None:
    path.write_text("\n\n".join(_paragraphs(sentences)))


def _html(path: Path, sentences: list[str]) -> None:
    body = "".join(f"<p>{escape(text)}</p>" for text in _paragraphs(sentences))
    path.write_text(f'<!doctype html><meta charset="utf-8"><main>{body}</main>')


def _notebook(path: Path, sentences: list[str]) -> None:
    cells = [{"cell_type": "markdown", "source": [text]} for text in _paragraphs(sentences)]
    path.write_text(json.dumps({"nbformat": 4, "cells": cells}))


def _word(path: Path, sentences: list[str]) -> None:
    body = "".join(f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>" for text in _paragraphs(sentences))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", _RELATIONSHIPS)
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>')


DOCUMENTS: dict[str, Callable[[Path, list[str]], None]] = {
    **dict.fromkeys(("srt", "ass", "ttml"), _subtitles),
    "json": _whisper,
    **dict.fromkeys(("txt", "md"), _plain),
    "html": _html,
    "ipynb": _notebook,
    "docx": _word,
}


def write_documents(pairs: pl.DataFrame, suffix: str, folder: Path) -> None:
    folder.mkdir()
    for number, lecture in enumerate(pairs.iter_slices(LECTURE_SENTENCES)):
        for column in lecture:
            DOCUMENTS[suffix](folder / f"lecture{number}.{column.name}.{suffix}", column.to_list())


def _units(pairs: pl.DataFrame, unit: str) -> str:
    return "".join(unit.format(*map(escape, pair)) for pair in pairs.iter_rows())


def _tmx(path: Path, pairs: pl.DataFrame) -> None:
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="hi"><seg>{}</seg></tuv></tu>\n'
    path.write_text(f'<tmx version="1.4"><body>{_units(pairs, unit)}</body></tmx>')


def _xliff(path: Path, pairs: pl.DataFrame) -> None:
    units = _units(pairs, "<trans-unit><source>{}</source><target>{}</target></trans-unit>\n")
    path.write_text(f'<xliff><file source-language="en" target-language="hi"><body>{units}</body></file></xliff>')


def _catalogue(path: Path, pairs: pl.DataFrame) -> None:
    quoted = ([json.dumps(text, ensure_ascii=False) for text in pair] for pair in pairs.iter_rows())
    entries = "".join(f"\nmsgid {source}\nmsgstr {target}\n" for source, target in quoted)
    path.write_text(f'msgid ""\nmsgstr "Language: hi\\nContent-Type: text/plain; charset=UTF-8\\n"\n{entries}')


BITEXTS: dict[str, Callable[[Path, pl.DataFrame], None]] = {
    "tsv": lambda path, pairs: pairs.write_csv(path, separator="\t"),
    "tsv.zst": lambda path, pairs: pairs.write_csv(path, separator="\t", compression="zstd"),
    "jsonl": lambda path, pairs: pairs.write_ndjson(path),
    "parquet": lambda path, pairs: pairs.write_parquet(path),
    "tmx": _tmx,
    "xliff": _xliff,
    "po": _catalogue,
}
