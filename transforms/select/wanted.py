"""Read the text that `--like` names, in whichever of the run's languages it is."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from schemas.languages import any_language
from schemas.reading import Reading
from transforms.read.files import InputFile
from transforms.read.lines import read_lines
from transforms.read.reader import Reader
from transforms.read.registry import track_formats
from transforms.read.tables import TABLE_FORMATS, read_table
from transforms.read.track import cut_sentences, read_contents
from transforms.text.identify import identify, identify_each
from transforms.text.normalise import normalise

# More of a file's rows would change the model little.
MOST_ROWS = 200_000


def is_wanted(file: InputFile, readers: Sequence[Reader]) -> bool:
    """Whether a file in a folder holds text: by its format, or by a language as its suffix, as in `corpus.en`."""
    return file.suffix in (*track_formats(readers), *TABLE_FORMATS) or any_language(file.suffix) is not None


def read_wanted(
    file: InputFile,
    languages: tuple[str, ...],
    columns: Mapping[str, str],
    reading: Reading,
    readers: Sequence[Reader],
    cache: str,
) -> Iterator[tuple[str, pl.Series]]:
    """Yield a language and some texts in it. A file needs no language in its name."""
    if file.suffix in track_formats(readers) and file.suffix not in ("txt", *TABLE_FORMATS):
        contents = read_contents(file, languages, reading, readers, cache)
        sample = " ".join(piece.text for piece in (contents.cues or contents.blocks)[:200])
        yield from _by_language(
            cut_sentences(contents, identify(sample, languages) or languages[0], reading)["text"], languages
        )
        return
    is_table, rows = file.suffix in TABLE_FORMATS, 0
    for batch in read_table(file, languages, columns, guess_columns=True) if is_table else read_lines(file):
        if isinstance(batch, pl.DataFrame):
            yield from ((code, normalise(batch[code].drop_nulls())) for code in languages if code in batch.columns)
        else:
            yield from _by_language(normalise(batch.str.split("\t").explode().drop_nulls()), languages)
        if (rows := rows + len(batch)) >= MOST_ROWS:
            return


def _by_language(texts: pl.Series, languages: tuple[str, ...]) -> Iterator[tuple[str, pl.Series]]:
    found = identify_each(texts, languages)
    yield from ((code, texts.filter(found == code)) for code in languages)
