"""A YouTube video's captions, through youtube-transcript-api."""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit
from xml.etree import ElementTree

import requests

from schemas.errors import needs_extra
from schemas.languages import any_language
from schemas.languages.cldr import tag_code
from transforms.crawl.client import Client, succeeded
from transforms.crawl.faults import BlockedError, FetchError, NotFoundError, TransientError, unknown_shape
from transforms.crawl.replies import Reply, json_of, shaped
from transforms.crawl.store import Caption

BLOCKED = (
    "YouTube is blocking this address, as it does most cloud addresses and any that asks too often. "
    "Crawl later, from another network, or through a rotating residential proxy (crawl.proxy)"
)
_STYLE_TAG = re.compile(r"<(/?)(i|b|u|font)(?: [a-z]+=[^<>]{1,200})?>", re.IGNORECASE)
# YouTube rewords its refusals, and the library knows only one wording of each.
_BLOCK_WORDS = re.compile(r"\bbot\b|captcha|unusual traffic|try again later|protect our community", re.IGNORECASE)
_PRIVATE_WORDS = re.compile(r"private|member|\bage\b|inappropriate", re.IGNORECASE)


class _Playability(Reply):
    status: str


class _VideoDetails(Reply):
    title: str


class _Player(Reply):
    playabilityStatus: _Playability
    videoDetails: _VideoDetails | None = None
    captions: dict[str, Any] | None = None


@dataclass(frozen=True)
class Video:
    title: str
    # Each returns its track as json3, or None if the track has no text.
    tracks: dict[Caption, Callable[[], bytes | None]]


def caption_language(code: str) -> str | None:
    """`en-IN` is English, but `hi-Latn` is of no use as Hindi."""
    primary, *subtags = code.split("-")
    # Only a script or a region can matter, and YouTube also puts a track's name here.
    tag = "-".join([primary, *(subtag for subtag in subtags[:1] if subtag.isalpha() and len(subtag) in (2, 4))])
    return any_language(tag) or tag_code(tag)


def best_captions(captions: Iterable[Caption], languages: Iterable[str], generated: bool) -> dict[str, Caption]:
    """One track a language: uploaded before generated, then the plain code before regional ones."""
    ranked = sorted(captions, key=lambda caption: (caption.generated, len(caption.code), caption.code), reverse=True)
    best = {caption_language(caption.code): caption for caption in ranked if generated or not caption.generated}
    return {language: best[language] for language in languages if language in best}


class YouTube:
    """Lends the library our client, and keeps the replies: the library hides the title and deletes `x<y and y>z`."""

    def __init__(self, client: Client) -> None:
        with needs_extra("crawl"):
            import youtube_transcript_api
        self._library = youtube_transcript_api
        self._session = _Recorder(client)
        self._api = youtube_transcript_api.YouTubeTranscriptApi(http_client=self._session)

    def video(self, url: str) -> Video:
        with self._faults(url):
            try:
                transcripts = list(self._api.list(url.rpartition("=")[2]))
            except self._library.TranscriptsDisabled:
                transcripts = []
        player = shaped(_Player, json_of(self._session.last.content, url), url)
        if not player.videoDetails or (player.captions and "playerCaptionsTracklistRenderer" not in player.captions):
            raise unknown_shape(self._session.last.url, "no details, or no list of tracks")
        return Video(
            player.videoDetails.title,
            {Caption(code=t.language_code, generated=t.is_generated): self._fetcher(t, url) for t in transcripts},
        )

    def _fetcher(self, transcript: Any, url: str) -> Callable[[], bytes | None]:
        def fetch() -> bytes | None:
            with self._faults(url):
                transcript.fetch()
                return _as_json3(self._session.last)

        return fetch

    @contextmanager
    def _faults(self, url: str) -> Iterator[None]:
        library = self._library
        try:
            yield
        except library.RequestBlocked:
            raise BlockedError(BLOCKED) from None
        except library.AgeRestricted:
            raise FetchError("age-restricted, so it needs a login", "private", lasting=True) from None
        except library.VideoUnavailable:
            raise NotFoundError("the video is unavailable") from None
        except library.VideoUnplayable as error:
            status = self._session.last.json()["playabilityStatus"]["status"]
            raise _refusal(status, ". ".join(filter(None, (error.reason, *error.sub_reasons)))) from None
        except library.PoTokenRequired:
            raise FetchError("YouTube wants a PO token for these captions, which the library cannot give") from None
        except (library.YouTubeDataUnparsable, library.FailedToCreateConsentCookie):
            raise TransientError(f"{url} sent a reply of an unknown shape (not a video's page)") from None
        except (ElementTree.ParseError, requests.JSONDecodeError):
            raise TransientError("YouTube sent an empty or unfinished reply") from None
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise unknown_shape(self._session.last.url, f"{type(error).__name__}: {error}") from None


class _Recorder(requests.Session):
    def __init__(self, client: Client) -> None:
        super().__init__()
        self.cookies = client.cookies
        self.last = requests.Response()
        self._client = client
        self._watch_page: requests.Response | None = None

    def request(self, method: str | bytes, url: str | bytes, *args: Any, **options: Any) -> requests.Response:
        # The library loads a megabyte of page for each video, only to find a key that is the same on all of them.
        wants_page = urlsplit(str(url)).path == "/watch"
        if wants_page and self._watch_page:
            return self._watch_page
        page, self._watch_page = self._watch_page, None
        response = self._client.request(method, url, headers={"Accept-Language": "en-US"}, **options)
        if response.status_code == 403:
            raise BlockedError(BLOCKED)
        if response.status_code == 404:
            # A video that is gone is reported inside a reply, so this is no verdict on the video.
            raise FetchError(f"YouTube has no {urlsplit(response.url).path} (HTTP 404)")
        self.last = succeeded(response)
        self._watch_page = response if wants_page and b'"INNERTUBE_API_KEY"' in response.content else page
        return response


def _refusal(status: str, reason: str) -> FetchError:
    if _BLOCK_WORDS.search(reason):
        return BlockedError(BLOCKED)
    if _PRIVATE_WORDS.search(reason):
        return FetchError(reason, "private", lasting=True)
    # A login that is asked for with no reason that we know may be a block, and a stream may not have begun.
    return FetchError(f"YouTube says: {reason or status}", lasting=status in ("ERROR", "UNPLAYABLE"))


def _as_json3(response: requests.Response) -> bytes | None:
    """json3 has no markup, so nothing in the text can be mistaken for a tag later."""
    # The library has just parsed these bytes with defusedxml, which refuses entity tricks.
    root = ElementTree.fromstring(response.content)
    if root.tag != "transcript":
        raise unknown_shape(response.url, f"<{root.tag}> in place of <transcript>")
    events = [
        {
            "tStartMs": round(float(cue.attrib["start"]) * 1000),
            "dDurationMs": round(float(cue.get("dur", 0)) * 1000),
            "segs": [{"utf8": _without_styles(html.unescape(cue.text))}],
        }
        for cue in root
        if cue.text and not cue.text.isspace()
    ]
    return json.dumps({"events": events}, ensure_ascii=False).encode() if events else None


def _without_styles(text: str) -> str:
    """A tag that is never closed is maths or code, as in `a<b>c`."""
    closed = {tag[2].lower() for tag in _STYLE_TAG.finditer(text) if tag[1]}
    return _STYLE_TAG.sub(lambda tag: "" if tag[2].lower() in closed else tag[0], text)
