"""Read one language's track of a lecture as sentences."""

import re
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from schemas import limits
from schemas.errors import UnreadableError
from schemas.row import SENTENCES
from transforms.read.captions import spoken_pieces
from transforms.read.files import InputFile, decode, read_whole
from transforms.read.pdf.layout import transcript_lines
from transforms.read.pdf.pages import pdf_pages
from transforms.read.prose import joined_prose
from transforms.read.subtitles import parse_timed_cues
from transforms.text.normalise import normalise
from transforms.text.sentences.annotations import preamble, without_annotations
from transforms.text.sentences.boundaries import BREAK, sentence_starts
from transforms.text.sentences.fillers import without_fillers
from transforms.text.sentences.pauses import with_pause_cuts

# In order of preference: times help the aligner, and a PDF loses the most.
TRACK_FORMATS = ("srt", "vtt", "webvtt", "sbv", "json3", "txt", "pdf")
# The start of a file shows what it is.
HEAD_BYTES = 1024

_WEB_PAGE = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+|<!--[^>]*+>\s*+)*+<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\ufffd]")
_HAS_CONTENT = re.compile(r"[^\W_]")


def read_track(file: InputFile, language: str, *, remove_fillers: bool = True) -> pl.DataFrame:
    """Return the track's normalised sentences in order, with their times if it has any."""
    data = read_whole(file, limits.WHOLE_FILE_BYTES if file.suffix == "pdf" else limits.TRACK_BYTES)
    text, times = _text_and_times(data, file.suffix, language)
    text = without_annotations(text)
    if remove_fillers:
        text = without_fillers(text, language)
    sentences = _sentences(text, times, language)
    if sentences.is_empty():
        raise UnreadableError("no speech in it")
    return sentences


def _text_and_times(data: bytes, suffix: str, language: str) -> tuple[str, NDArray[np.float64] | None]:
    """Return the normalised text. If it is timed, each line has a row of start and end."""
    if b"%PDF-" in data[:HEAD_BYTES] and (suffix == "pdf" or data.startswith(b"%PDF-")):
        lines = transcript_lines(pdf_pages(data), language)
        return joined_prose(_normalised(lines)), None
    text = _plain_text(data, suffix)
    if cues := parse_timed_cues(text):
        starts, ends, texts = zip(*spoken_pieces(cues), strict=True)
        return "\n".join(_normalised(list(texts))), np.array([starts, ends]).T
    if suffix == "txt":
        return joined_prose(_normalised(text.splitlines())), None
    raise UnreadableError("not a PDF" if suffix == "pdf" else "no subtitle cues with text")


def _plain_text(data: bytes, suffix: str) -> str:
    if len(data) > limits.TRACK_BYTES:
        raise UnreadableError("not a PDF")
    text = decode(data)
    head = text[:HEAD_BYTES].lstrip("\ufeff")
    if not text or text.isspace() or not head:
        raise UnreadableError("empty file")
    if _WEB_PAGE.match(head):
        raise UnreadableError(f"a web page saved as .{suffix}")
    if len(_CONTROL.findall(head)) > len(head) / 20 + 1:
        raise UnreadableError("not a PDF" if suffix == "pdf" else "binary data, not text")
    return text


def _normalised(lines: list[str]) -> list[str]:
    return normalise(pl.Series(lines, dtype=pl.String)).to_list()


def _sentences(text: str, times: NDArray[np.float64] | None, language: str) -> pl.DataFrame:
    pauses = {}
    if times is not None:
        lengths = np.array([len(line) for line in text.split("\n")])
        ends = np.cumsum(lengths + 1) - 1
        spoken = lengths > 0
        offsets, times = np.column_stack([ends - lengths, ends])[spoken], times[spoken]
        pauses = dict(zip(offsets[1:, 0].tolist(), np.maximum(times[1:, 0] - times[:-1, 1], 0).tolist(), strict=True))
    cuts = with_pause_cuts(text, sentence_starts(text, language), pauses, language)
    flat = text.replace("\n", " ").replace(BREAK, " ")
    texts, spans = [], []
    for start, end in pairwise([*cuts, len(text)]):
        piece = flat[start:end].lstrip(" ,;")
        sentence = piece.rstrip()
        if _HAS_CONTENT.search(sentence):
            spans.append((end - len(piece), end - len(piece) + len(sentence)))
            texts.append(" ".join(sentence.split()) if "  " in sentence else sentence)
    notice = preamble(texts)
    del texts[notice.start : notice.stop], spans[notice.start : notice.stop]
    if times is None or not texts:
        return pl.DataFrame({"text": texts, "start": None, "end": None}, SENTENCES).head(len(texts))
    # Within a cue, time passes evenly over the characters.
    seconds = np.interp(spans, offsets.ravel(), times.ravel()).round(3)
    return pl.DataFrame({"text": texts, "start": seconds[:, 0], "end": seconds.max(axis=1)}, SENTENCES)
