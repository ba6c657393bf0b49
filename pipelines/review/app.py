"""The review page's routes."""

from pathlib import Path

from flask import Flask
from flask.typing import RouteCallable

from pipelines.review.bodies import DecisionQuery, Submission, Visit, Withdrawal
from pipelines.review.service import ReviewService
from pipelines.web.app import create_app, json_body
from schemas.edits import Queue


def review_app(service: ReviewService, reviewer: str, queue: Queue = "need") -> Flask:
    """`reviewer` and `queue` are what the page starts with."""
    app = create_app(Path(__file__).with_name("page"))
    routes: dict[tuple[str, str], RouteCallable] = {
        ("GET", "start"): lambda: {"reviewer": reviewer, "queue": queue, "languages": service.languages()},
        ("GET", "summary"): service.summary,
        ("POST", "row"): lambda: service.row(json_body(Visit)),
        ("POST", "hold"): lambda: service.hold(json_body(Visit)),
        ("POST", "save"): lambda: service.save(json_body(Submission)),
        ("POST", "withdraw"): lambda: service.withdraw(json_body(Withdrawal)),
        ("POST", "decisions"): lambda: service.decisions(json_body(DecisionQuery)),
    }
    for (method, name), view in routes.items():
        app.add_url_rule(f"/api/{name}", name, view, methods=[method])
    return app
