"""The `[crawl]` table of the settings."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr, field_validator

from schemas.options import Section

BaseUrl = Annotated[str, Field(pattern=r"^https?://[^/@\s]+(/\S*)?$"), AfterValidator(lambda url: url.rstrip("/"))]
_PROXY = re.compile(r"(?:https?|socks5h?)://(?:[^@/?#]+@)?(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::\d+)?/?")


class CrawlSettings(Section):
    auto_captions: bool = False
    """Take YouTube's auto-generated track where no track was uploaded in that language."""
    unverified_transcripts: bool = False
    """Take NPTEL transcripts that are not marked Verified."""
    nptel_videos: bool = True
    """Look for captions on the YouTube videos of an NPTEL course."""
    ask_again: bool = False
    """Ask again for what an earlier crawl found absent, private or gone. What it fetched is kept."""

    interval: float = Field(1.0, ge=0)
    """Seconds between two requests to one host. YouTube blocks an address that asks too often."""
    timeout: float = Field(30.0, gt=0)
    """Seconds that a host may stay silent."""
    attempts: int = Field(6, ge=1)
    """Tries at a request that fails for a passing reason."""
    backoff: float = Field(2.0, ge=0)
    """Seconds before the second try. The wait doubles after each."""
    longest_wait: float = Field(300.0, ge=0)
    """A host whose `Retry-After` asks for more seconds than this is left alone until the next crawl."""
    proxy: SecretStr | None = None
    """Such as `http://user:password@host:port`. Without it, `HTTPS_PROXY` applies."""
    youtube_api_key: SecretStr | None = None
    """Lists playlists and channels through YouTube's Data API in place of yt-dlp."""
    other_hosts: tuple[str, ...] = ()
    """Hosts, as `name` or `name:port`, that a reply may send the crawl to, besides the services' own."""

    youtube_url: BaseUrl = "https://www.youtube.com"
    """Where YouTube is asked."""
    youtube_api_url: BaseUrl = "https://www.googleapis.com/youtube/v3"
    """Where YouTube's Data API is asked."""
    nptel_url: BaseUrl = "https://nptel.ac.in"
    """Where NPTEL is asked."""
    ocw_url: BaseUrl = "https://ocw.mit.edu"
    """Where MIT OpenCourseWare is asked."""
    drive_url: BaseUrl = "https://drive.google.com"
    """Where NPTEL's files on Google Drive are asked for."""
    storage_url: BaseUrl = "https://storage.googleapis.com"
    """Where NPTEL's `gs://` files are asked for."""

    @field_validator("proxy")
    @classmethod
    def _proxy_is_an_address(cls, proxy: SecretStr | None) -> SecretStr | None:
        # The message must not repeat the value, which may hold a password.
        if proxy and not _PROXY.fullmatch(proxy.get_secret_value()):
            raise ValueError("must be like http://user:password@host:port, with any of @/?# in the password %-encoded")
        return proxy
