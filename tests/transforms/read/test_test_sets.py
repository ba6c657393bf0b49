import gzip
import io
import json
import lzma
import tarfile

import polars as pl
import pytest

from schemas.errors import UnreadableError
from schemas.reading import Reading
from tests.fakes.texts import srt
from transforms.read.test_sets import texts_of

ENGLISH, TELUGU = 'R&D says that a < b, "always".', "వేడి ప్రవహిస్తుంది."
ESCAPED = "R&amp;D says that a &lt; b, &quot;always&quot;."
QUOTED = '"' + ENGLISH.replace('"', '""') + '"'
LINES = f"{ENGLISH}\n{TELUGU}\n"


def packed(name, text):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        for path, data in ((name, text.encode()), ("clip.wav", bytes(99))):
            entry = tarfile.TarInfo(path)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return content.getvalue()


def written(write):
    write(content := io.BytesIO())
    return content.getvalue()


FILES = {
    "test.en": LINES.encode("utf-16"),
    "test.txt.xz": lzma.compress(LINES.encode()),
    "test.tgz": packed("wmt/test.en", LINES),
    "test.ref": f"0.9\t{ENGLISH}\t{TELUGU}\n",
    "test.align": f"{ENGLISH} ||| {TELUGU}\n",
    "test.sgm": f'<refset setid=x>\n<doc><p>\n<seg id=1>{ENGLISH}</seg>\n<seg id="2"> {TELUGU} </seg>\n</doc>',
    "test.xml": f'<?xml version="1.0"?><dataset><src lang="en"><p><seg id="1">{ESCAPED}</seg></p></src>'
    f"<ref><seg>{TELUGU}</seg></ref></dataset>",
    "iwslt.tags.en": f"<url>x</url>\n{ENGLISH}\n{TELUGU}\n<title>y</title>\n",
    "test.tmx": f'<tmx><tu><tuv><seg><bpt i="1">&lt;b&gt;</bpt>{ESCAPED[:7]}<hi>{ESCAPED[7:]}</hi></seg>'
    f"<seg><![CDATA[{TELUGU}]]></seg>",
    "test.csv": f"q,a\n{QUOTED.replace(' that ', chr(10) + 'that ')},{TELUGU}\n",
    "test.tsv": f"{QUOTED}\t{TELUGU}\n",
    "numbered.tsv": f"1\t3\t{ENGLISH}\tYes\n2\t3\tNo\t{TELUGU}\n",
    "texts.json": json.dumps([{"text": ENGLISH, "translation": TELUGU}]),
    "test.jsonl": json.dumps({"messages": [{"content": ENGLISH}, {"content": TELUGU}]}),
    "test.json": json.dumps([{"source": ENGLISH, "padding": "x " * 600_000, "references": [TELUGU]}]),
    "test.po": f'msgid {json.dumps(ENGLISH)}\nmsgstr ""\n"{TELUGU}"\n',
    "test.srt": f"1\n00:00:01,000 --> 00:00:02,000\n{ENGLISH[:8]}\n\n2\n00:00:02,000 --> 00:00:03,000\n{ENGLISH[9:]}"
    f"\n\n3\n00:00:05,000 --> 00:00:06,000\n>> {TELUGU}",
    "lines.srt": LINES,
    "test.md": f"# {TELUGU}\n\n**R&D** {ENGLISH[4:]}\n",
    "test.parquet": written(pl.DataFrame({"src": [ENGLISH], "refs": [[{"text": TELUGU}]], "n": [1]}).write_parquet),
    "test.xlsx": written(pl.DataFrame({"a": [ENGLISH], "b": [TELUGU]}).write_excel),
}


def texts(file):
    return {text for batch in texts_of(file, ("en", "hi"), Reading()) for text in batch}


@pytest.mark.parametrize("name", FILES)
def test_every_text_is_found_in_any_language(save, name):
    assert {ENGLISH, TELUGU} <= texts(save(name, FILES[name]))


def test_bilingual_subtitles_give_each_language_its_sentences(save):
    cues = "The ice melts\nबर्फ़ धूप में", "in the warm sun.\nधीरे से पिघलती है।"
    assert {"The ice melts in the warm sun.", "बर्फ़ धूप में धीरे से पिघलती है।"} <= texts(save("test.srt", srt(*cues * 3)))


def test_a_sentence_is_not_cut_at_its_commas_or_cues(save):
    for name, content in (("a.csv", f"id;text\n1;{QUOTED}\n2;Yes\n"), ("test.srt", FILES["test.srt"])):
        assert not any(text != ENGLISH and text in ENGLISH for text in texts(save(name, content)) if len(text) > 4)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("test.en", gzip.compress(LINES.encode()), "binary data"),
        ("test.7z", b"7z\xbc\xaf\x27\x1c" + bytes(range(99)), "binary data"),
        ("test.arrow", written(pl.DataFrame({"en": [ENGLISH]}).write_ipc), "binary data"),
        ("test.tgz", packed("inner.zip", "PK"), "inner.zip: an archive inside"),
        ("test.en.xz", lzma.compress(LINES.encode())[:-9], "damaged archive"),
        ("test.pdf", b"%PDF-1.4\nnothing more", "damaged PDF"),
        ("test.po", 'msgid "a"\nmsgstr "b"\n\nmsgid "c"\nbroken\n', "not valid PO"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_refused(save, name, content, cause):
    with pytest.raises(UnreadableError, match=cause):
        texts(save(name, content))
