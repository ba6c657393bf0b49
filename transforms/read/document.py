"""A document's provenance, and a lecture's tracks."""

import re
from posixpath import basename

import polars as pl
from pydantic import ValidationError

from schemas import limits
from schemas.errors import UnreadableError
from schemas.lecture import Provenance
from schemas.manifest import Problem
from schemas.settings import Settings
from transforms.read.discover import Document
from transforms.read.files import decode, read_whole
from transforms.read.track import read_track

# The columns that all of a document's rows share.
Facts = dict[str, str | bool | None]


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


def describe(document: Document, languages: tuple[str, ...]) -> Facts:
    """The settings override what a crawl recorded."""
    crawled, given = _sidecar(document), document.source
    facts: Facts = {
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
