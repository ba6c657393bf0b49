"""YouTube as youtube-transcript-api and yt-dlp see it, and its Data API."""

import html
import json
from dataclasses import dataclass, field

from tests.fakes.server import NOT_FOUND, FakeServer, Reply

WATCH_PAGE = '<html><script>ytcfg.set({"INNERTUBE_API_KEY":"page-key"});</script></html>'
CAPTCHA_PAGE = '<html><form><div class="g-recaptcha"></div></form></html>'
CONSENT_PAGE = '<html><form action="https://consent.youtube.com/s"><input name="v" value="cb.1"></form></html>'
BOT_CHECK = {"status": "LOGIN_REQUIRED", "reason": "Sign in to confirm you’re not a bot"}
PRIVATE = {"status": "LOGIN_REQUIRED", "reason": "This video is private"}
UNAVAILABLE = {"status": "ERROR", "reason": "This video is unavailable"}
API_KEY = "secret-api-key"
CHANNEL_ID = "UC" + "a" * 22
PAGE_SIZE = 50


@dataclass
class Video:
    title: str
    # Lines of text by language code.
    uploaded: dict = field(default_factory=dict)
    generated: dict = field(default_factory=dict)
    playability: dict = field(default_factory=lambda: {"status": "OK"})
    track_query: str = ""


