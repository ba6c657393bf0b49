"""Read one language's track of a lecture as sentences."""

import numpy as np
import polars as pl

from schemas import limits
from schemas.errors import UnreadableError
from schemas.row import SENTENCES
from transforms.normalise import normalise
from transforms.read.files import InputFile, decode, read_whole
from transforms.read.pdf import pdf_pages
from transforms.read.subtitles import parse_cues
from transforms.sentences import sentence_starts, split_sentences

TRACK_FORMATS = ("srt", "vtt", "webvtt", "sbv", "json3", "txt", "pdf")


def read_track(file: InputFile, language: str, *, remove_fillers: bool = True) -> pl.DataFrame:
    data = read_whole(file, limits.WHOLE_FILE_BYTES if file.suffix == "pdf" else limits.TRACK_BYTES)
    if file.suffix in ("pdf", "txt"):
        text = " ".join(pdf_pages(data)) if file.suffix == "pdf" else decode(data)
        if not (texts := split_sentences(normalise(pl.Series([text]))[0], language)):
            raise UnreadableError("no text layer")
        return pl.DataFrame({"text": texts, "start": None, "end": None}, SENTENCES)
    cues = parse_cues(decode(data), file.suffix)
    lines = normalise(pl.Series([cue.text for cue in cues])).to_list()
    text = " ".join(lines)
    ends = np.cumsum([len(line) + 1 for line in lines])
    offsets = np.column_stack([np.r_[0, ends[:-1]], ends - 1]).ravel()
    times = np.array([cue[:2] for cue in cues]).ravel()
    cuts = np.array([*sentence_starts(text, language), len(text) + 1])
    texts = [text[a:b].strip() for a, b in zip(cuts, cuts[1:], strict=False)]
    return pl.DataFrame([texts, np.interp(cuts[:-1], offsets, times), np.interp(cuts[1:] - 1, offsets, times)], SENTENCES)
