"""Google Cloud Translation v3, through the official client."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from itertools import count
from typing import Any

from schemas.errors import UserError, needs_extra
from schemas.languages import get_language
from schemas.translation import TranslateSettings
from transforms.translate.endpoints import is_loopback, is_private, server_name
from transforms.translate.halves import halves, rejoin
from transforms.translate.interface import Translator, calls

PREFIX = "google:"
# The service refuses more in a request.
MOST_CHARACTERS = 30_000
TIMEOUT_SECONDS = 120
# Each wait is random, up to a limit that starts here and doubles. So six waits come to about a minute.
FIRST_WAIT_SECONDS = 2.0
LONGEST_WAIT_SECONDS = 60.0
PROBE = "1"


class _RequestError(Exception):
    """The fault may lie with the service, or with one sentence of the request."""


class GoogleTranslator(Translator):
    name = "google"
    dollars_per_million_characters = 20.0
    # Masking comes first, because every further attempt is paid for.
    placeholders = ("[{}]", "{}", "")
    call_sentences = 1024
    # The size that Google advises.
    call_characters = 5_000
    # The default quota, which more callers would only run into.
    most_characters_per_second = 6_000_000 // 60
    most_callers = 8

    def __init__(self, project: str, settings: TranslateSettings) -> None:
        if not project or "/" in project:
            raise UserError(f"name a Google Cloud project, as in {PREFIX}my-project")
        if settings.endpoint and not is_private(settings.endpoint):
            raise UserError(
                f"translate.endpoint: {settings.endpoint} must start with https://, or with http:// on loopback"
            )
        self._project, self._settings = project, settings

    def fingerprint(self) -> str:
        # Every project gets the same translations. A stand-in's answers must never pass for Google's.
        endpoint = self._settings.endpoint
        return "google v3" + (f" at {server_name(endpoint)}" if endpoint else "")

    def supports(self, source: str, target: str) -> bool:
        return all(get_language(code).google_code for code in (source, target))

    def translate(self, sentences: Sequence[str], source: str, target: str) -> list[str | None]:
        texts = [sentence for sentence in sentences if sentence.strip()]
        answers = (
            answer
            for call in calls(texts, self)
            for answer in self._translate_call(texts[call], source, target, self._settings.retries)
        )
        return [next(answers) if sentence.strip() else None for sentence in sentences]

    def _translate_call(self, texts: list[str], source: str, target: str, retries: int) -> list[str | None]:
        if len(texts[0]) > MOST_CHARACTERS:
            return [rejoin(self.translate(halves(texts[0]), source, target), target)]
        try:
            return [*self._request(texts, source, target, retries)]
        except _RequestError:
            self._check_service(source, target)
        if len(texts) == 1:
            return [None]
        middle = len(texts) // 2
        return [
            text for part in (texts[:middle], texts[middle:]) for text in self._translate_call(part, source, target, 0)
        ]

    def _check_service(self, source: str, target: str) -> None:
        """Stop the run unless the service answers, so that an outage never passes for bad sentences."""
        try:
            self._request([PROBE], source, target, retries=min(1, self._settings.retries))
        except _RequestError as failure:
            raise _stop(failure) from None

    def _request(self, texts: list[str], source: str, target: str, retries: int) -> list[str]:
        client = self._client
        from google.api_core.exceptions import BadRequest, GoogleAPIError
        from google.api_core.retry import Retry
        from google.auth.exceptions import GoogleAuthError

        attempts = count()

        def worth_repeating(error: Exception) -> bool:
            # Throttling says nothing about the sentences, so it always gets the full number of retries.
            most = self._settings.retries if _is_throttling(error) else retries if _may_pass(error) else 0
            return next(attempts) < most

        try:
            reply = client.translate_text(
                parent=f"projects/{self._project}/locations/global",
                contents=texts,
                mime_type="text/plain",
                source_language_code=get_language(source).google_code,
                target_language_code=get_language(target).google_code,
                timeout=_timeout(),
                retry=Retry(worth_repeating, FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS, timeout=None),
            )
        except Exception as error:
            if isinstance(error, BadRequest) or _may_pass(error):
                raise _RequestError(error) from None
            if isinstance(error, GoogleAPIError | GoogleAuthError):
                raise _stop(error) from None
            raise
        if len(reply.translations) != len(texts):
            raise _RequestError(f"{len(reply.translations)} translations came back for {len(texts)} sentences")
        return [translation.translated_text for translation in reply.translations]

    @cached_property
    def _client(self) -> Any:
        with needs_extra("google"):
            from google.auth.credentials import AnonymousCredentials
            from google.cloud.translate_v3 import TranslationServiceClient

        endpoint = self._settings.endpoint
        credentials = AnonymousCredentials() if endpoint and is_loopback(endpoint) else login(self._project)
        if not endpoint:
            return TranslationServiceClient(credentials=credentials)
        options = {"api_endpoint": endpoint.rstrip("/")}
        return TranslationServiceClient(credentials=credentials, transport="rest", client_options=options)


def login(project: str) -> Any:
    """The service refuses a person's own login unless it names a project to charge. A service account has its own."""
    import google.auth
    from google.auth.exceptions import GoogleAuthError
    from google.oauth2.credentials import Credentials as PersonsCredentials

    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*without a quota project")
            credentials, _ = google.auth.default()
    except GoogleAuthError as error:
        raise UserError(f"no Google credentials: run `gcloud auth application-default login` ({error})") from None
    if isinstance(credentials, PersonsCredentials) and not credentials.quota_project_id:
        return credentials.with_quota_project(project)
    return credentials


def _timeout() -> Any:
    """For each attempt. A plain number would count down across the retries."""
    from google.api_core.timeout import ConstantTimeout

    return ConstantTimeout(TIMEOUT_SECONDS)


def _may_pass(error: Exception) -> bool:
    from google.api_core.exceptions import ServerError
    from google.protobuf.json_format import ParseError

    return isinstance(error, ServerError | OSError | ParseError)


def _is_throttling(error: Exception) -> bool:
    """The per-minute quota is reported as 403 or 429."""
    from google.api_core.exceptions import Forbidden, TooManyRequests

    return isinstance(error, TooManyRequests) or (isinstance(error, Forbidden) and "rate limit" in str(error).lower())


def _stop(cause: Exception) -> UserError:
    return UserError(f"Google Cloud Translation failed: {cause}. What was translated is kept; run the command again")
