"""Caption files and PDFs made from lines of text."""


def vtt(*lines):
    return "WEBVTT\n\n" + _cues(lines, ".")


def srt(*lines):
    return _cues(lines, ",")


def _cues(lines, point):
    def clock(seconds):
        return f"00:{seconds // 60:02}:{seconds % 60:02}{point}000"

    return "".join(f"{n + 1}\n{clock(5 * n)} --> {clock(5 * n + 4)}\n{line}\n\n" for n, line in enumerate(lines))


def pdf(*lines):
    """One page of ASCII text without brackets."""
    content = "BT /F1 10 Tf 14 TL 40 780 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, text in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{text}\nendobj\n"
    return f"{body}{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()
