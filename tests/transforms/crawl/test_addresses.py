import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.errors import UserError
from transforms.crawl.addresses import Address, needs_crawl, parse_address
from transforms.crawl.course import safe_name

PLAYLIST = "PLabcdefghijklmnopqrstuvwxyz012345"


@pytest.mark.parametrize(
    ("text", "kind", "key"),
    [
        ("https://www.youtube.com/watch?v=abcDEF12-_x&t=42s", "video", "abcDEF12-_x"),
        ("youtu.be/abcDEF12-_x?si=share", "video", "abcDEF12-_x"),
        (" HTTPS://M.YouTube.com/shorts/abcDEF12-_x\n", "video", "abcDEF12-_x"),
        ("https://www.youtube-nocookie.com/embed/abcDEF12-_x", "video", "abcDEF12-_x"),
        ("https://www.youtube.com/watch?v=abcDEF12-_x&list=RDabcDEF12-_x", "video", "abcDEF12-_x"),
        ("https://www.youtube.com/watch?v=abcDEF12-_x&list=WL", "video", "abcDEF12-_x"),
        (f"https://www.youtube.com/watch?v=abcDEF12-_x&list={PLAYLIST}&index=3", "playlist", PLAYLIST),
        (f"www.youtube.com/playlist?list={PLAYLIST}", "playlist", PLAYLIST),
        (f"https://www.youtube.com/embed/videoseries?list={PLAYLIST}", "playlist", PLAYLIST),
        ("https://www.youtube.com/@mitocw/playlists", "channel", "@mitocw"),
        ("https://www.youtube.com/%40mitocw", "channel", "@mitocw"),
        ("https://www.youtube.com/channel/UCabc/videos", "channel", "channel/UCabc"),
        ("youtube.com/user/nptelhrd", "channel", "user/nptelhrd"),
        ("https://nptel.ac.in/courses/106106184#", "nptel", "106106184"),
        ("archive.nptel.ac.in/courses/106/105/106105152/", "nptel", "106105152"),
        (
            "https://nptel.ac.in/content/storage2/nptel_data3/html/mhrd/ict/text/106105152/lec1.pdf",
            "nptel",
            "106105152",
        ),
        (
            "https://ocw.mit.edu/courses/6-006-algorithms-spring-2020/pages/syllabus/",
            "ocw",
            "6-006-algorithms-spring-2020",
        ),
        ("ocw.mit.edu/courses/mathematics/18-06-algebra-spring-2010/index.htm", "ocw", "18-06-algebra-spring-2010"),
        ("http://ocw.mit.edu/courses/res-ll-005-big-data-iap-2020", "ocw", "res-ll-005-big-data-iap-2020"),
    ],
)
def test_addresses_as_people_copy_them(text, kind, key):
    assert needs_crawl(text)
    assert parse_address(text) == Address(kind, key)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("https://example.org/lecture.srt", "Download other files first"),
        ("www.example.org/course", "only YouTube, NPTEL and MIT"),
        ("https://notyoutube.com/watch?v=abcDEF12-_x", "only YouTube, NPTEL and MIT"),
        ("https://[youtube.com", "only YouTube, NPTEL and MIT"),
        ("https://www.youtube.com/results?search_query=graphs", "video, playlist or channel"),
        ("https://onlinecourses.nptel.ac.in/noc24_cs01/preview", "nine digits"),
        ("https://ocw.mit.edu/courses/mathematics/", "the course's name"),
    ],
)
def test_other_addresses_are_refused_with_advice(text, advice):
    assert needs_crawl(text)
    with pytest.raises(UserError, match=advice):
        parse_address(text)


@pytest.mark.parametrize(
    "text", ["lectures/", "gs://bucket/youtube.com/x", "youtube.com.en.srt", "www.en.srt", "www.tsv"]
)
def test_files_need_no_crawl(text):
    assert not needs_crawl(text)


def test_a_mirror_on_disk_is_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ocw.mit.edu").mkdir()
    assert not needs_crawl("ocw.mit.edu/courses")


@given(st.text(), st.text())
def test_safe_names_are_one_segment_and_stay_apart(first, second):
    assert re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,109}", safe_name(first))
    assert (safe_name(first) == safe_name(second)) == (first == second)
