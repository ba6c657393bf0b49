"""Read a file as cues or blocks, and cut those into one language's sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas.errors import UnreadableError, UserError
from schemas.languages import get_language
from schemas.reading import Reading
from schemas.row import SENTENCES
from transforms.read.captions import spoken_columns, without_links
from transforms.read.credits import without_credits
from transforms.read.files import InputFile, read_whole
from transforms.read.reader import Block, Cue, Omission, RawFile, Reader
from transforms.read.registry import reader_named, reader_of
from transforms.text.normalise import normalise, normalise_plain
from transforms.text.segment import join_text
from transforms.text.sentences.annotations import preamble, without_annotations
from transforms.text.sentences.boundaries import sentence_starts
from transforms.text.sentences.fillers import without_fillers
from transforms.text.sentences.marks import BREAK
from transforms.text.sentences.pauses import with_pause_cuts

_DEFAULTS = Reading()
_HAS_CONTENT = re.compile(r"[^\W_]")


@dataclass(frozen=True)
class Contents:
    """A file's cues or its blocks, in whatever languages. Cues are as written, and blocks are normalised."""

    speech: bool
    cues: list[Cue] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)


def read_contents(
    file: InputFile,
    languages: tuple[str, ...],
    reading: Reading = _DEFAULTS,
    readers: Sequence[Reader] = (),
    cache: str | None = None,
) -> Contents:
    """`languages` are those that the file may be in, the likeliest first. `readers` are the user's own."""
    data = read_whole(file, reader_named(file.suffix, readers).max_bytes)
    raw = RawFile(data, file.suffix, languages, reading, cache)
    reader = reader_of(raw, readers)
    pieces = _users_pieces(reader, raw) if reader in readers else list(reader.read(raw))
    cues = [piece for piece in pieces if isinstance(piece, Cue)]
    blocks = [piece for piece in pieces if isinstance(piece, Block)]
    omissions = [piece for piece in pieces if isinstance(piece, Omission)]
    if len(pieces) - len(omissions) not in (len(cues), len(blocks)):
        raise UserError(f"{type(reader).__name__}.read must yield only cues or only blocks")
    if blocks:
        texts = normalise_plain(pl.Series([block.text for block in blocks], dtype=pl.String))
        blocks = [block._replace(text=text) for block, text in zip(blocks, texts, strict=True) if text]
    return Contents(reader.speech, without_credits(cues) if reader.speech else cues, blocks, omissions)


def _users_pieces(reader: Reader, file: RawFile) -> list[Cue | Block | Omission]:
    """Whatever a user's reader raises costs only this file."""
    try:
        return list(reader.read(file))
    except UserError:
        raise
    except Exception as error:
        raise UnreadableError(f"{type(reader).__name__} raised {type(error).__name__}: {error}") from None


def cut_sentences(contents: Contents, language: str, reading: Reading = _DEFAULTS) -> pl.DataFrame:
    """Return `SENTENCES`. `paragraph` is the index of a sentence's block."""
    # The text has a line for each cue or block, and every edit keeps their number.
    times = None
    if contents.cues:
        texts, times = spoken_columns(contents.cues)
        text = "\n".join(without_links(normalise(pl.Series(texts, dtype=pl.String)).to_list()))
    else:
        text = f"\n{BREAK}".join("" if block.kind in ("comment", "title") else block.text for block in contents.blocks)
    if contents.speech:
        text = without_annotations(text)
        if reading.remove_fillers:
            text = without_fillers(text, language)
    sentences = _sentences(text, times, language, contents.speech)
    if not sentences:
        raise UnreadableError("no speech in it" if contents.speech else "no text in it")
    if times is None:
        sentences["recognised"] = np.array([block.recognised for block in contents.blocks])[sentences["paragraph"]]
    nulls = [None] * len(sentences["text"])
    return pl.DataFrame([pl.Series(name, sentences.get(name, nulls), dtype) for name, dtype in SENTENCES.items()])


def _sentences(text: str, times: NDArray[np.float64] | None, language: str, speech: bool) -> dict[str, Any]:
    """Some columns of `SENTENCES`, or none if there is no sentence."""
    lengths = np.fromiter(map(len, text.split("\n")), np.int64)
    line_ends = np.cumsum(lengths + 1) - 1
    pauses = {}
    if times is not None and len(times):
        spoken = lengths > 0
        offsets, times = np.column_stack([line_ends - lengths, line_ends])[spoken], times[spoken]
        pauses = dict(zip(offsets[1:, 0].tolist(), np.maximum(times[1:, 0] - times[:-1, 1], 0).tolist(), strict=True))
    cuts = sentence_starts(text, language)
    texts, spans = _cut(text, with_pause_cuts(text, cuts, pauses, language) if speech else cuts, language)
    if speech:
        notice = preamble(texts)
        del texts[notice.start : notice.stop], spans[notice.start : notice.stop]
    if not texts:
        return {}
    if times is None:
        return {"text": texts, "paragraph": np.searchsorted(line_ends, np.array(spans)[:, 0]).astype(np.int32)}
    # Within a cue, time passes evenly over the characters.
    seconds = np.interp(spans, offsets.ravel(), times.ravel()).round(3)
    return {"text": texts, "start": seconds[:, 0], "end": seconds.max(axis=1)}


def _cut(text: str, cuts: list[int], language: str) -> tuple[list[str], list[tuple[int, int]]]:
    """Return the pieces that hold a letter or a digit, and where each starts and ends."""
    flat = text.replace("\n", " ").replace(BREAK, " ")
    spaced = get_language(language).spaced
    texts, spans = [], []
    for start, end in pairwise([*cuts, len(text)]):
        piece = flat[start:end].lstrip(" ,;，、،")
        sentence = piece.rstrip()
        if _HAS_CONTENT.search(sentence):
            spans.append((end - len(piece), end - len(piece) + len(sentence)))
            if not spaced:
                sentence = join_text(map(str.strip, text[slice(*spans[-1])].split("\n")), language)
            texts.append(" ".join(sentence.split()) if "  " in sentence or not spaced else sentence)
    return texts, spans
