"""Translate text line by line, or subtitles into subtitles with the same timing."""

import argparse
import io
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import langcodes
import polars as pl

from schemas import limits
from schemas.errors import UnreadableError, UserError
from schemas.languages import language_code
from schemas.options import load_settings
from schemas.settings import Settings
from transforms import storage
from transforms.read.files import decode, encoding_of, open_bytes
from transforms.read.named_file import named_file
from transforms.read.subtitles import parse_cues
from transforms.read.tables import TABLE_FORMATS
from transforms.text.normalise import normalise
from transforms.text.terms import read_glossary
from transforms.translate.cues import Transcript, write_cues
from transforms.translate.desk import Desk
from transforms.translate.load import load_translator, require_direction
from transforms.translate.price import quote, spare_characters

SUBTITLE_FORMATS = ("srt", "vtt", "webvtt", "sbv", "json3")
# A local model gets this many lines at a time, so that output starts early and memory stays flat.
BLOCK_LINES = 4096
# How a PDF starts, and a zip file such as a Word document.
_DOCUMENTS = (b"%PDF-", b"PK\3\4")
_SUBTITLES = re.compile(r"\s*(?:(?P<vtt>WEBVTT)|\d+\s+[\d:,.]+ *-->)")


def main(argv: Sequence[str]) -> None:
    options = _parser().parse_args(argv)
    given = {"limit": options.limit, "estimate": options.estimate or None}
    settings = load_settings(Settings, options.config, options.set, given)
    path = options.input or options.file
    if path and options.output and storage.absolute(path) == storage.absolute(options.output):
        raise UserError(f"{path} would be overwritten: choose another --output")
    try:
        with ExitStack() as stack:
            _run(_desk(options, settings), *_open(path, stack), options.output, settings)
    except UnreadableError as error:
        raise UserError(f"{path or 'standard input'}: {error}") from None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="edu-corpus translate", description=__doc__)
    files = parser.add_mutually_exclusive_group()
    files.add_argument("file", nargs="?", metavar="FILE", help="text or subtitles; standard input by default")
    files.add_argument("--input", metavar="FILE", help="the same as FILE")
    add = parser.add_argument
    add("--output", metavar="FILE", help="standard output by default; .srt, .vtt or .sbv sets the subtitles' format")
    add("--model", required=True, metavar="SPEC", help="indictrans2, nllb, a model's name or folder, google:PROJECT")
    add("--from", dest="source", required=True, metavar="LANGUAGE")
    add("--to", dest="target", required=True, metavar="LANGUAGE")
    add("--limit", metavar="N", help="translate only the first N lines or cues")
    add("--estimate", action="store_true", help="print the size and price, and stop")
    add("--config", metavar="FILE", help="settings as TOML, of which `translate` and `cache` apply")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting, such as translate.beam=1")
    return parser


def _desk(options: argparse.Namespace, settings: Settings) -> Desk:
    source, target = _language(options.source), _language(options.target)
    glossary = read_glossary(settings.translate.glossary)
    cache = settings.cache or storage.default_cache()
    translator = load_translator(options.model, settings.translate, cache)
    require_direction(translator, source, target)
    return Desk(translator, source, target, settings.translate, cache, glossary)


def _language(label: str) -> str:
    """A model may know languages that corpora are not built in."""
    if code := language_code(label):
        return code
    if not (re.fullmatch(r"[a-z]{2,3}", label) and langcodes.tag_is_valid(label)):
        raise UserError(f"unknown language {label!r}: give its code, such as hi or de")
    return label


def _open(path: str | None, stack: ExitStack) -> tuple[TextIO, str]:
    """Return the text and its format, which on standard input is told from its start."""
    raw: Any
    if path is None or path == "-":
        raw, suffix = io.FileIO(sys.stdin.fileno(), closefd=False), ""
    else:
        file = named_file(path)
        raw, suffix = stack.enter_context(open_bytes(file)), file.suffix
    data = io.BufferedReader(raw, limits.MEGABYTE)
    head = data.peek()
    if suffix in TABLE_FORMATS or head.startswith(_DOCUMENTS):
        raise UnreadableError("is neither lines of text nor subtitles. `build --translator` reads PDFs and tables")
    if not suffix and (start := _SUBTITLES.match(decode(head))):
        suffix = "vtt" if start["vtt"] else "srt"
    # A stray carriage return inside a line must not shift the lines after it.
    return io.TextIOWrapper(data, encoding_of(head), "replace", newline="\n" if b"\n" in head else None), suffix


def _run(desk: Desk, stream: TextIO, suffix: str, output: str | None, settings: Settings) -> None:
    transcript = _transcript(stream, suffix, desk.source, settings.limit) if suffix in SUBTITLE_FORMATS else None
    blocks: Iterable[list[str]] = [transcript.sentences] if transcript else _blocks(stream, settings.limit)
    if settings.estimate or desk.translator.dollars_per_million_characters:
        blocks = [list(chain.from_iterable(blocks))]
        sentences, characters = desk.cost(blocks[0])
        print(quote(desk.translator, sentences, characters), file=sys.stdout if settings.estimate else sys.stderr)
        if settings.estimate:
            return
        spare_characters(desk.translator, characters, settings.translate)
        desk.allowance = settings.translate.budget
    if (named := Path(output or "").suffix[1:].lower()) in SUBTITLE_FORMATS:
        suffix = named
    with storage.writing(output) if output else nullcontext(sys.stdout.buffer) as file:
        for texts in _translations(desk, blocks, keep_source=transcript is not None):
            text = write_cues(transcript.retold(texts), suffix) if transcript else "".join(f"{t}\n" for t in texts)
            file.write(text.encode())
            file.flush()


def _transcript(stream: TextIO, suffix: str, language: str, limit: int | None) -> Transcript:
    text = stream.read(limits.TRACK_BYTES)
    if stream.read(1):
        raise UnreadableError(f"larger than the limit of {limits.TRACK_BYTES // limits.MEGABYTE} MB for subtitles")
    return Transcript(parse_cues(text, suffix)[:limit], language)


def _blocks(stream: TextIO, limit: int | None) -> Iterator[list[str]]:
    lines = islice(iter(lambda: stream.readline(limits.LINE_BYTES), ""), limit)
    while block := list(islice(lines, 1 if stream.isatty() else BLOCK_LINES)):
        if max(map(len, block)) == limits.LINE_BYTES:
            raise UnreadableError(f"has a line longer than the limit of {limits.LINE_BYTES // limits.MEGABYTE} MB")
        yield normalise(pl.Series(block)).to_list()


def _translations(desk: Desk, blocks: Iterable[list[str]], keep_source: bool) -> Iterator[list[str]]:
    """Name each fault on standard error. A line that fails stays empty; a subtitle keeps its source."""
    number = 0
    tally: Counter[str] = Counter()
    for block in blocks:
        outcomes = desk.translate(block)
        for outcome in outcomes:
            number += 1
            tally.update(tried=bool(outcome.sentence), made=bool(outcome.text), terms=len(outcome.terms))
            tally.update(kept=outcome.terms_kept)
            if outcome.reason:
                print(f"{'sentence' if keep_source else 'line'} {number}: {outcome.detail}", file=sys.stderr)
        yield [outcome.text or (outcome.sentence if keep_source else "") for outcome in outcomes]
    if tally["tried"] and not tally["made"]:
        raise UserError(f"{desk.translator.name} translated nothing")
    if tally["terms"]:
        print(f"terms kept: {tally['kept']:,} of {tally['terms']:,}", file=sys.stderr)
