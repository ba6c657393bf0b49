"""List an MIT OpenCourseWare course from its `data.json` files, on the site or in a download."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import requests
from pydantic import AliasChoices, Field

from schemas.lecture import Provenance
from transforms.crawl.captions import caption_language
from transforms.crawl.client import Client
from transforms.crawl.course import OCW, Course, FetchProblem, Link, ListedLecture, digest, safe_name
from transforms.crawl.faults import FetchError, NotFoundError, unknown_shape
from transforms.crawl.replies import Reply, json_of, shaped
from transforms.crawl.store import DownloadStore, ResourcePage, read_state, write_state

SOURCE = "MIT OCW"
LICENCE = "CC BY-NC-SA 4.0"
_RESOURCE = re.compile(r"/resources/([^/<>\"\s?#]+)")
# An uploaded file's page is named after it. Most of a course's pages are these, and none is a video.
_NOT_A_VIDEO = re.compile(r"_(?:pdf|jpe?g|png|gif|zip|srt|vtt|webvtt)$")
# A video has at least one of these, even with no captions.
_VIDEO_FIELDS = {"captions_file", "transcript_file", "video_files", "youtube_key"}


class CourseData(Reply):
    course_title: str
    primary_course_number: str | None = None
    topics: list[list[str]] | None = None


class _File(Reply):
    file: str | None
    language: str | None = None


class _Relation(Reply):
    """Older pages have `{content, website}` in place of the list when no file is linked. OCW's theme skips it too."""

    content: Any = Field(validation_alias=AliasChoices("content", "website"))


class _VideoFiles(Reply):
    video_captions_resources: list[_File] | _Relation | str | None = None
    video_transcript_resources: list[_File] | _Relation | str | None = None
    video_captions_file: str | None = None
    video_transcript_file: str | None = None


class Resource(Reply):
    """Both shapes: the flat one names its files at the top, and the nested one under `video_files`."""

    kind: str | None = Field(validation_alias=AliasChoices("resource_type", "resourcetype"))
    title: str | None = None
    license: str | None = None
    youtube_key: str | None = None
    captions_file: str | None = None
    transcript_file: str | None = None
    video_files: _VideoFiles | None = None

    def paths(self, language: str) -> list[str]:
        """Captions first, then transcripts."""
        nested = self.video_files or _VideoFiles()
        paths = []
        for listed, english in (
            (nested.video_captions_resources, self.captions_file or nested.video_captions_file),
            (nested.video_transcript_resources, self.transcript_file or nested.video_transcript_file),
        ):
            files = [*(listed if isinstance(listed, list) else ()), _File(file=english)]
            paths += [file.file for file in files if file.file and caption_language(file.language or "en") == language]
        return list(dict.fromkeys(paths))


def read_resource(data: bytes, url: str) -> Resource:
    resource = shaped(Resource, json_of(data, url), url)
    if resource.kind == "Video" and not resource.model_fields_set & _VIDEO_FIELDS:
        raise unknown_shape(url, "a video with no place for its captions")
    return resource


def licence_name(url: str | None) -> str:
    """`https://creativecommons.org/licenses/by-nc-sa/3.0/us/` is `CC BY-NC-SA 3.0 US`."""
    found = re.search(r"creativecommons\.org/licenses/([a-z-]+)/(\d\.\d)(?:/([a-z]{2})(?:/|$))?", url or "")
    return " ".join(("CC", *filter(None, found.groups()))).upper() if found else url or LICENCE


def chained(links: Sequence[Link]) -> tuple[Link, ...]:
    """Make each link the fallback of the one before it."""
    first = None
    for link in reversed(links):
        first = link.model_copy(update={"fallback": first})
    return (first,) if first else ()


def in_reading_order(name: str) -> list[str]:
    """Sorts `lecture-2` before `lecture-10`."""
    return [part.zfill(8) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def video_lectures(
    slug: str,
    course: CourseData,
    names: set[str],
    resource: Callable[[str], Resource | None],
    link: Callable[[str, str], Link],
    languages: Sequence[str],
) -> Iterator[ListedLecture]:
    """Read the named resources one by one. `link` takes a file's path on the site and its language."""
    # Topics run from broad to narrow: Engineering, Computer Science, Artificial Intelligence.
    topic = course.topics[0][:2] if course.topics else []
    shared = Provenance(
        source=SOURCE,
        course=f"{course.primary_course_number or ''} {course.course_title}".strip(),
        domain=topic[-1] if topic else None,
    )
    for name in sorted(names, key=in_reading_order):
        provenance = shared.model_copy(update={"url": f"{OCW}/courses/{slug}/resources/{name}/"})
        try:
            found = None if _NOT_A_VIDEO.search(name) else resource(name)
        except FetchError as fault:
            yield ListedLecture(name=safe_name(name), provenance=provenance, problem=FetchProblem.of(fault))
            continue
        if found and found.kind == "Video":
            # Captions, or else the transcript. A few more than those would only be their regional variants.
            choices = ([link(path, language) for path in found.paths(language)[:4]] for language in languages)
            yield ListedLecture(
                name=safe_name(name),
                provenance=provenance.model_copy(update={"title": found.title, "licence": licence_name(found.license)}),
                links=tuple(first for links in choices for first in chained(links)),
            )


def list_ocw(client: Client, store: DownloadStore, slug: str, languages: Sequence[str], limit: int | None) -> Course:
    root = f"{OCW}/courses/{slug}"
    course = fetch_course_data(client, slug)
    try:
        pages = client.fetch(f"{root}/content_map.json", _read_content_map)
    except NotFoundError:
        pages = client.fetch(f"{root}/sitemap.xml", _read_sitemap)

    def link(path: str, language: str) -> Link:
        # Files are sometimes named by their address in OCW's bucket, which the site serves under the same path.
        _, courses, rest = f"/{path}".partition("/courses/")
        url = f"{OCW}{courses}{rest}" if courses else f"{root}/{path.lstrip('/')}"
        return Link(via="web", url=url, language=language)

    lectures = video_lectures(
        slug,
        course,
        set(_RESOURCE.findall(pages)),
        lambda name: _remembered_resource(client, store, f"{root}/resources/{name}/data.json"),
        link,
        languages,
    )
    return Course(name=safe_name(slug), lectures=tuple(islice(lectures, limit)))


def fetch_course_data(client: Client, slug: str) -> CourseData:
    url = f"{OCW}/courses/{slug}/data.json"
    return client.fetch(url, lambda response: shaped(CourseData, json_of(response.content, url), url))


def _read_content_map(response: requests.Response) -> str:
    return "\n".join(shaped(dict[str, str], json_of(response.content, response.url), response.url).values())


def _read_sitemap(response: requests.Response) -> str:
    if not response.content.rstrip().endswith(b"</urlset>"):
        raise unknown_shape(response.url, "not a whole sitemap")
    return response.text


def _remembered_resource(client: Client, store: DownloadStore, url: str) -> Resource | None:
    def checked(response: requests.Response) -> ResourcePage:
        read_resource(response.content, url)
        return ResourcePage(text=response.content.decode(errors="replace"))

    kept_at = store.url(f"{digest(url, 32)}.page.json")
    page = None if client.settings.ask_again else read_state(ResourcePage, kept_at)
    if page is None:
        try:
            page = client.fetch(url, checked)
        except NotFoundError:  # Lists of resources share the prefix, and have no data.
            page = ResourcePage(text=None)
        write_state(page, kept_at)
    return read_resource(page.text.encode(), url) if page.text else None
