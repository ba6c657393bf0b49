"""Where a request is really sent, and where it may not go."""

import re
from urllib.parse import urlsplit

from schemas.crawl import CrawlSettings
from transforms.crawl.course import NPTEL, NPTEL_TOOLS
from transforms.crawl.faults import FetchError

# Replies hold addresses. These domains are the services' own; any other could lie in the user's private network.
_SERVICE_HOST = re.compile(
    r"(?:[a-z0-9-]+\.)*(?:youtube\.com|nptel\.ac\.in|ocw\.mit\.edu|googleusercontent\.com|storage\.googleapis\.com)"
    r"|(?:drive|docs|drive\.usercontent)\.google\.com"
)
_ORIGIN = re.compile(r"https?://([^/?#]*)", re.IGNORECASE)


def _bases(settings: CrawlSettings) -> dict[str, str]:
    return {
        "www.youtube.com": settings.youtube_url,
        "nptel.ac.in": settings.nptel_url,
        # A stand-in for NPTEL answers for both of its hosts.
        "tools.nptel.ac.in": NPTEL_TOOLS if settings.nptel_url == NPTEL else settings.nptel_url,
        "ocw.mit.edu": settings.ocw_url,
        "drive.google.com": settings.drive_url,
        "storage.googleapis.com": settings.storage_url,
    }


def relocated(url: str, settings: CrawlSettings) -> str:
    """Move a service's public address to the base URL in the settings."""
    origin = _ORIGIN.match(url)
    base = _bases(settings).get(origin[1].lower()) if origin else None
    return base + url[origin.end() :] if origin and base else url


def host_of(url: str, settings: CrawlSettings) -> str:
    """The host that is asked first for this address; empty for a file."""
    origin = _ORIGIN.match(relocated(url, settings))
    return origin[1].lower() if origin else ""


def check_destination(url: str, settings: CrawlSettings) -> None:
    parts = urlsplit(url)
    host = parts.netloc.lower()
    named = [urlsplit(base).netloc for base in (*_bases(settings).values(), settings.youtube_api_url)]
    if _SERVICE_HOST.fullmatch(host) or host in map(str.lower, (*named, *settings.other_hosts)):
        return
    if host == "accounts.google.com":
        raise FetchError("Google asks for a login", "private", lasting=True)
    if host == "www.google.com" and parts.path.startswith("/sorry"):
        raise FetchError("Google is blocking this address (it asks for a captcha)", "blocked")
    raise FetchError(f"a reply points to {host}, which is not one of the services' hosts (see crawl.other_hosts)")
