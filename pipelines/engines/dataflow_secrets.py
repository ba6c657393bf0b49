"""`--secret`: Dataflow gives its workers no environment, so they fill theirs from Google's Secret Manager."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from pipelines.core.records import Record
from pipelines.core.step import Step
from pipelines.job import Job
from schemas.errors import UserError, needs_extra
from transforms.crawl.addresses import needs_crawl
from transforms.translate.endpoints import is_loopback

_OPTION = re.compile(r"(\w+)=(projects/[\w.:-]+/secrets/[\w-]+)(/versions/[\w-]+)?", re.ASCII)
_FORM = "=projects/PROJECT/secrets/NAME"
TIMEOUT_SECONDS = 30


def parse_secrets(options: Sequence[str]) -> dict[str, str]:
    """The secret's version for each variable."""
    versions = {}
    for option in options:
        # The message must not repeat the option, which may hold the secret itself.
        if not (found := _OPTION.fullmatch(option)):
            raise UserError(f"--secret takes VARIABLE{_FORM}, which names a secret in Secret Manager")
        versions[found[1]] = found[2] + (found[3] or "/versions/latest")
    return versions


def with_secrets(steps: Sequence[Step], versions: Mapping[str, str]) -> list[Step]:
    """The steps keep their cache keys, which are already made."""
    return [replace(step, task=partial(_run_task, versions, step.task)) if versions else step for step in steps]


def crawls_here(job: Job, versions: Mapping[str, str]) -> bool:
    """Whether the crawl needs a secret that only this machine has."""
    own = {variable for variable, value in job.settings.crawl.secret_variables().items() if value}
    return bool(own - versions.keys()) and any(needs_crawl(listed.source.input) for listed in job.inputs)


def check_chat_key(job: Job, versions: Mapping[str, str]) -> None:
    """A key that is set here would be missed only when the first sentence is sent."""
    from transforms.translate.needs import translator_secrets

    settings = job.settings.translate
    if not job.settings.translator or is_loopback(settings.endpoint or ""):
        return
    for variable in translator_secrets(job.settings.translator, settings):
        if variable not in versions:
            raise UserError(
                f"workers cannot see {variable}: put it in Secret Manager and give --secret {variable}{_FORM}, "
                "or unset it if the server asks for no key"
            )


def _run_task(versions: Mapping[str, str], task: Callable[..., Iterable[Record]], *arguments: Any) -> Iterable[Record]:
    for variable, version in versions.items():
        if os.environ.get(variable) != (value := read_secret(version)):
            os.environ[variable] = value
    return task(*arguments)


@cache
def read_secret(version: str) -> str:
    with needs_extra("gcp"):
        from google.api_core.exceptions import GoogleAPIError
        from google.auth.credentials import AnonymousCredentials
        from google.auth.exceptions import GoogleAuthError
        from google.cloud.secretmanager import SecretManagerServiceClient

    options: dict[str, Any] = {}
    if emulator := os.environ.get("SECRET_MANAGER_EMULATOR_HOST"):
        anonymous = AnonymousCredentials()
        options = {"credentials": anonymous, "client_options": {"api_endpoint": emulator}}
    try:
        client = SecretManagerServiceClient(transport="rest", **options)
        secret: bytes = client.access_secret_version(name=version, timeout=TIMEOUT_SECONDS).payload.data
    except (GoogleAPIError, GoogleAuthError, OSError) as error:
        raise UserError(
            f"cannot read {version}, for which the account needs roles/secretmanager.secretAccessor: {error}"
        ) from None
    # `echo` leaves a line break at its end.
    return secret.decode().strip()
