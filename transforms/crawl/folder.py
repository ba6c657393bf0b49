"""The last stage of a crawl: lay a course's downloads out as a folder of lectures, and account for each."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from schemas.lecture import SIDECAR_SUFFIX, Provenance
from transforms import storage
from transforms.crawl.captions import best_captions
from transforms.crawl.course import Course, Frozen, Lecture, Problem
from transforms.crawl.crawler import Crawler
from transforms.crawl.faults import Status
from transforms.crawl.store import Download, Receipt, Stored, read_state, write_state

INDEX = ".crawl.json"
AUTO_CAPTIONS = "YouTube automatic captions"
# Of the reasons why a lecture has no track, the one to name is the one that the user can do most about.
_PRECEDENCE: tuple[Status, ...] = ("blocked", "failed", "private", "no uploaded track")


class Outcome(Frozen):
    status: Status
    # Why it was not fetched or, if it was, what of it is still missing.
    cause: str | None
    # One of its services was left before it had been asked. It may have files from another.
    stopped: bool
    provenance: Provenance
    # By what follows the lecture's name, such as `en.vtt`.
    files: dict[str, Download]


class Index(Stored):
    """What crawls have written into a course's folder, and what became of every lecture."""

    lectures: dict[str, Outcome]


@dataclass(frozen=True)
class CourseReport:
    name: str
    # Why its list of lectures is empty or incomplete.
    problem: Problem | None
    lectures: dict[str, Outcome]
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

    def fill(self, receipts: Mapping[str, Receipt]) -> CourseReport:
        """Files from earlier crawls stay, unless this one has others in their language."""
        index = read_state(Index, self._url(INDEX))
        earlier = index.lectures if index else {}
        present = {PurePosixPath(path).name for path in storage.find(self._url("").rstrip("/"))}

        def place(lecture: Lecture) -> tuple[str, Outcome]:
            outcome = self._outcome(lecture, receipts, earlier.get(lecture.name))
            self._write(lecture.name, outcome, earlier.get(lecture.name), present)
            return lecture.name, outcome

        outcomes = dict(storage.each(place, self.course.lectures))
        everything = earlier | outcomes
        if self.only_listed and not self.course.problem:
            for name in earlier.keys() - outcomes.keys():
                for ending in (SIDECAR_SUFFIX, *(f".{ending}" for ending in everything.pop(name).files)):
                    storage.remove(self._url(name + ending))
        if everything != earlier:
            write_state(Index(lectures=everything), self._url(INDEX))
        has_files = any(outcome.files for outcome in everything.values())
        return CourseReport(self.course.name, self.course.problem, outcomes, has_files)

    def _url(self, name: str) -> str:
        return f"{self.parent.rstrip('/')}/{self.course.name}/{name}"

    def _outcome(self, lecture: Lecture, receipts: Mapping[str, Receipt], earlier: Outcome | None) -> Outcome:
        own = [receipts[link.key] for link in lecture.links]
        new = self._files(lecture, own)
        old = earlier.files if earlier else {}
        files = new | {ending: old[ending] for ending in old if _language(ending) not in map(_language, new)}
        problems = [problem for problem in (lecture.problem, *(receipt.problem for receipt in own)) if problem]
        if files:
            problems = [problem for problem in problems if problem.status != "no uploaded track"]
        elif not problems:
            problems = [self._no_track(own)]
        return Outcome(
            status="fetched" if files else min((problem.status for problem in problems), key=_PRECEDENCE.index),
            cause="; ".join(dict.fromkeys(problem.cause for problem in problems)) or None,
            stopped=any(problem.stop for problem in problems),
            # A lecture whose page failed this time must not lose its title and licence.
            provenance=earlier.provenance if earlier and old and not new else self._provenance(lecture, own, files),
            files=files,
        )

    def _provenance(self, lecture: Lecture, receipts: list[Receipt], files: dict[str, Download]) -> Provenance:
        generated = [_language(ending) for ending, download in files.items() if download.generated]
        title = lecture.provenance.title or next((receipt.title for receipt in receipts if receipt.title), None)
        given = self.given.model_dump(include=set(Provenance.model_fields), exclude_none=True)
        given["origin"] |= dict.fromkeys(generated, "machine")
        given["translator"] |= dict.fromkeys(generated, AUTO_CAPTIONS)
        return lecture.provenance.model_copy(update={"title": title} | given)

    def _files(self, lecture: Lecture, receipts: list[Receipt]) -> dict[str, Download]:
        files: dict[str, Download] = {}
        for link, receipt in zip(lecture.links, receipts, strict=True):
            if link.language:
                tracks = {link.language: receipt.downloads[0]} if receipt.downloads else {}
            else:
                kept = {download.caption: download for download in receipt.downloads}
                best = best_captions(filter(None, kept), self.crawler.languages, self.crawler.settings.auto_captions)
                tracks = {language: kept[caption] for language, caption in best.items()}
            for language, download in tracks.items():
                # Videos come last. A build would take generated captions before a transcript that people made.
                if not (download.generated and language in map(_language, files)):
                    files.setdefault(f"{language}.{download.suffix}", download)
        return files

    def _no_track(self, receipts: list[Receipt]) -> Problem:
        languages = self.crawler.languages
        generated = any(best_captions(receipt.captions, languages, generated=True) for receipt in receipts)
        hint = "; it has auto-generated captions (see crawl.auto_captions)" if generated else ""
        return Problem(status="no uploaded track", cause=f"nothing in {', '.join(languages)}{hint}")

    def _write(self, name: str, outcome: Outcome, earlier: Outcome | None, present: set[str]) -> None:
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