class FakeYouTube(FakeServer):
    def __init__(self):
        self.videos = {}
        # By id: a title and the ids of its videos. The one channel's videos are the playlist `uploads`.
        self.playlists = {}
        super().__init__()

    def add_video(self, uploaded=None, title=None, **details):
        video_id = f"vid{len(self.videos):08}"
        self.videos[video_id] = Video(title or f"Lecture {len(self.videos) + 1}", uploaded or {}, **details)
        return video_id

    def add_playlist(self, video_ids, title="Sorting and Searching"):
        playlist_id = f"PL{len(self.playlists):032}"
        self.playlists[playlist_id] = (title, video_ids)
        return f"https://www.youtube.com/playlist?list={playlist_id}"

    def add_channel(self, video_ids, title="Open Lectures"):
        self.playlists["uploads"] = (title, video_ids)
        return "https://www.youtube.com/@OpenLectures"

    def answer(self, request):
        body = json.loads(request.body or "{}")
        if request.path == "/watch":
            return Reply(WATCH_PAGE)
        if request.path == "/youtubei/v1/player":
            return Reply(self._player(body["videoId"]))
        if request.path == "/api/timedtext":
            return Reply(self._track(request.query))
        if request.path == "/playlist":
            return _page(self._browse(request.query["list"]))
        if request.path.startswith(("/@", "/channel/", "/c/", "/user/")):
            return _page(self._channel())
        if request.path == "/youtubei/v1/browse" and "continuation" in body:
            playlist, start = body["continuation"].split()
            more = {"appendContinuationItemsAction": {"continuationItems": self._items(playlist, int(start))}}
            return Reply({"onResponseReceivedActions": [more]})
        if request.path == "/youtubei/v1/browse":
            return Reply(self._browse(body["browseId"].removeprefix("VL")))
        if request.path.startswith("/v3/"):
            return self._data_api(request)
        return NOT_FOUND

    def _player(self, video_id):
        video = self.videos.get(video_id, Video("", playability=UNAVAILABLE))
        reply = {"playabilityStatus": video.playability}
        if video.playability["status"] == "OK":
            reply["videoDetails"] = {"videoId": video_id, "title": video.title}
        tracks = [
            {
                "baseUrl": f"https://www.youtube.com/api/timedtext?v={video_id}&lang={code}&kind={kind}"
                f"&ip=203.0.113.7{video.track_query}&fmt=srv3",
                "languageCode": code,
                "name": {"runs": [{"text": code}]},
            }
            | ({"kind": kind} if kind else {})
            for kind, codes in (("asr", video.generated), ("", video.uploaded))
            for code in codes
        ]
        return reply | ({"captions": {"playerCaptionsTracklistRenderer": {"captionTracks": tracks}}} if tracks else {})

    def _track(self, query):
        video = self.videos[query["v"]]
        lines = (video.generated if query.get("kind") else video.uploaded)[query["lang"]]
        # YouTube escapes the text once as HTML, and again as XML.
        cues = (
            f'<text start="{5 * n}" dur="4.5">{html.escape(html.escape(line))}</text>' for n, line in enumerate(lines)
        )
        return f'<?xml version="1.0" encoding="utf-8" ?><transcript>{"".join(cues)}</transcript>'

    def _title(self, video_id):
        return self.videos[video_id].title if video_id in self.videos else "[Deleted video]"

    def _items(self, playlist, start):
        video_ids = self.playlists[playlist][1]
        videos = [
            {"videoId": video_id, "title": {"runs": [{"text": self._title(video_id)}]}}
            for video_id in video_ids[start : start + PAGE_SIZE]
        ]
        items = [
            {"richItemRenderer": {"content": {"videoRenderer": video}}}
            if playlist == "uploads"
            else {"playlistVideoRenderer": video}
            for video in videos
        ]
        if start + PAGE_SIZE < len(video_ids):
            command = {"continuationCommand": {"token": f"{playlist} {start + PAGE_SIZE}"}}
            items.append({"continuationItemRenderer": {"continuationEndpoint": command}})
        return items

    def _browse(self, playlist):
        if playlist not in self.playlists:
            text = {"runs": [{"text": "The playlist does not exist."}]}
            return {"alerts": [{"alertRenderer": {"type": "ERROR", "text": text}}]}
        title, video_ids = self.playlists[playlist]
        section = {"contents": [{"playlistVideoListRenderer": {"contents": self._items(playlist, 0)}}]}
        return _tab({"content": {"sectionListRenderer": {"contents": [{"itemSectionRenderer": section}]}}}) | {
            "metadata": {"playlistMetadataRenderer": {"title": title}},
            "header": {"playlistHeaderRenderer": {"stats": [{"simpleText": f"{len(video_ids)} videos"}]}},
        }

    def _channel(self):
        tab = {"title": "Videos", "content": {"richGridRenderer": {"contents": self._items("uploads", 0)}}}
        about = {"title": self.playlists["uploads"][0], "externalId": CHANNEL_ID}
        return _tab(tab) | {"metadata": {"channelMetadataRenderer": about}}

    def _data_api(self, request):
        if request.headers.get("X-Goog-Api-Key") != API_KEY:
            return Reply({"error": {"errors": [{"reason": "badRequest"}]}}, 400)
        query = request.query
        reply = {"pageInfo": {"resultsPerPage": PAGE_SIZE}}
        if request.path == "/v3/playlistItems":
            start = int(query.get("pageToken", 0))
            video_ids = self.playlists[query["playlistId"]][1]
            reply["items"] = [
                {"snippet": {"title": self._title(video_id)}, "contentDetails": {"videoId": video_id}}
                for video_id in video_ids[start : start + PAGE_SIZE]
            ]
            if start + PAGE_SIZE < len(video_ids):
                reply["nextPageToken"] = str(start + PAGE_SIZE)
        elif playlist := self.playlists.get("uploads" if request.path == "/v3/channels" else query["id"]):
            details = {"relatedPlaylists": {"uploads": "uploads"}} if request.path == "/v3/channels" else {}
            reply["items"] = [{"snippet": {"title": playlist[0]}, "contentDetails": details}]
        return Reply(reply)


def _tab(tab):
    return {"contents": {"twoColumnBrowseResultsRenderer": {"tabs": [{"tabRenderer": tab | {"selected": True}}]}}}


def _page(data):
    return Reply(f"<html><script>var ytInitialData = {json.dumps(data)};</script></html>")
