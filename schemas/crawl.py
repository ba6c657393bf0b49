"""The `[crawl]` table of the settings."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field, field_validator

from schemas.errors import UserError
from schemas.options import Section
from schemas.secrets import Secret, reveal

BaseUrl = Annotated[str, Field(pattern=r"^https?://[^/@\s]+(/\S*)?$"), AfterValidator(lambda url: url.rstrip("/"))]
_PROXY = re.compile(r"(?:https?|socks5h?)://(?:[^@/?#]+@)?(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::\d+)?/?")
# It must not repeat the value, which may hold a password.
_PROXY_FORM = "must be like http://user:password@host:port, with any of @/?# in the password %-encoded"
PROXY_VARIABLE, API_KEY_VARIABLE = "EDU_CORPUS_PROXY", "EDU_CORPUS_YOUTUBE_API_KEY"


class CrawlSettings(Section):
    auto_captions: bool = False
    """Take YouTube's auto-generated track where no track was uploaded in that language."""
    unverified_transcripts: bool = False
    """Take NPTEL's English transcripts that are not marked Verified."""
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
    proxy: Secret | None = None
    """Such as `http://user:password@host:port`. By default `EDU_CORPUS_PROXY`, or else `HTTPS_PROXY`."""
    proxy_attempts: int = Field(10, ge=1)
    """Tries, each on a new connection, when YouTube blocks the proxy. Use 1 if its address never changes."""
    youtube_api_key: Secret | None = None
    """Lists playlists through YouTube's Data API in place of yt-dlp. By default `EDU_CORPUS_YOUTUBE_API_KEY`."""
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
    def _proxy_is_an_address(cls, proxy: Secret | None) -> Secret | None:
        if proxy and not _PROXY.fullmatch(proxy.get_secret_value()):
            raise ValueError(_PROXY_FORM)
        return proxy

    def proxy_url(self) -> str | None:
        if (url := reveal(self.proxy, PROXY_VARIABLE)) and not _PROXY.fullmatch(url):
            raise UserError(f"{PROXY_VARIABLE} {_PROXY_FORM}")
        return url

    def api_key(self) -> str | None:
        return reveal(self.youtube_api_key, API_KEY_VARIABLE)

    def secret_variables(self) -> dict[str, str]:
        """The environment that gives a child process this one's secrets. An empty value stands for none."""
        secrets = {PROXY_VARIABLE: self.proxy, API_KEY_VARIABLE: self.youtube_api_key}
        return {variable: reveal(secret, variable) or "" for variable, secret in secrets.items()}
