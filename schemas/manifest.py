"""`manifest.json`: what a dataset holds and how it was made. A folder that has one is complete."""

import json
from collections import Counter
from typing import Any

from pydantic import BaseModel, ValidationError

from schemas.cleaning import AdequacyFit, ShiftedStretch
from schemas.documents import Documents, Problem
from schemas.errors import UserError
from schemas.reasons import Reason
from schemas.versions import check_format_version

FORMAT_VERSION = 2
MANIFEST = "manifest.json"


class DatasetFile(BaseModel):
    path: str
    # Null for a file that is not made of rows.
    rows: int | None = None
    size: int
    sha256: str


class Corpus(BaseModel):
    read: int = 0
    kept: int = 0
    rejected: dict[str, int] = {}
    splits: dict[str, int] = {}
    # Rows with a machine-made cell, by split.
    machine_made: dict[str, int] = {}
    files: list[DatasetFile] = []


class TermRetention(BaseModel):
    """Protected terms in the distinct sentences that were translated. A row that lost one is rejected."""

    total: int
    kept: int


class Credit(BaseModel):
    """Kept rows by where they came from, for attribution."""

    source: str | None
    course: str | None
    domain: str | None
    licence: str | None
    rows: int


class DocumentHistory(BaseModel):
    """What a later build needs to know a document again."""

    lecture: bool = False
    # The number of builds before it came. Of two copies of a row, that of the older document stays.
    since: int = 0
    # The name that its rows' ids were made from, if it has been renamed.
    id_name: str | None = None


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    languages: list[str]
    documents: Documents
    corpora: dict[str, Corpus]
    # Everything outside the corpora: rejected rows, subword models, lexicons, the report and the card.
    files: list[DatasetFile] = []
    adequacy: dict[str, AdequacyFit] = {}
    shifts: list[ShiftedStretch] = []
    credits: list[Credit] = []
    translators: list[str] = []
    terms: TermRetention | None = None
    # Edits that fit no row; the path is the row's id.
    unmatched_edits: list[Problem] = []
    # The edits that reached a row; null without --edits.
    applied_edits: int | None = None
    # Every reason for rejecting a row, a user's filters' too, in the order in which a row meets them.
    reasons: dict[str, Reason] = {}
    history: dict[str, DocumentHistory] = {}
    pdf_reader: str | None = None
    settings: dict[str, Any] = {}
    versions: dict[str, str] = {}

    def all_files(self) -> list[DatasetFile]:
        return [file for corpus in self.corpora.values() for file in corpus.files] + self.files

    def why_empty(self) -> str | None:
        """None if some corpus has rows."""
        if any(corpus.kept for corpus in self.corpora.values()):
            return None
        rejected = sum((Counter(corpus.rejected) for corpus in self.corpora.values()), Counter[str]())
        reasons = [f"{count:,} as {why} ({self.reasons[why].meaning})" for why, count in rejected.most_common(2)]
        return f"every row was rejected: {', '.join(reasons)}"


class NotAManifestError(UserError):
    """The file was written by something else."""


def parse_manifest(data: bytes, where: str) -> Manifest:
    try:
        values = json.loads(data)
        if values["corpora"] is not None:
            check_format_version(values["format_version"], FORMAT_VERSION, where)
        return Manifest.model_validate(values)
    except (ValueError, KeyError, TypeError, ValidationError):
        raise NotAManifestError(f"{where} is not the manifest of an edu-corpus dataset") from None
