"""The review page's API. The page sends what a person did to each cell, and the version of it that they saw."""

import hashlib
from collections import defaultdict
from dataclasses import asdict
from http import HTTPStatus
from threading import Lock
from typing import Any

from flask import abort

from pipelines.output.advice import reasons_of
from pipelines.review.bodies import CellAction, DecisionQuery, Submission, Visit, Withdrawal
from pipelines.review.cell import ReviewCell
from pipelines.review.cells import DatasetCells
from pipelines.review.decide import decide, withdrawal
from pipelines.review.decisions import past_decisions
from pipelines.review.effort import summary
from pipelines.review.progress import Progress
from pipelines.review.queues import MOST_LETTERS
from pipelines.review.waiting import Waiting
from schemas.edits import CellKey, Queue, Review
from schemas.errors import UserError
from schemas.languages import get_language
from schemas.manifest import MANIFEST
from transforms import storage
from transforms.edits.store import EditStore
from transforms.storage.dataset import Dataset

Reply = dict[str, Any]


class ReviewService:
    def __init__(self, folder: str, languages: tuple[str, ...], store: EditStore) -> None:
        self._folder, self._languages, self._store = storage.absolute(folder), languages, store
        self._progress, self._lock = Progress(store), Lock()
        self._manifest_version: list[str] | None = None
        # The cells that each tab has left behind, decided or not.
        self._passed: dict[tuple[str, Queue], set[CellKey]] = defaultdict(set)
        self._refresh()

    def languages(self) -> dict[str, str]:
        return {code: get_language(code).name for code in self._cells.languages}

    def row(self, visit: Visit) -> Reply:
        with self._lock:
            self._refresh()
            cells = self._named(visit.id, visit) if visit.id else self._next(visit)
            holds = self._holds(visit)
            return {"cells": [self._shown(cell, visit) | {"hold": holds.get(cell.key)} for cell in cells]}

    def hold(self, visit: Visit) -> Reply:
        """Keep a row for this tab. With no row, it lets go."""
        return {"held": self._store.claim(visit.id or "", visit.languages, visit.tab, visit.reviewer)}

    def save(self, submission: Submission) -> Reply:
        with self._lock:
            self._refresh()
            cells = {cell.language: cell for cell in self._cells.row(submission.id)}
            if unknown := submission.actions.keys() - cells.keys():
                raise UserError(f"this row has no {min(unknown)} cell to review")
            holds = {} if submission.despite_hold else self._holds(submission)
            reviews = []
            for code, action in submission.actions.items():
                review = self._review(cells[code], action, submission)
                if review.decision != "undecided" and review.cell in holds:
                    abort(HTTPStatus.LOCKED, holds[review.cell])
                if review.decision != "undecided" or review.rated or action.read:
                    reviews.append(review)
            self._add(reviews)
            self._passed[submission.tab, submission.queue].update(cells[code].key for code in submission.actions)
        return {"decisions": {review.language: review.decision for review in reviews}}

    def withdraw(self, request: Withdrawal) -> Reply:
        """It needs no row, which may have left the dataset."""
        with self._lock:
            self._progress.refresh()
            reviews = []
            for code, owner in request.owners.items():
                lines = self._progress.in_force.get((request.id, code), ())
                if own := [line for line in lines if line.reviewer == owner]:
                    reviews.append(withdrawal(own[-1], request.reviewer, owner))
            self._add(reviews)
        return {"withdrawn": [review.language for review in reviews]}

    def decisions(self, query: DecisionQuery) -> Reply:
        with self._lock:
            self._progress.refresh()
        found = past_decisions(self._progress.history, query.text)
        lines = [line | _writing(line["source_language"], line["language"]) for line in found[: query.count].to_dicts()]
        return {"count": len(found), "lines": lines}

    def summary(self) -> list[Reply]:
        with self._lock:
            self._progress.refresh()
        return [table.model_dump() for table in summary(self._progress.history)]

    def _refresh(self) -> None:
        """Take up others' decisions, and a new build in the same folder."""
        self._progress.refresh()
        version = list(map(storage.version, storage.find(f"{self._folder}/{MANIFEST}").values()))
        if version != self._manifest_version:
            self._dataset = Dataset(self._folder)
            self._cells = DatasetCells(self._dataset, self._languages)
            self._waiting, self._manifest_version = Waiting(self._cells, self._progress), version

    def _next(self, visit: Visit) -> list[ReviewCell]:
        taken = {*self._passed[visit.tab, visit.queue], *self._holds(visit)}
        for cells in self._waiting.rows(visit.queue, visit.languages, taken):
            if self._claim(cells, visit):
                return cells
        self._store.claim("", [], visit.tab)
        return []

    def _named(self, row_id: str, visit: Visit) -> list[ReviewCell]:
        if not (cells := self._cells.row(row_id)):
            raise UserError(f"that row has over {MOST_LETTERS:,} characters in a cell")
        cells = [cell for cell in cells if cell.language in visit.languages] or cells
        self._claim(cells, visit)
        return cells

    def _claim(self, cells: list[ReviewCell], visit: Visit) -> bool:
        return self._store.claim(cells[0].id, [cell.language for cell in cells], visit.tab, visit.reviewer)

    def _holds(self, visit: Visit) -> dict[CellKey, str]:
        vendors, colleagues = self._progress.at_vendor, self._store.claims(visit.tab)
        sent = {cell: f"this was sent to {vendor}, and is not back" for cell, vendor in vendors.items()}
        return sent | {cell: f"{name or 'someone'} has this row open" for cell, name in colleagues.items()}

    def _draft(self, cell: ReviewCell, visit: Visit) -> Review:
        return self._progress.draft(cell, visit.queue, visit.reviewer, self._cells.checksum)

    def _version(self, cell: ReviewCell, text: str) -> str:
        decided = self._progress.decision(cell)
        return hashlib.sha256(f"{decided and decided.number} {text}".encode()).hexdigest()[:16]

    def _review(self, cell: ReviewCell, action: CellAction, visit: Visit) -> Review:
        draft = self._draft(cell, visit)
        if action.text is None and not action.verdict:
            # A rating overrules nobody, so it holds whatever has happened to the cell since.
            return decide(draft.model_copy(update={"after": action.shown or draft.after}), action)
        if action.version != self._version(cell, draft.after):
            abort(HTTPStatus.CONFLICT, "this row has changed since you opened it")
        return decide(draft, action)

    def _add(self, reviews: list[Review]) -> None:
        if reviews and not self._store.add(reviews, unchanged_since=self._progress.number):
            abort(HTTPStatus.CONFLICT, "this row has changed since you opened it")

    def _shown(self, cell: ReviewCell, visit: Visit) -> Reply:
        draft, decided = self._draft(cell, visit), self._progress.decision(cell)
        lines = self._progress.in_force.get(cell.key, [])
        own = [line for line in lines if line.reviewer == draft.reviewer]
        rated = [line for line in own if line.rated and line.queue == visit.queue]
        reason = reasons_of(self._dataset.manifest).get(cell.reason) if cell.reason else None
        return {
            **asdict(cell),
            **_writing(cell.source_language, cell.language),
            "version": self._version(cell, draft.after),
            "text": draft.after,
            "before": draft.before,
            "origin": draft.origin,
            "meaning": reason and reason.meaning,
            "decided": decided and decided.model_dump(include={"decision", "reviewer"}),
            "own": bool(own),
            "rated": rated[-1].model_dump(include={"adequacy", "fluency"}) if rated else {},
            "comments": [line.model_dump(include={"reviewer", "comment"}) for line in lines if line.comment],
        }


def _writing(source_language: str, language: str) -> Reply:
    """The `lang` and `dir` of a translation and of its source."""
    target, source = get_language(language), get_language(source_language)
    return {
        "name": target.name,
        "writing": {"lang": target.tag, "dir": target.direction},
        "source_writing": {"lang": source.tag, "dir": source.direction},
    }
