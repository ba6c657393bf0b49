"""List the lectures in OCW's course download, with the titles, addresses and licence that its pages state."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath
from urllib.parse import unquote

import lxml.html

from schemas.lecture import Provenance
from transforms.crawl.bundle import READ_ERRORS, Bundle
from transforms.crawl.course import Course, Link, ListedLecture, safe_name
from transforms.crawl.faults import FetchError
from transforms.crawl.ocw import (
    SOURCE,
    CourseData,
    chained,
    in_reading_order,
    licence_name,
    read_resource,
    video_lectures,
)
from transforms.crawl.replies import json_of, shaped
from transforms.read.files import InputFile, decode

_SLUG = re.compile(rb"/courses/(?:[a-z-]+/)?([a-z0-9-]{0,40}\d[a-z0-9-]*)[/\"]")
_EMBEDDED_VIDEO = re.compile(r"youtube\.com/(?:v|embed)/([\w-]{11})")


def list_bundle(bundle: Bundle, languages: Sequence[str], limit: int | None) -> Course:
    try:
        files = bundle.listing()
        slug = _slug(bundle, files)
        lectures = _legacy(bundle, files, languages) if bundle.legacy else _present(bundle, files, slug, languages)
        return Course(name=safe_name(slug), lectures=tuple(islice(lectures, limit)))
    except READ_ERRORS as error:
        raise FetchError(f"cannot be read: {error}") from None


def _slug(bundle: Bundle, files: dict[str, InputFile]) -> str:
    """The course's name on the site, so that its rows have the same ids either way."""
    for name in ("index.html", "contents/index.htm", "video-lectures/index.htm", "data.json"):
        page = bundle.page(name) if name in files else b""
        if found := _SLUG.search(page, max(page.find(b'rel="canonical"'), 0)):
            return found[1].decode()
    return PurePosixPath(bundle.input).name.removesuffix(".zip")


def _link(bundle: Bundle, files: dict[str, InputFile], name: str, language: str) -> Link:
    return Link(via="offline", url=f"{bundle.input.rstrip('/')}/{name}", language=language, file=files.get(name))


def _present(
    bundle: Bundle, files: dict[str, InputFile], slug: str, languages: Sequence[str]
) -> Iterator[ListedLecture]:
    return video_lectures(
        slug,
        shaped(CourseData, json_of(bundle.page("data.json"), "data.json"), "data.json"),
        {found[1] for name in files if (found := re.fullmatch(r"resources/([^/]+)/data\.json", name))},
        lambda name: read_resource(bundle.page(f"resources/{name}/data.json"), f"resources/{name}/data.json"),
        # The paths in the data are still the site's.
        lambda path, language: _link(bundle, files, f"static_resources/{PurePosixPath(unquote(path)).name}", language),
        languages,
    )


def _legacy(bundle: Bundle, files: dict[str, InputFile], languages: Sequence[str]) -> Iterator[ListedLecture]:
    """A video's captions and transcript lie beside its page, named by its YouTube id. Other PDFs there are slides."""
    folders: dict[PurePosixPath, list[PurePosixPath]] = defaultdict(list)
    for path in map(PurePosixPath, files):
        folders[path.parent].append(path)
    for folder in sorted(folders, key=lambda folder: in_reading_order(str(folder))):
        page = decode(bundle.page(f"{folder}/index.htm")) if f"{folder}/index.htm" in files else ""
        # File names lose the dash that some ids start with.
        videos = {video.lstrip("-_") for video in _EMBEDDED_VIDEO.findall(page)}
        videos |= {path.stem.lstrip("-_") for path in folders[folder] if path.suffix == ".srt" and path.name[0] != "."}
        for video in sorted(videos):
            own = [path for path in folders[folder] if path.stem.lstrip("-_") == video]
            names = [str(path) for suffix in (".srt", ".pdf") for path in own if path.suffix == suffix]
            parts = [part for part in folder.parts if part != "contents"] + ([video] if len(videos) > 1 else [])
            yield ListedLecture(
                name=safe_name("-".join(parts)),
                provenance=_legacy_provenance(page),
                links=chained([_link(bundle, files, name, "en") for name in names if "en" in languages]),
            )


def _legacy_provenance(page: str) -> Provenance:
    # The wrapper gives lxml a document even where there is no page.
    document = lxml.html.document_fromstring(f"<html>{page}")

    def text(xpath: str) -> str:
        return " ".join(document.xpath(f"string({xpath})").split())

    course, _, title = text("//meta[@name='Search_Display']/@content").partition(" | ")
    return Provenance(
        source=SOURCE,
        url=text("//link[@rel='canonical']/@href") or None,
        course=course or None,
        title=title or text("//title").partition(" | ")[0] or None,
        licence=licence_name(text("//a[@rel='license']/@href")),
    )
