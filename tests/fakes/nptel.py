"""NPTEL's course data, and the Google Drive that holds its files."""

import io

from tests.fakes.server import NOT_FOUND, FakeServer, Reply

LANGUAGE_NAMES = ("English", "Hindi", "Bengali", "Tamil")


def docx(*paragraphs):
    from docx import Document

    document = Document()
    for text in paragraphs:
        document.add_paragraph(text)
    document.save(file := io.BytesIO())
    return file.getvalue()


def devalue(root):
    """Flatten a value as SvelteKit does. Equal scalars share an entry."""
    table, seen = [], {}

    def add(value):
        if repr(value) in seen:
            return seen[repr(value)]
        index = len(table)
        table.append(value)
        if isinstance(value, dict):
            table[index] = {key: add(item) for key, item in value.items()}
        elif isinstance(value, list):
            table[index] = [add(item) for item in value]
        else:
            seen[repr(value)] = index
        return index

    add(root)
    return table


class FakeNptel(FakeServer):
    def add_course(self, lessons, course_id="106101001", title="Graph Algorithms"):
        """A lesson has any of `id`, `name`, `video`, `files` (by language name) and `transcripts` (by tag)."""
        lessons = [{"id": number, "name": f"Lesson {number}"} | lesson for number, lesson in enumerate(lessons, 1)]
        described = [
            {
                "id": lesson["id"],
                "name": lesson["name"],
                "youtube_id": lesson.get("video"),
                "concepts_covered": None,
                "vtt_url": dict.fromkeys(LANGUAGE_NAMES) | lesson.get("files", {}),
            }
            for lesson in lessons
        ]
        units = [
            {"id": start // 5 + 1, "name": f"Week {start // 5 + 1}", "lessons": described[start : start + 5]}
            for start in range(0, len(lessons), 5)
        ]
        outline = {"courseOutline": {"title": title, "contentType": "Video", "units": units}}
        nodes = [None, {"type": "data", "data": devalue(outline), "uses": {"params": ["id"]}}]
        self.pages[f"/courses/{course_id}/__data.json"] = {"type": "data", "nodes": nodes}
        transcripts = [
            {"lesson_id": lesson["id"], "downloads": [{"language": tag, "url": url} for tag, url in tagged.items()]}
            for lesson in lessons
            if (tagged := lesson.get("transcripts"))
        ]
        data = {"title": title, "assignments": [], "course_downloads": [], "transcripts": transcripts or None}
        self.pages[f"/api/downloads/{course_id}"] = {"message": "Success", "data": data}
        return f"https://nptel.ac.in/courses/{course_id}"


class FakeDrive(FakeServer):
    def __init__(self):
        self.files = {}
        self.large = set()
        super().__init__()

    def add_file(self, content, large=False):
        """Returns the file's id."""
        file_id = f"drive-file-{len(self.files):06}"
        self.files[file_id] = content
        if large:
            self.large.add(file_id)
        return file_id

    def share(self, content, large=False):
        """Returns the address of the file's page."""
        return f"https://drive.google.com/file/d/{self.add_file(content, large)}/view?usp=sharing"

    def answer(self, request):
        file_id = request.query["id"]
        if file_id not in self.files:
            return NOT_FOUND
        if request.path == "/uc":
            return Reply(status=303, headers={"Location": f"{self.url}/download?id={file_id}"})
        if file_id in self.large and "confirm" not in request.query:
            return Reply(
                f'<!DOCTYPE html><html><form id="download-form" action="{self.url}/download" method="get">'
                f'<input type="hidden" name="id" value="{file_id}"><input type="hidden" name="confirm" value="t">'
                '<input type="submit" value="Download anyway"></form></html>'
            )
        content = self.files[file_id]
        return content if isinstance(content, Reply) else Reply(content, headers={"Content-Disposition": "attachment"})
