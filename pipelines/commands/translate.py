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

from schemas import limits
from schemas.errors import UnreadableError, UserError
from schemas.languages import required_language, use_languages
from schemas.options import load_settings
from schemas.settings import Settings
from transforms import storage
from transforms.read.files import decode, encoding_of, open_bytes
from transforms.read.named_file import named_file
from transforms.read.registry import SUBTITLE_FORMATS
from transforms.read.subtitles import parse_cues
from transforms.read.tables import TABLE_FORMATS
from transforms.text.terms import read_glossary
from transforms.translate.cues import WRITTEN_FORMATS, Transcript, write_cues
from transforms.translate.load import SPEC_HELP, load_translator, require_direction
from transforms.translate.price import approve, quote
from transforms.translate.sentences import SentenceTranslator
from transforms.translate.texts import cost_of_lines, script_warning, sentences_of_lines, translate_lines

# A local model gets this many lines at a time, so that output starts early and memory stays flat.
BLOCK_LINES = 4096
# How a PDF starts, and a zip file such as a Word document.
_DOCUMENTS = (b"%PDF-", b"PK\3\4")
_SUBTITLES = re.compile(r"\s*(?:(?P<vtt>WEBVTT)|\d+\s+[\d:,.]+ *-->)")

# Lines, each as its sentences.
Block = list[list[str]]


def main(argv: Sequence[str]) -> None:
    options = _parser().parse_args(argv)
    given = {"limit": options.limit, "estimate": options.estimate or None}
    settings = load_settings(Settings, options.config, options.set, given)
    use_languages(settings.language_files)
    path = options.input or options.file
    if path and options.output and storage.absolute(path) == storage.absolute(options.output):
        raise UserError(f"{path} would be overwritten: choose another --output")
    if (written := _suffix(options.output)) in SUBTITLE_FORMATS and written not in WRITTEN_FORMATS:
        raise UserError(f"subtitles cannot be written as .{written}: name --output .srt, .vtt or .sbv")
    try:
        with ExitStack() as stack:
            _run(_translator(options, settings), *_open(path, stack), options.output, settings)
    except UnreadableError as error:
        raise UserError(f"{path or 'standard input'}: {error}") from None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="edu-corpus translate", description=__doc__)
    files = parser.add_mutually_exclusive_group()
    files.add_argument("file", nargs="?", metavar="FILE", help="text or subtitles; standard input by default")
    files.add_argument("--input", metavar="FILE", help="the same as FILE")
    add = parser.add_argument
    add("--output", metavar="FILE", help="standard output by default; .srt, .vtt or .sbv sets the subtitles' format")
    add("--model", required=True, metavar="SPEC", help=SPEC_HELP)
    add("--from", dest="source", required=True, metavar="LANGUAGE")
    add("--to", dest="target", required=True, metavar="LANGUAGE")
    add("--limit", metavar="N", help="translate only the first N lines or cues")
    add("--estimate", action="store_true", help="print the size and price, and stop")
    add("--config", metavar="FILE", help="settings as TOML, of which `translate` and `cache` apply")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting, such as translate.beam=1")
    return parser


def _translator(options: argparse.Namespace, settings: Settings) -> SentenceTranslator:
    source, target = required_language(options.source), required_language(options.target)
    glossary = read_glossary(settings.translate.glossary, (source, target))
    cache = settings.cache or storage.default_cache()
    translator = load_translator(options.model, settings.translate, cache)
    require_direction(translator, source, target)
    return SentenceTranslator(translator, source, target, settings.translate, cache, glossary)


def _suffix(path: str | None) -> str:
    return Path(path or "").suffix[1:].lower()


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


def _run(direction: SentenceTranslator, stream: TextIO, suffix: str, output: str | None, settings: Settings) -> None:
    transcript = _transcript(stream, suffix, direction.source, settings.limit) if suffix in SUBTITLE_FORMATS else None
    blocks: Iterable[Block] = [transcript.lines] if transcript else _blocks(stream, direction.source, settings.limit)
    if settings.estimate or direction.translator.budget(settings.translate.budget) is not None:
        blocks = [list(chain.from_iterable(blocks))]
        workload = cost_of_lines(direction, blocks[0])
        if settings.estimate:
            print(quote(direction.translator, *workload))
            return
        direction.allowance = approve(direction.translator, workload, settings.translate.budget)
    if _suffix(output) in WRITTEN_FORMATS:
        suffix = _suffix(output)
    with storage.writing(output) if output else nullcontext(sys.stdout.buffer) as file:
        for texts in _translations(direction, blocks, subtitles=transcript is not None):
            if transcript:
                file.write(write_cues(transcript.translated(texts, direction.target), suffix).encode())
            else:
                file.write("".join(f"{text}\n" for text in texts).encode())
            file.flush()


def _transcript(stream: TextIO, suffix: str, language: str, limit: int | None) -> Transcript:
    text = stream.read(limits.TRACK_BYTES)
    if stream.read(1):
        raise UnreadableError(f"larger than the limit of {limits.TRACK_BYTES // limits.MEGABYTE} MB for subtitles")
    return Transcript(parse_cues(text, suffix)[:limit], language)


def _blocks(stream: TextIO, language: str, limit: int | None) -> Iterator[Block]:
    lines = islice(iter(lambda: stream.readline(limits.LINE_BYTES), ""), limit)
    while block := list(islice(lines, 1 if stream.isatty() else BLOCK_LINES)):
        if max(map(len, block)) == limits.LINE_BYTES:
            raise UnreadableError(f"has a line longer than the limit of {limits.LINE_BYTES // limits.MEGABYTE} MB")
        yield sentences_of_lines(block, language)


def _translations(direction: SentenceTranslator, blocks: Iterable[Block], subtitles: bool) -> Iterator[list[str]]:
    """Name each fault on standard error. A line that fails altogether stays empty; a subtitle keeps its source."""
    number = 0
    tally: Counter[str] = Counter()
    for block in blocks:
        if warning := script_warning(block, direction.source):
            print(warning, file=sys.stderr)
        lines = translate_lines(direction, block)
        for line in lines:
            number += 1
            for made in line.sentences:
                tally.update(tried=1, made=bool(made.text), terms=len(made.terms), kept=made.terms_kept)
                if made.reason:
                    print(f"{'sentence' if subtitles else 'line'} {number}: {made.detail}", file=sys.stderr)
        yield ["" if line.failed and not subtitles else line.text for line in lines]
    if tally["tried"] and not tally["made"]:
        raise UserError(f"{direction.translator.name} translated nothing")
    if tally["terms"]:
        print(f"terms kept: {tally['kept']:,} of {tally['terms']:,}", file=sys.stderr)
