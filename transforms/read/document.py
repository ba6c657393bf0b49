"""Read a document: a bitext as batches of rows, or a lecture as tracks."""

import re
from collections.abc import Iterator
from posixpath import basename

import polars as pl
from pydantic import ValidationError

from schemas import limits
from schemas.errors import UnreadableError
from schemas.lecture import Provenance
from schemas.manifest import Problem
from schemas.row import ORIGINS
from schemas.settings import Settings
from transforms.identity import Ids, parse_ids
from transforms.normalise import normalise
from transforms.read.discover import Document
from transforms.read.files import decode, read_whole
from transforms.read.lines import read_aligned
from transforms.read.tables import read_table
from transforms.read.track import read_track

_SHARD = re.compile(r"(train|dev|test)-\d{5}-of-\d{5}\.")


def read_bitext(document: Document, languages: tuple[str, ...]) -> Iterator[pl.DataFrame]:
    """Yield rows of a part. A fault can be raised after some have been yielded."""
    first = next(iter(document.files.values()))[0]
    if document.kind == "table":
        batches = read_table(first, languages, document.source.columns)
    else:
        batches = read_aligned({language: files[0] for language, files in document.files.items()})
    facts = describe(document, languages)
    ids = None
    for rows in batches:
        present = tuple(language for language in languages if language in rows.columns)
        ids = ids or Ids(present)
        # An earlier build's rows stay in their split: it knew which of them were one lecture.
        shard = _SHARD.match(basename(first.name)) if "id" in rows.columns and document.role == "corpus" else None
        _check_origins(rows, present)
        rows = rows.with_columns(
            *(normalise(rows[language].fill_null("")) for language in present),
            *(
                pl.col(name).fill_null(value) if name in rows.columns else pl.lit(value).alias(name)
                for name, value in {**facts, "split": shard[1] if shard else facts["split"]}.items()
                if value is not None and name.partition("_")[0] not in set(languages) - set(present)
            ),
        )
        fresh = ids.assign(rows)
        yield rows.with_columns(parse_ids(rows["id"]).fill_null(fresh) if "id" in rows.columns else fresh)
    if ids is None:
        raise UnreadableError("no rows")


def _check_origins(rows: pl.DataFrame, languages: tuple[str, ...]) -> None:
    for name in {f"{language}_origin" for language in languages}.intersection(rows.columns):
        if unknown := set(rows[name].drop_nulls().unique()) - set(ORIGINS):
            raise UnreadableError(f"{name} is {min(unknown)!r}, not one of {', '.join(ORIGINS)}")


def read_lecture(document: Document, settings: Settings) -> tuple[dict[str, pl.DataFrame], list[Problem]]:
    """Return each language's sentences, from the best of its files that can be read, and the files that could not."""
    tracks, failed = {}, []
    for language, files in document.files.items():
        for file in files:
            try:
                tracks[language] = read_track(file, language, remove_fillers=settings.reading.remove_fillers)
                break
            except UnreadableError as error:
                failed.append(Problem(path=file.name, reason=str(error)))
    return tracks, failed


def describe(document: Document, languages: tuple[str, ...]) -> dict[str, str | bool | None]:
    """The columns that all of a document's rows share. The settings override what a crawl recorded."""
    crawled, given = _sidecar(document), document.source
    facts: dict[str, str | bool | None] = {
        name: getattr(given, name) or getattr(crawled, name)
        for name in ("source", "url", "course", "title", "domain", "licence")
    }
    for language in languages:
        translator = given.translator.get(language) or crawled.translator.get(language)
        origin = given.origin.get(language) or crawled.origin.get(language)
        facts[f"{language}_translator"] = translator
        facts[f"{language}_origin"] = origin or ("machine" if translator else "original")
    return facts | {
        "source": facts["source"] or _input_name(given.input),
        "document": document.name,
        "lecture": document.kind == "lecture",
        "given": document.role != "corpus",
        "split": None if document.role == "corpus" else document.role,
    }


def _input_name(path: str) -> str:
    return basename(re.split(r"/[^/]*\*", path)[0])


def _sidecar(document: Document) -> Provenance:
    if not document.sidecar:
        return Provenance()
    try:
        return Provenance.model_validate_json(decode(read_whole(document.sidecar, limits.LINE_BYTES)))
    except ValidationError as error:
        fault = error.errors()[0]
        raise UnreadableError(f"{document.sidecar.name}: {' '.join([*map(str, fault['loc']), fault['msg']])}") from None
