"""The last stage of a crawl: lay a course's downloads out as a folder of lectures, and account for each."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from schemas.lecture import SIDECAR_SUFFIX, Provenance
from transforms import storage
from transforms.crawl.captions import best_captions
from transforms.crawl.course import Course, FetchProblem, ListedLecture
from transforms.crawl.crawler import Crawler
from transforms.crawl.faults import Status
from transforms.crawl.index import INDEX, CrawlIndex, LectureOutcome
from transforms.crawl.store import Download, LinkRecord, read_state, write_state

AUTO_CAPTIONS = "YouTube automatic captions"
# Of the reasons why a lecture has no track, the one to name is the one that the user can do most about.
_PRECEDENCE: tuple[Status, ...] = ("blocked", "failed", "private", "no uploaded track")


@dataclass(frozen=True)
class CourseReport:
    name: str
    # Why its list of lectures is empty or incomplete.
    problem: FetchProblem | None
    lectures: dict[str, LectureOutcome]
    # Earlier crawls count too.
    has_files: bool

    @property
    def unfinished(self) -> bool:
        """A lecture that fails alone does not count: some files are never mended, and would fail every crawl."""
        unlisted = not self.lectures or bool(self.problem and not self.problem.lasting)
        return unlisted or any(lecture.stopped for lecture in self.lectures.values())


@dataclass(frozen=True)
class CourseFolder:
    crawler: Crawler
    course: Course
    # The folder of all courses.
    parent: str
    # What the user says about the source, which overrides what the service says.
    given: Provenance = field(default_factory=Provenance)
    # Take out lectures that the course no longer lists, so that a build does not depend on earlier ones.
    only_listed: bool = False

    def fill(self, records: Mapping[str, LinkRecord]) -> CourseReport:
        """Files from earlier crawls stay, unless this one has others in their language."""
        index = read_state(CrawlIndex, self._url(INDEX))
        earlier = index.lectures if index else {}
        present = {PurePosixPath(path).name for path in storage.find(self._url("").rstrip("/"))}

        def place(lecture: ListedLecture) -> tuple[str, LectureOutcome]:
            outcome = self._outcome(lecture, records, earlier.get(lecture.name))
            self._write(lecture.name, outcome, earlier.get(lecture.name), present)
            return lecture.name, outcome

        outcomes = dict(storage.each(place, self.course.lectures))
        everything = earlier | outcomes
        if self.only_listed and not self.course.problem:
            for name in earlier.keys() - outcomes.keys():
                for ending in (SIDECAR_SUFFIX, *(f".{ending}" for ending in everything.pop(name).files)):
                    storage.remove(self._url(name + ending))
        if (everything, self.course.problem) != (earlier, index and index.problem):
            write_state(CrawlIndex(lectures=everything, problem=self.course.problem), self._url(INDEX))
        has_files = any(outcome.files for outcome in everything.values())
        return CourseReport(self.course.name, self.course.problem, outcomes, has_files)

    def _url(self, name: str) -> str:
        return f"{self.parent.rstrip('/')}/{self.course.name}/{name}"

    def _outcome(
        self, lecture: ListedLecture, records: Mapping[str, LinkRecord], earlier: LectureOutcome | None
    ) -> LectureOutcome:
        own = [records[link.key] for link in lecture.links]
        new = self._files(lecture, own)
        old = earlier.files if earlier else {}
        files = new | {ending: old[ending] for ending in old if _language(ending) not in map(_language, new)}
        problems = [problem for problem in (lecture.problem, *(record.problem for record in own)) if problem]
        problems += [problem for code, problem in lecture.passed_over.items() if code not in map(_language, files)]
        if not (files or problems):
            problems = [self._no_track(own)]
        return LectureOutcome(
            status="fetched" if files else min((problem.status for problem in problems), key=_PRECEDENCE.index),
            cause="; ".join(dict.fromkeys(problem.cause for problem in problems)) or None,
            stopped=any(problem.stop for problem in problems),
            # A lecture whose page failed this time must not lose its title and licence.
            provenance=earlier.provenance if earlier and old and not new else self._provenance(lecture, own, files),
            files=files,
        )

    def _provenance(self, lecture: ListedLecture, records: list[LinkRecord], files: dict[str, Download]) -> Provenance:
        generated = [_language(ending) for ending, download in files.items() if download.generated]
        title = lecture.provenance.title or next((record.title for record in records if record.title), None)
        given = self.given.model_dump(include=set(Provenance.model_fields), exclude_none=True)
        given["origin"] |= dict.fromkeys(generated, "machine")
        given["translator"] |= dict.fromkeys(generated, AUTO_CAPTIONS)
        return lecture.provenance.model_copy(update={"title": title} | given)

    def _files(self, lecture: ListedLecture, records: list[LinkRecord]) -> dict[str, Download]:
        files: dict[str, Download] = {}
        for link, record in zip(lecture.links, records, strict=True):
            if link.language:
                tracks = {link.language: record.downloads[0]} if record.downloads else {}
            else:
                kept = {download.caption: download for download in record.downloads}
                best = best_captions(filter(None, kept), self.crawler.languages, self.crawler.settings.auto_captions)
                tracks = {language: kept[caption] for language, caption in best.items()}
            for language, download in tracks.items():
                # Videos come last. A build would take generated captions before a transcript that people made.
                if not (download.generated and language in map(_language, files)):
                    files.setdefault(f"{language}.{download.suffix}", download)
        return files

    def _no_track(self, records: list[LinkRecord]) -> FetchProblem:
        languages = self.crawler.languages
        generated = any(best_captions(record.captions, languages, generated=True) for record in records)
        hint = "; it has auto-generated captions (see crawl.auto_captions)" if generated else ""
        return FetchProblem(status="no uploaded track", cause=f"nothing in {', '.join(languages)}{hint}")

    def _write(self, name: str, outcome: LectureOutcome, earlier: LectureOutcome | None, present: set[str]) -> None:
        before = earlier.files if earlier else {}
        # The sidecar comes first, so that a kill leaves no track without its licence.
        sidecar = name + SIDECAR_SUFFIX
        if outcome.files and not (sidecar in present and earlier and earlier.provenance == outcome.provenance):
            text = outcome.provenance.model_dump_json(indent=1, exclude_defaults=True)
            storage.write_bytes(self._url(sidecar), text.encode())
        for ending in before.keys() - outcome.files.keys():
            storage.remove(self._url(f"{name}.{ending}"))
        for ending, download in outcome.files.items():
            if f"{name}.{ending}" not in present or before.get(ending) != download:
                # A file of an earlier crawl may be gone from the store too. It is fetched when it is next asked for.
                with suppress(FileNotFoundError):
                    data = storage.read_bytes(self.crawler.store.url(download.name))
                    storage.write_bytes(self._url(f"{name}.{ending}"), data)


def _language(ending: str) -> str:
    return ending.partition(".")[0]
