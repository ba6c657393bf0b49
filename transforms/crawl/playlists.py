"""List a YouTube playlist or channel: with yt-dlp, or through the Data API if the user has a key."""

import io
import logging
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any
from urllib.parse import quote

from pydantic import Field

from schemas.errors import needs_extra
from schemas.lecture import Provenance
from transforms.crawl.addresses import VIDEO_ID, Address
from transforms.crawl.captions import BLOCKED
from transforms.crawl.client import Client, succeeded
from transforms.crawl.course import YOUTUBE, Course, FetchProblem, ListedLecture, video_link
from transforms.crawl.faults import BlockedError, FetchError, NotFoundError, unknown_shape
from transforms.crawl.replies import Reply, json_of, shaped, storable

# YouTube's default. No reply that we read says whether the uploader chose another.
LICENCE = "Standard YouTube License"
# yt-dlp's warnings are about its own fallbacks. What matters comes back as an error.
_SILENT = logging.Logger("yt-dlp", logging.CRITICAL)


def video_lecture(video_id: str, title: str | None = None, course: str | None = None) -> ListedLecture:
    if not VIDEO_ID.fullmatch(video_id):
        raise unknown_shape(YOUTUBE, f"{video_id[:40]!r} in place of a video's id")
    link = video_link(video_id)
    provenance = Provenance(
        source="YouTube", url=link.url, course=storable(course), title=storable(title), licence=LICENCE
    )
    # An id may start with a dash, which shells take for an option.
    return ListedLecture(name=f"video-{video_id}", provenance=provenance, links=(link,))


def list_with_ytdlp(client: Client, address: Address, name: str, limit: int | None) -> Course:
    with needs_extra("crawl"):
        from yt_dlp.utils import YoutubeDLError
    path = f"playlist?list={address.key}" if address.kind == "playlist" else quote(address.key, safe="/@")

    def listing() -> Course:
        try:
            with _youtube_dl(client) as downloader:
                info = downloader.extract_info(f"{YOUTUBE}/{path}", download=False, process=False)
                if info.get("_type") == "url":  # A channel may send visitors on to its regional twin.
                    info = downloader.extract_info(info["url"], download=False, process=False)
                entries = list(islice(_videos(info), limit))
        except YoutubeDLError as error:
            said = str(error).removeprefix("ERROR: ").partition("; please report")[0]
            raise FetchError(f"yt-dlp cannot list it: {said}", lasting=True) from None
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise unknown_shape(f"{YOUTUBE}/{path}", f"{type(error).__name__}: {error}") from None
        title = (address.kind == "channel" and info.get("channel")) or info.get("title")
        lectures = tuple(video_lecture(str(entry.get("id")), entry.get("title"), title) for entry in entries)
        counted = info.get("playlist_count") or 0
        if len(lectures) >= min(counted, limit or counted):
            return Course(name=name, lectures=lectures)
        cause = f"YouTube counts {counted} videos but lists {len(lectures)}"
        return Course(name=name, lectures=lectures, problem=FetchProblem(status="private", cause=cause, lasting=True))

    return client.run(listing)


def _videos(info: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A channel is a playlist of playlists, one for each of its tabs."""
    for entry in info["entries"]:
        if "entries" in entry:
            yield from _videos(entry)
        elif entry.get("ie_key") == "Youtube":
            yield entry


def _youtube_dl(client: Client) -> Any:
    from yt_dlp import YoutubeDL
    from yt_dlp.extractor.youtube import YoutubeTabIE
    from yt_dlp.networking import Response

    def send(request: Any) -> Any:
        reply = client.request(
            request.method, request.url, data=request.data, headers=dict(request.headers), cookies=downloader.cookiejar
        )
        if reply.status_code == 403 or b'class="g-recaptcha"' in reply.content:
            raise BlockedError(BLOCKED)
        body = succeeded(reply).content
        if request.data or not body:
            json_of(body, request.url)  # yt-dlp would not try again after an unfinished reply.
        return Response(io.BytesIO(body), request.url, reply.headers)

    # By default a page that comes incomplete only shortens the list.
    strict = {"youtube": {"raise_incomplete_data": ["true"]}}
    options = {"logger": _SILENT, "color": "never", "cachedir": False, "extractor_args": strict}
    downloader = YoutubeDL(options, auto_init=False)
    downloader.add_info_extractor(YoutubeTabIE())
    downloader.urlopen = lambda request: client.retrying(lambda: send(request))
    return downloader


class _Snippet(Reply):
    title: str


class _ContentDetails(Reply):
    videoId: str = ""
    relatedPlaylists: dict[str, str] = Field(default_factory=dict)


class _Item(Reply):
    snippet: _Snippet
    contentDetails: _ContentDetails


class _Items(Reply):
    pageInfo: dict[str, int]
    items: list[_Item] = Field(default_factory=list)
    nextPageToken: str | None = None


def api_can_list(address: Address) -> bool:
    """The Data API has no way to look up a custom address, `/c/name`."""
    return not address.key.startswith("c/")


def list_with_api(client: Client, address: Address, name: str, limit: int | None) -> Course:
    prefix, _, channel = address.key.rpartition("/")
    if address.kind == "playlist":
        found = ask_api(client, "playlists", {"id": address.key}).items
    else:
        parameter = {"channel": "id", "user": "forUsername"}.get(prefix, "forHandle")
        found = ask_api(client, "channels", {parameter: channel}).items
    if not found:
        raise NotFoundError(f"YouTube has no such {address.kind}, or it is private")
    items = _playlist_items(client, found[0].contentDetails.relatedPlaylists.get("uploads", address.key))
    course = found[0].snippet.title
    lectures = (video_lecture(item.contentDetails.videoId, item.snippet.title, course) for item in items)
    return Course(name=name, lectures=tuple(islice(lectures, limit)))


def _playlist_items(client: Client, playlist: str) -> Iterable[_Item]:
    token: str | None = ""
    seen = set()
    while token is not None:
        if token in seen:
            raise unknown_shape(client.settings.youtube_api_url, "its pages run in a circle")
        seen.add(token)
        page = ask_api(client, "playlistItems", {"playlistId": playlist, "maxResults": "50", "pageToken": token})
        yield from page.items
        token = page.nextPageToken or None


def ask_api(client: Client, resource: str, query: dict[str, str]) -> _Items:
    url = f"{client.settings.youtube_api_url}/{resource}"
    # In a header, the key stays out of every address that a message or a log may show.
    headers = {"X-Goog-Api-Key": client.settings.api_key() or ""}
    params = {"part": "snippet,contentDetails"} | {name: value for name, value in query.items() if value}

    def ask() -> _Items:
        response = client.get(url, params=params, headers=headers)
        if response.status_code == 403 and b"quotaExceeded" in response.content:
            raise FetchError("today's quota of crawl.youtube_api_key is spent", "blocked")
        if response.status_code in (400, 403) and b"playlistItemsNotAccessible" not in response.content:
            raise FetchError(f"the Data API does not accept crawl.youtube_api_key (HTTP {response.status_code})")
        return shaped(_Items, json_of(succeeded(response).content, url), url)

    return client.run(ask)
