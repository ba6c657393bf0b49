"""An MIT OpenCourseWare course: on the site, and as its download in the present and the legacy layout."""

import json

from tests.fakes.server import FakeServer, Reply
from tests.fakes.texts import pdf

SLUG = "6-999-queues-and-stacks-fall-2021"


def course_files(lectures, slug=SLUG, nested=False):
    """Content by path below the course. A lecture is a dict with any of `name`, `title`, `licence`, `captions` and
    `transcript`; the last two hold a file's content by language."""
    files = {
        "data.json": {
            "course_title": "Queues and Stacks",
            "primary_course_number": "6.999",
            "topics": [["Engineering", "Computer Science", "Algorithms and Data Structures"]],
        },
        "index.html": f'<a href="/courses/1-00/"><link rel="canonical" href="https://ocw.mit.edu/courses/{slug}/" />',
        "resources/slides_pdf/data.json": {"resource_type": "Document", "title": "Slides"},
        "resources/homework/data.json": {"resourcetype": "Document", "title": "3play pdf file"},
        "slides.pdf": pdf("These slides are no transcript of any lecture."),
    }
    for number, lecture in enumerate(lectures, 1):
        listed = {"captions": [], "transcript": []}
        for kind, suffix in (("captions", "webvtt"), ("transcript", "pdf")):
            for language, content in lecture.get(kind, {}).items():
                files[f"file{number}_{language}.{suffix}"] = content
                listed[kind].append({"file": f"/courses/{slug}/file{number}_{language}.{suffix}", "language": language})
        resource = {"title": lecture.get("title", f"Lecture {number}")}
        if nested:
            resource |= {
                "resourcetype": "Video",
                "license": lecture.get("licence", "https://creativecommons.org/licenses/by-nc-sa/4.0/"),
                "video_files": {f"video_{kind}_resources": found for kind, found in listed.items()},
            }
        else:
            resource |= {"resource_type": "Video", "youtube_key": ""}
            resource |= {f"{kind}_file": found[0]["file"] if found else "" for kind, found in listed.items()}
        files[f"resources/{lecture.get('name', f'lecture-{number}')}/data.json"] = resource
    pages = [f"/courses/{slug}/{path}" for path in (*files, "resources/lecture-videos/") if "/" in path]
    files["content_map.json"] = {f"uid-{number}": page for number, page in enumerate(pages)}
    files["sitemap.xml"] = "<urlset>{}</urlset>".format(
        "".join(f"<url><loc>https://ocw.mit.edu{page.removesuffix('data.json')}</loc></url>" for page in pages)
    )
    return files


class FakeOcw(FakeServer):
    def add_course(self, lectures, slug=SLUG, nested=False):
        self.pages |= {f"/courses/{slug}/{path}": page for path, page in course_files(lectures, slug, nested).items()}
        return f"https://ocw.mit.edu/courses/{slug}/"


def present_download(lectures, nested=False):
    return {
        f"static_resources/{path}" if path.endswith((".webvtt", ".pdf")) else path: content
        for path, content in course_files(lectures, nested=nested).items()
    }


def legacy_download(lectures):
    """A lecture is a dict with its `video` id and any of `srt` and `pdf`."""
    site = f"http://ocw.mit.edu/courses/electrical-engineering-and-computer-science/{SLUG}"
    files = {"contents/index.htm": f'<title>MIT OpenCourseWare</title><link rel="canonical" href="{site}/">'}
    for number, lecture in enumerate(lectures, 1):
        folder = f"contents/video-lectures/lecture-{number}"
        files[f"{folder}/index.htm"] = (
            f'<html><head><meta content="6.999 Queues and Stacks | Lecture {number}: Gödel" name="Search_Display">'
            f'<link rel="canonical" href="{site}/video-lectures/lecture-{number}"></head><body>'
            f"<script>embed({json.dumps('http://www.youtube.com/v/' + lecture['video'])})</script>"
            '<a rel="license" href="http://creativecommons.org/licenses/by-nc-sa/3.0/us/deed.en_US">Terms</a></body>'
        )
        files[f"{folder}/MIT6_999F21_lec{number}.pdf"] = pdf("These slides are no transcript of any lecture.")
        for suffix in lecture.keys() & {"srt", "pdf"}:
            files[f"{folder}/{lecture['video'].lstrip('-')}.{suffix}"] = lecture[suffix]
    return files


def write_download(files, folder):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(Reply(content).data)
    return folder
