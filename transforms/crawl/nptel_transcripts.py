"""The list of an NPTEL course's transcripts, which is known at two addresses."""

import re
from collections import defaultdict
from typing import Any

import requests

from transforms.crawl.client import Client, succeeded
from transforms.crawl.course import NPTEL, NPTEL_TOOLS, FetchProblem
from transforms.crawl.faults import FetchError, NotFoundError, unknown_shape
from transforms.crawl.replies import Reply, json_of, shaped


class ListedTranscript(Reply):
    # Such as `english-Verified`.
    language: str
    url: str | None

    @property
    def language_name(self) -> str:
        return self._words()[0]

    @property
    def verified(self) -> bool:
        return self._words()[1:] == ["verified"]

    def _words(self) -> list[str]:
        return re.split(r"[-_\s()]+", self.language.casefold().strip(" ()"))


class _LessonTranscripts(Reply):
    lesson_id: str
    downloads: list[ListedTranscript] | None


class _Downloads(Reply):
    transcripts: list[_LessonTranscripts] | None = None
    course_downloads: Any = None
    assignments: Any = None


class _DownloadsReply(Reply):
    data: _Downloads


def list_transcripts(client: Client, course_id: str) -> tuple[dict[str, list[ListedTranscript]], FetchProblem | None]:
    """By their lesson's id, and why the list may be incomplete."""
    first_error = None
    try:
        if transcripts := client.fetch(f"{NPTEL}/api/downloads/{course_id}", _read):
            return transcripts, None
    except FetchError as error:
        if error.stop:
            return {}, _unlisted(error, error.lasting)
        first_error = error
    older = f"{NPTEL_TOOLS}/npteldata/downloads.php?id={course_id}"
    try:
        # Not through `fetch`: this host may be gone, which says nothing about the other.
        return client.retrying(lambda: _read(succeeded(client.get(older)))), None
    except FetchError as error:
        if first_error:
            return {}, _unlisted(first_error, first_error.lasting)
        return {}, None if isinstance(error, NotFoundError) else _unlisted(error, lasting=True)


def _unlisted(error: FetchError, lasting: bool) -> FetchProblem:
    return FetchProblem(status=error.status, cause=f"its transcripts were not listed: {error}", lasting=lasting)


def _read(response: requests.Response) -> dict[str, list[ListedTranscript]]:
    downloads = shaped(_DownloadsReply, json_of(response.content, response.url), response.url).data
    if not downloads.model_fields_set:
        raise unknown_shape(response.url, "no list of downloads")
    transcripts = defaultdict(list)
    for lesson in downloads.transcripts or ():
        for transcript in lesson.downloads or ():
            transcripts[lesson.lesson_id].append(transcript)
    return transcripts
