"""A Flask application for one page and its JSON API, which other sites cannot use.

It refuses any `Host` but loopback's, which defeats DNS rebinding. Every refusal is sent as `{"error": message}`.
"""

import traceback
from http import HTTPStatus
from pathlib import Path
from typing import TypeVar

from flask import Blueprint, Flask, Response, abort, request
from flask.json.provider import DefaultJSONProvider
from pydantic import BaseModel, ValidationError
from werkzeug.exceptions import HTTPException

from schemas.errors import UserError

Body = TypeVar("Body", bound=BaseModel)

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
BODY_BYTES = 1 << 20
SECURITY_HEADERS = {
    # Scripts and styles must be files of their own: nothing inline runs.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class _PlainJson(DefaultJSONProvider):
    ensure_ascii = False
    sort_keys = False


def create_app(page: Path, body_bytes: int = BODY_BYTES) -> Flask:
    """Serves the folder `page` at `/`, and the common files at `/shared/`. The caller adds routes under `/api/`."""
    app = Flask(__name__, static_folder=page, static_url_path="")
    app.config["MAX_CONTENT_LENGTH"] = body_bytes
    app.json = _PlainJson(app)
    app.add_url_rule("/", "index", lambda: app.send_static_file("index.html"))
    app.register_blueprint(Blueprint("shared", __name__, static_folder="page", static_url_path="/shared"))
    app.before_request(_check_sender)
    app.before_request(_check_length)
    app.after_request(_secure)
    app.register_error_handler(Exception, _refusal)
    return app


def json_body(model: type[Body]) -> Body:
    # Another site's form cannot send this type, and its script must ask first.
    if request.mimetype != "application/json":
        abort(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "send Content-Type: application/json")
    # Unlike `json`, pydantic refuses deep nesting and lone surrogates with a message.
    return model.model_validate_json(request.get_data())


def _check_sender() -> None:
    # Any port will do, so that an SSH tunnel works.
    host = request.headers.get("Host", "").lower()
    if host not in LOOPBACK_NAMES and host.rpartition(":")[0] not in LOOPBACK_NAMES:
        abort(HTTPStatus.FORBIDDEN, f"open this server as http://127.0.0.1:{request.environ['SERVER_PORT']}/")
    other_origin = request.headers.get("Origin", f"http://{host}") != f"http://{host}"
    # A link on another site may open the page, but not call its API.
    other_site = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if other_origin or (other_site and request.endpoint not in ("index", "static", "shared.static")):
        abort(HTTPStatus.FORBIDDEN, "other sites may not use this server")


def _check_length() -> None:
    if request.method != "POST":
        return
    if request.content_length is None:
        abort(HTTPStatus.LENGTH_REQUIRED, "the request needs a Content-Length")
    if request.max_content_length and request.content_length > request.max_content_length:
        abort(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the limit is {request.max_content_length:,} bytes")


def _secure(response: Response) -> Response:
    response.headers.update(SECURITY_HEADERS)
    return response


def _refusal(error: Exception) -> tuple[dict[str, str | None], int]:
    if isinstance(error, HTTPException):
        return {"error": error.description}, error.code or HTTPStatus.BAD_REQUEST
    if isinstance(error, UserError):
        return {"error": str(error)}, HTTPStatus.BAD_REQUEST
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        return {"error": ": ".join([*map(str, fault["loc"][:1]), fault["msg"]])}, HTTPStatus.BAD_REQUEST
    traceback.print_exception(error)
    return {"error": "the server failed; its terminal says why"}, HTTPStatus.INTERNAL_SERVER_ERROR
