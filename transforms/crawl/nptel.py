"""List an NPTEL course. NPTEL documents no API: these are the replies that its own pages load."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any
from urllib.parse import urljoin

import requests
from pydantic import Field

from schemas.languages import BUILT_IN_LANGUAGES, language_code
from schemas.lecture import Provenance
from transforms.crawl.addresses import VIDEO_ID
from transforms.crawl.client import Client
from transforms.crawl.course import NPTEL, STORAGE, Course, FetchProblem, Link, ListedLecture, safe_name, video_link
from transforms.crawl.drive import drive_link
from transforms.crawl.faults import NotFoundError, unknown_shape
from transforms.crawl.nptel_transcripts import ListedTranscript, list_transcripts
from transforms.crawl.replies import Reply, json_of, shaped

# NPTEL's own statement of it names no version.
LICENCE = "CC BY-NC-SA"
# By the first three digits of a course's id.
DISCIPLINES = {
    "101": "Aerospace Engineering", "102": "Biotechnology", "103": "Chemical Engineering", "104": "Chemistry",
    "105": "Civil Engineering", "106": "Computer Science", "107": "Engineering Design",
    "108": "Electrical Engineering", "109": "Humanities and Social Sciences", "110": "Management",
    "111": "Mathematics", "112": "Mechanical Engineering", "113": "Metallurgy and Materials", "115": "Physics",
    "124": "Architecture", "129": "Law",
}  # fmt: skip
_UNVERIFIED = FetchProblem(
    status="no uploaded track", cause="its English transcript is not marked Verified (see crawl.unverified_transcripts)"
)


class _Lesson(Reply):
    id: str
    name: str | None = None
    youtube_id: str | None = None
    vtt_url: dict[str, str | None] | str | None = None


class _Unit(Reply):
    id: str
    lessons: list[_Lesson] | None


class Outline(Reply):
    title: str
    units: list[_Unit]


class _Node(Reply):
    data: list[Any] = Field(default_factory=list)
    error: dict[str, Any] | None = None


class _PageData(Reply):
    nodes: list[_Node | None]


def list_nptel(client: Client, course_id: str, name: str, languages: Sequence[str]) -> Course:
    outline = fetch_outline(client, course_id)
    listed_transcripts, problem = list_transcripts(client, course_id)
    transcripts = {_name(lesson): own for lesson, own in listed_transcripts.items()}

    listed = [(unit, lesson) for unit in outline.units for lesson in unit.lessons or ()]
    uses = Counter(lesson.id for _, lesson in listed)
    # Where ids start again in each unit, a transcript could belong to several lessons, so it stands alone.
    lessons = {
        _name(lesson.id) if uses[lesson.id] == 1 else f"unit{unit.id:0>2}-{_name(lesson.id)}": lesson
        for unit, lesson in listed
    }
    lessons |= {key: _Lesson(id=key) for key in transcripts if key not in lessons}
    shared = Provenance(
        source="NPTEL",
        url=f"{NPTEL}/courses/{course_id}",
        course=outline.title,
        domain=DISCIPLINES.get(course_id[:3]),
        licence=LICENCE,
    )
    lectures = tuple(
        _lecture(client, safe_name(key), lesson, transcripts.get(key, []), shared, languages)
        for key, lesson in lessons.items()
    )
    return Course(name=name, lectures=lectures, problem=problem)


def _name(lesson_id: str) -> str:
    return f"lec{lesson_id:0>3}"


def _lecture(
    client: Client,
    name: str,
    lesson: _Lesson,
    transcripts: list[ListedTranscript],
    shared: Provenance,
    languages: Sequence[str],
) -> ListedLecture:
    def links(files: Mapping[str, str | None]) -> dict[str, Link]:
        coded = {language_code(name, languages): url.strip() for name, url in files.items() if url and url.strip()}
        return {language: _link(coded[language], language) for language in languages if language in coded}

    verified = links({file.language_name: file.url for file in transcripts if file.verified})
    others = links({file.language_name: file.url for file in transcripts if not file.verified})
    unmarked = {language: link for language, link in others.items() if language not in verified}
    # The mark tells checked English from raw speech recognition. Translations are not known to carry it.
    passed_over = {}
    if "en" in unmarked and not client.settings.unverified_transcripts:
        del unmarked["en"]
        passed_over["en"] = _UNVERIFIED
    own = links(lesson.vtt_url if isinstance(lesson.vtt_url, dict) else {"English": lesson.vtt_url})
    video_id = (lesson.youtube_id or "").strip()
    video = [video_link(video_id)] if VIDEO_ID.fullmatch(video_id) else []
    return ListedLecture(
        name=name,
        provenance=shared.model_copy(update={"title": lesson.name, "url": video[0].url if video else shared.url}),
        links=(
            *verified.values(),
            *own.values(),
            *unmarked.values(),
            *(video if client.settings.nptel_videos else ()),
        ),
        problem=_unknown_tags(transcripts, languages),
        passed_over=passed_over,
    )


def _unknown_tags(transcripts: list[ListedTranscript], languages: Sequence[str]) -> FetchProblem | None:
    known = (*languages, *BUILT_IN_LANGUAGES)
    tags = [file.language for file in transcripts if file.url and not language_code(file.language_name, known)]
    cause = f"a transcript was left out, as its tag names no language: {', '.join(tags)[:100]}"
    return FetchProblem(status="failed", cause=cause, lasting=True) if tags else None


def _link(value: str, language: str) -> Link:
    if value.startswith("gs://"):
        return Link(via="web", url=f"{STORAGE}/{value.removeprefix('gs://')}", language=language)
    url = value if "://" in value else urljoin(NPTEL, "/" + value.lstrip("/"))
    return drive_link(value, language) or Link(via="web", url=url, language=language)


def fetch_outline(client: Client, course_id: str) -> Outline:
    return client.fetch(f"{NPTEL}/courses/{course_id}/__data.json", _read_outline)


def _read_outline(response: requests.Response) -> Outline:
    url = response.url
    for node in filter(None, shaped(_PageData, json_of(response.content, url), url).nodes):
        if node.error:
            raise NotFoundError(f"{url} says: {node.error.get('message')}")
        root = node.data[0] if node.data else None
        if isinstance(root, dict) and "courseOutline" in root:
            try:
                return shaped(Outline, _unflatten(node.data, root["courseOutline"]), url)
            except (IndexError, TypeError, RecursionError):
                raise unknown_shape(url, "its values do not fit together") from None
    raise unknown_shape(url, "no courseOutline")


def _unflatten(table: list[Any], start: int) -> Any:
    """Read SvelteKit's devalue format, in which objects and lists hold indexes into one table of values."""

    @cache
    def value(index: int) -> Any:
        entry = table[index] if index >= 0 else None
        if isinstance(entry, dict):
            return {key: value(item) for key, item in entry.items()}
        if isinstance(entry, list):
            # A list that starts with text is a typed value, such as a date. None of those is used.
            return None if entry and isinstance(entry[0], str) else [value(item) for item in entry]
        return entry

    return value(start)
