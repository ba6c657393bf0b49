"""Every format of lectures and documents, and which reader a file gets."""

from collections.abc import Sequence

from schemas.errors import UnreadableError, UserError
from transforms.read.pdf.reader import PdfReader
from transforms.read.prose import TextReader
from transforms.read.reader import RawFile, Reader
from transforms.read.subtitles import BY_CONTENT, SUBTITLE_READERS
from transforms.read.written import WRITTEN_READERS

_PDF = PdfReader()
# In order of preference: times help the aligner, and a PDF loses the most.
READERS: tuple[Reader, ...] = (*SUBTITLE_READERS, TextReader(), *WRITTEN_READERS, _PDF)
# Most files with these suffixes are something else, so `sniff.kind_of` looks inside.
SHARED_FORMATS = ("xml", "json", "tsv")


def _suffixes(readers: Sequence[Reader]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(suffix.lower().lstrip(".") for reader in readers for suffix in reader.suffixes))


SUBTITLE_FORMATS = tuple(suffix for suffix in _suffixes(SUBTITLE_READERS) if suffix not in SHARED_FORMATS)


def track_formats(readers: Sequence[Reader] = ()) -> tuple[str, ...]:
    """The suffixes that can be read, the best first. `readers` are the user's own, which outrank ours."""
    for reader in readers:
        if not isinstance(reader, Reader):
            raise UserError(f"{reader!r} is not an instance of a subclass of edu_corpus.Reader")
        if isinstance(suffixes := getattr(reader, "suffixes", ()), str) or not suffixes:
            raise UserError(f'{type(reader).__name__} must name its suffixes in a tuple, as in suffixes = ("rst",)')
    return _suffixes([*readers, *READERS])


def named_by(suffix: str, readers: Sequence[Reader]) -> Reader | None:
    return next((reader for reader in readers if suffix in _suffixes([reader])), None)


def reader_named(suffix: str, readers: Sequence[Reader] = ()) -> Reader:
    if reader := named_by(suffix, [*readers, *READERS]):
        return reader
    raise UnreadableError(f"no reader for .{suffix} files")


def reader_of(file: RawFile, readers: Sequence[Reader] = ()) -> Reader:
    """Transcripts are often saved under another format's name, so among ours the content decides."""
    named = reader_named(file.suffix, readers)
    if named in readers or not named.speech:
        return named
    return _PDF if _PDF.recognises(file) else next((reader for reader in BY_CONTENT if reader.recognises(file)), named)
