"""Try each service with one request, to tell a block or a changed site from a fault of the user's."""

import re
from collections.abc import Callable, Iterator

import requests

from schemas.crawl import CrawlSettings
from transforms.crawl.captions import BLOCKED
from transforms.crawl.client import Client
from transforms.crawl.course import DRIVE, video_link
from transforms.crawl.drive import download_from_drive
from transforms.crawl.faults import BlockedError, FetchError, unknown_shape
from transforms.crawl.nptel import fetch_outline
from transforms.crawl.nptel_transcripts import list_transcripts
from transforms.crawl.ocw import fetch_course_data
from transforms.crawl.playlists import ask_api
from transforms.crawl.replies import track_format

# MIT 6.7960 and its first lecture, MIT 6.006 on YouTube, and NPTEL's Deep Learning with its first English file.
OCW_COURSE = "6-7960-deep-learning-fall-2024"
VIDEO = "6FkRvTtUc-o"
PLAYLIST = "PLUl4u3cNGP63EdVPNLG3ToM6LaEUuStEY"
NPTEL_COURSE = "106106184"
DRIVE_FILE = "1TJxYtBhiHpLbKUUHxBjQMYoAY9QCBndy"


def check_services(settings: CrawlSettings) -> Iterator[tuple[str, str | None]]:
    """Yield each service's name, and what is wrong with it or None."""
    drive_url = f"{DRIVE}/uc?export=download&id={DRIVE_FILE}"
    checks: dict[str, Callable[[Client], object]] = {
        "YouTube": lambda client: client.fetch(video_link(VIDEO).url, _check_watch_page),
        "NPTEL": lambda client: fetch_outline(client, NPTEL_COURSE),
        "NPTEL's transcripts": _check_transcripts,
        "Google Drive": lambda client: track_format(download_from_drive(client, drive_url), drive_url),
        "MIT OCW": lambda client: fetch_course_data(client, OCW_COURSE),
    }
    if settings.api_key():
        checks["YouTube Data API"] = lambda client: ask_api(client, "playlists", {"id": PLAYLIST})
    for service, check in checks.items():
        try:
            with Client(settings.model_copy(update={"attempts": 1, "interval": 0})) as client:
                check(client)
        except FetchError as fault:
            yield service, str(fault)
        else:
            yield service, None


def _check_transcripts(client: Client) -> None:
    transcripts, problem = list_transcripts(client, NPTEL_COURSE)
    if not transcripts:
        raise FetchError(problem.cause if problem else f"none is listed for course {NPTEL_COURSE}, which has some")


def _check_watch_page(response: requests.Response) -> None:
    if re.search(rb'class="g-recaptcha"|"playabilityStatus":\s*\{"status":\s*"LOGIN_REQUIRED"', response.content):
        raise BlockedError(BLOCKED)
    # In Europe a consent form comes first, which a crawl answers.
    if not re.search(rb'"INNERTUBE_API_KEY"|action="https://consent\.youtube\.com/s"', response.content):
        raise unknown_shape(response.url, "not a video's page")
