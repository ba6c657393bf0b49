"""The review page's API."""

from collections import defaultdict
from dataclasses import asdict
from http import HTTPStatus
from pathlib import Path
from threading import Lock
from typing import Any

from pydantic import BaseModel, Field

from pipelines.review.cells import Cell, Cells
from pipelines.review.decide import Answer, decide
from pipelines.review.effort import summary
from pipelines.review.progress import Progress
from schemas.edits import Queue
from schemas.errors import UserError
from schemas.languages import LANGUAGES
from schemas.reasons import REASONS
from training.webserver import HttpError, LoopbackServer
from transforms.edits.store import EditStore

Reply = dict[str, Any]


class Visit(BaseModel):
    # Tells one browser tab from another.
    tab: str = Field(max_length=64)
    queue: Queue = "need"
    languages: list[str] = []
    # A row to show again, in place of the next one.
    id: str | None = None


class Submission(Visit):
    id: str
    reviewer: str = Field(max_length=100)
    # The last line of the edits file when the row was shown.
    seen: int = Field(ge=0, lt=2**63)
    answers: dict[str, Answer]


class ReviewService:
    def __init__(self, cells: Cells, store: EditStore, reviewer: str, queue: Queue = "need") -> None:
        self._cells, self._store, self._progress = cells, store, Progress(store)
        self._start = {"reviewer": reviewer, "queue": queue, "languages": _named(cells.languages)}
        # The rows that each tab has left behind, decided or not.
        self._passed: dict[tuple[str, Queue], set[tuple[str, str]]] = defaultdict(set)
        self._lock = Lock()

    def server(self, port: int = 0) -> LoopbackServer:
        routes = {
            "GET /api/start": lambda _: self._start,
            "POST /api/row": lambda body: self.row(Visit(**body)),
            "POST /api/save": lambda body: self.save(Submission(**body)),
            "POST /api/leave": lambda body: self._store.claim("", [], Visit(**body).tab),
            "GET /api/summary": lambda _: [table.model_dump() for table in summary(self._progress.history)],
        }
        return LoopbackServer(Path(__file__).with_name("page"), routes, port)

    def row(self, visit: Visit) -> Reply:
        with self._lock:
            self._progress.refresh()
            cells = (
                self._wanted(self._cells.of_row(self._cells.find(visit.id)), visit) if visit.id else self._next(visit)
            )
            return {"seen": self._progress.number, "cells": [self._shown(cell) for cell in cells]}

    def save(self, submission: Submission) -> Reply:
        with self._lock:
            self._progress.refresh()
            cells = {cell.language: cell for cell in self._cells.of_row(self._cells.find(submission.id))}
            if unknown := submission.answers.keys() - cells.keys():
                raise UserError(f"this row has no {min(unknown)} cell to review")
            reviews = [
                decide(self._progress.draft(cells[code], submission.queue, submission.reviewer.strip()), answer)
                for code, answer in submission.answers.items()
            ]
            telling = [
                review for review in reviews if review.decision != "undecided" or review.adequacy or review.fluency
            ]
            if not self._store.add(telling, unchanged_since=submission.seen):
                raise HttpError(HTTPStatus.CONFLICT, "someone else has just reviewed this row")
            self._passed[submission.tab, submission.queue].update(review.cell for review in reviews)
        return {"decisions": {review.language: review.decision for review in telling}}

    def _next(self, visit: Visit) -> list[Cell]:
        passed = self._passed[visit.tab, visit.queue]
        languages = visit.languages or self._cells.languages
        for row in self._progress.waiting(self._cells, visit.queue, languages):
            cells = [cell for cell in row if (cell.id, cell.language) not in passed]
            if cells and self._store.claim(cells[0].id, [cell.language for cell in cells], visit.tab):
                return cells
        return []

    def _wanted(self, cells: list[Cell], visit: Visit) -> list[Cell]:
        return [cell for cell in cells if cell.language in (visit.languages or self._cells.languages)]

    def _shown(self, cell: Cell) -> Reply:
        decided, last = self._progress.decision(cell), self._progress.last.get((cell.id, cell.language))
        return asdict(cell) | {
            "name": LANGUAGES[cell.language].name,
            "text": decided.after if decided else cell.text,
            "meaning": REASONS[cell.reason].meaning if cell.reason in REASONS else None,
            "decided": decided and decided.model_dump(include={"decision", "reviewer"}),
            "rated": last and last.model_dump(include={"adequacy", "fluency", "queue"}),
        }


def _named(languages: tuple[str, ...]) -> dict[str, str]:
    return {code: LANGUAGES[code].name for code in languages}
