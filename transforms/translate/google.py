"""Google Cloud Translation v3, through the official client."""

import ipaddress
import random
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from schemas.errors import UserError, needs_extra
from schemas.languages import LANGUAGES
from schemas.translation import TranslateSettings
from transforms.translate.halves import halves, rejoin
from transforms.translate.interface import Translator, calls

PREFIX = "google:"
# The service refuses more in a request.
MOST_CHARACTERS = 30_000
TIMEOUT_SECONDS = 120
FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60.0
PROBE = "1"


class _RequestFailed(Exception):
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
        self._parent = f"projects/{project}/locations/global"
        self._settings = settings
        self._loopback = _is_loopback(settings.endpoint) if settings.endpoint else False

    def fingerprint(self) -> str:
        # Every project gets the same translations. A stand-in's answers must never pass for Google's.
        endpoint = self._settings.endpoint
        return "google v3" + (f" at {'loopback' if self._loopback else endpoint}" if endpoint else "")

    def supports(self, source: str, target: str) -> bool:
        # Google writes Manipuri in another script than the language table's.
        return "mni" not in (source, target)

    def translate(self, sentences: Sequence[str], source: str, target: str, sample: bool = False) -> list[str | None]:
        texts = [sentence for sentence in sentences if sentence.strip()]
        answers = (
            answer
            for call in calls(texts, self)
            for answer in self._translate_call(texts[call], source, target, self._settings.retries)
        )
        return [next(answers) if sentence.strip() else None for sentence in sentences]

    def _translate_call(self, texts: list[str], source: str, target: str, retries: int) -> list[str | None]:
        if len(texts[0]) > MOST_CHARACTERS:
            return [rejoin(self.translate(halves(texts[0]), source, target))]
        try:
            return [*self._request(texts, source, target, retries)]
        except _RequestFailed:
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
        except _RequestFailed as failure:
            raise _stop(failure) from None

    def _request(self, texts: list[str], source: str, target: str, retries: int) -> list[str]:
        client = self._client
        from google.api_core import exceptions
        from google.auth.exceptions import GoogleAuthError
        from google.protobuf.json_format import ParseError

        attempt = 0
        while True:
            try:
                reply = client.translate_text(
                    parent=self._parent,
                    contents=texts,
                    mime_type="text/plain",
                    source_language_code=_google_code(source),
                    target_language_code=_google_code(target),
                    timeout=TIMEOUT_SECONDS,
                )
                break
            except (exceptions.BadRequest, exceptions.ServerError, OSError, ParseError) as error:
                if isinstance(error, exceptions.BadRequest) or attempt >= retries:
                    raise _RequestFailed(error) from None
            except (exceptions.GoogleAPIError, GoogleAuthError) as error:
                # The per-minute quota is reported as 403 or 429, and says nothing about the sentences.
                throttled = isinstance(error, exceptions.TooManyRequests) or "rate limit" in str(error).lower()
                if not throttled or attempt >= self._settings.retries:
                    raise _stop(error) from None
            time.sleep(min(LONGEST_WAIT_SECONDS, FIRST_WAIT_SECONDS * 2**attempt) * random.uniform(1, 1.25))
            attempt += 1
        if len(reply.translations) != len(texts):
            raise _RequestFailed(f"{len(reply.translations)} translations came back for {len(texts)} sentences")
        return [translation.translated_text for translation in reply.translations]

    @cached_property
    def _client(self) -> Any:
        with needs_extra("google"):
            from google.auth.credentials import AnonymousCredentials
            from google.auth.exceptions import GoogleAuthError
            from google.cloud.translate_v3 import TranslationServiceClient

        options: dict[str, Any] = {}
        if self._settings.endpoint:
            options = {"transport": "rest", "client_options": {"api_endpoint": self._settings.endpoint.rstrip("/")}}
        try:
            return TranslationServiceClient(credentials=AnonymousCredentials() if self._loopback else None, **options)
        except GoogleAuthError as error:
            raise UserError(f"no Google credentials: run `gcloud auth application-default login` ({error})") from None


def _google_code(code: str) -> str:
    return LANGUAGES[code].google_code if code in LANGUAGES else code


def _stop(cause: Exception) -> UserError:
    return UserError(f"Google Cloud Translation failed: {cause}. What was translated is kept; run the command again")


def _is_loopback(endpoint: str) -> bool:
    """Refuse an address that would get the user's credentials in the clear."""
    scheme, loopback = "", False
    with suppress(ValueError):
        address = urlsplit(endpoint)
        scheme = address.scheme
        loopback = address.hostname == "localhost" or ipaddress.ip_address(address.hostname or "").is_loopback
    if scheme not in (("http", "https") if loopback else ("https",)):
        raise UserError(f"translate.endpoint: {endpoint} must start with https://, or with http:// on loopback")
    return loopback
