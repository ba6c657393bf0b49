import gzip
import io
import os
import zipfile

import pytest

from schemas import limits
from schemas.errors import UnreadableError, UserError
from schemas.settings import Source
from tests.building import write_files
from transforms.read.discover import find_documents
from transforms.read.document import describe
from transforms.read.document_names import EarlierDocument, location
from transforms.read.files import InputFile, decode, open_bytes, read_whole
from transforms.read.listing import list_files


def discovered(*inputs, earlier=(), languages=("en", "hi", "bn")):
    listings = [(list_files(str(path)), Source(input=str(path))) for path in inputs]
    return find_documents(listings, "corpus", languages, earlier)


def found(*inputs, **options):
    documents, skipped = discovered(*inputs, **options)
    names = {d.name: {code: files[0].name for code, files in d.files.items()} for d in documents}
    return names, {file.path: file.reason for file in skipped}


def touch(folder, *names):
    return write_files(folder, dict.fromkeys(names, "x"))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_case_regions_and_packing_make_no_difference(tmp_path):
    touch(tmp_path, "c/Lec.1.en-US.SRT", "c/lec.1.HIN.vtt.gz")
    write_files(tmp_path, {"c/more.zip": zipped({"lec.1.ben_Beng.txt": "x", "__MACOSX/._lec.1.bn.txt": "x"})})
    tracks = {"en": "c/Lec.1.en-US.SRT", "hi": "c/lec.1.HIN.vtt.gz", "bn": "c/lec.1.ben_Beng.txt"}
    assert found(tmp_path) == ({"c/Lec.1": tracks}, {"c/__MACOSX/": "hidden"})


def test_subtitles_come_before_a_pdf_and_other_files_are_named(tmp_path):
    documents, skipped = found(touch(tmp_path, "a.en.pdf", "a.srt", "a.fr.srt", "a.mp4", "b.mp4.srt", ".hidden/c.srt"))
    assert documents == {"a": {"en": "a.srt"}, "b.mp4": {"en": "b.mp4.srt"}}
    assert skipped == {".hidden/": "hidden", "a.fr.srt": "another language", "a.mp4": "not an input format"}


@pytest.mark.parametrize(
    ("english", "hindi", "name"),
    [
        ("c/en/u/lec.txt", "c/hi-IN/u/lec.docx", "c/en/u/lec"),
        ("English transcripts/1.pdf", "Hindi Transcripts/1.pdf", "English transcripts/1"),
        ("en/lec.en.srt", "हिन्दी/lec.hi.srt", "en/lec"),
        ("Lecture 3_English.pdf", "Lecture 3_Hindi.pdf", "Lecture 3_English"),
        ("Lecture 3.pdf", "Lecture 3 (Hindi).pdf", "Lecture 3"),
        ("en_US-lec3.txt", "hin_Deva-lec3.txt", "en_US-lec3"),
        ("1/README.md", "translations/hi/1/README.md", "1/README"),
        ("1/README.md", "1/translations/README.hi.md", "1/README"),
        ("docs/a.mdx", "i18n/hi/docusaurus-plugin-content-docs/current/a.mdx", "docs/a"),
        ("lec.en.sdh.srt", "lec.hi.srt", "lec"),
        ("lec.en.hi.srt", "lec.hi.srt", "lec"),
        ("lec.en.cc.srt", "lec.hi.cc.srt", "lec.en.cc"),
        ("talk.bn.en.srt", "talk.bn.hi.srt", "talk.bn"),
        ("T [a-b].en-orig.vtt", "T [a-b].hi-en-nP7-2PuUl7o.vtt", "T [a-b]"),
        (".NET basics.en.srt", ".NET basics.hi.srt", ".NET basics"),
        (".NET/.htaccess.en.srt", ".NET/.htaccess.hi.srt", ".NET/.htaccess"),
    ],
)
def test_names_pair_wherever_they_give_the_language(tmp_path, english, hindi, name):
    assert found(touch(tmp_path, english, hindi)) == ({name: {"en": english, "hi": hindi}}, {})


def test_language_folders_may_be_separate_inputs(tmp_path):
    touch(tmp_path, "en/lec.txt", "hi/lec.txt")
    assert found(tmp_path / "en", tmp_path / "hi")[0] == {"lec": {"en": "lec.txt", "hi": "lec.txt"}}


def test_a_folder_is_another_language_only_beside_its_translations(tmp_path):
    touch(tmp_path, "en/a.md", "hi/a.md", "ml/a.md", "ml/b.md", "c/ml/x.md", "c/os/x.md", "c/cs/x.md")
    documents, skipped = found(tmp_path)
    assert list(documents) == ["c/cs/x", "c/ml/x", "c/os/x", "en/a", "ml/b"]
    assert skipped == {"ml/a.md": "another language"}


def test_a_repositorys_own_files_are_no_lessons(tmp_path):
    own = "README.md", "LICENSE.md", "package.json", "fr.po", ".git/a/b.txt", "node_modules/x/a.md", "._a.en.srt"
    documents, skipped = found(touch(tmp_path, *own, "week1/README.md"))
    assert (list(documents), len(skipped)) == (["week1/README"], len(own))
    assert list(found(tmp_path / "README.md")[0]) == ["README"]


@pytest.mark.parametrize(
    ("labels", "best", "origin"),
    [
        (["hi-en"], "hi-en", "machine"),
        (["hi-ja"], "hi-ja", "machine"),
        (["hi-in"], "hi-in", "original"),
        (["hi-en", "hi-IN"], "hi-IN", "original"),
        (["hi.forced", "hi.sdh"], "hi.sdh", "original"),
    ],
)
def test_a_machines_track_is_marked_and_comes_last(tmp_path, labels, best, origin):
    [document] = discovered(touch(tmp_path, *(f"a.{label}.vtt" for label in labels))).documents
    assert (document.files["hi"][0].name, describe(document, ("en", "hi"))["hi_origin"]) == (f"a.{best}.vtt", origin)


def test_a_name_that_is_not_utf8_is_read_as_windows_text(tmp_path):
    touch(tmp_path, os.fsdecode(b"caf\xe9.en.srt"), os.fsdecode(b"caf\xe9.mp4"))
    assert found(tmp_path) == ({"café": {"en": "café.en.srt"}}, {"café.mp4": "not an input format"})


@pytest.mark.parametrize("paths", [["a/lec1.en.srt"], ["gone/lec1.en.srt"], []])
def test_only_the_newcomer_gets_a_longer_name(tmp_path, paths):
    touch(tmp_path, "a/lec1.en.srt", "b/lec1.en.srt", "b/lec1.hi.srt")
    earlier = [
        EarlierDocument("lec1", tuple(location(InputFile(str(tmp_path / path), path, 1)) for path in paths), "a")
    ]
    documents, _ = found(tmp_path / "a", tmp_path / "b", earlier=earlier)
    assert {name: list(files) for name, files in documents.items()} == {"b/lec1": ["en", "hi"], "lec1": ["en"]}


def test_a_long_name_outlasts_its_reason(tmp_path):
    touch(tmp_path, "a/lec1.en.srt", "a/lec2.en.sdh.srt", "a/lec2.hi.srt")
    earlier = [EarlierDocument(name, source="a") for name in ("a/lec1", "lec2", "lec2.en.sdh")]
    assert list(found(tmp_path / "a", earlier=earlier[::2])[0]) == ["a/lec1", "lec2.en.sdh"]


def test_line_files_pair_up_in_either_naming(tmp_path):
    documents, _ = found(touch(tmp_path, "x.en", "x.hin", "eng_Latn.dev", "ben_Beng.dev"))
    assert documents == {"dev": {"en": "eng_Latn.dev", "bn": "ben_Beng.dev"}, "x": {"en": "x.en", "hi": "x.hin"}}


def test_files_named_one_by_one_or_by_a_glob_still_pair_up(tmp_path):
    first, second = (tmp_path / "c" / f"Limits [x1].{code}.srt" for code in ("en", "hi"))
    touch(tmp_path, first, second)
    assert found(first, second)[0] == {"Limits [x1]": {"en": first.name, "hi": second.name}}
    assert found(tmp_path / "*" / "*.srt") == found(tmp_path, tmp_path / "c") == found(tmp_path)


def test_no_two_documents_share_a_name(tmp_path):
    touch(tmp_path, "a/lec.srt", "b/lec.srt", "b/x.tsv", "b/x.csv", "b/aB.srt", "b/Ab.srt")
    write_files(tmp_path, {f"b/{name}.zip": zipped({"intro.srt": "x"}) for name in ("one", "two")})
    names = ["Ab", "a/lec", "aB", "b/lec", "one/intro", "two/intro", "x.csv", "x.tsv"]
    assert list(found(tmp_path / "a", tmp_path / "b")[0]) == names


def test_linked_folders_are_read_once(tmp_path):
    touch(tmp_path, "real/lec.srt", "in/other.srt")
    (tmp_path / "in/course").symlink_to(tmp_path / "real")
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    assert list(found(tmp_path / "in")[0]) == ["course/lec", "other"]


@pytest.mark.parametrize(("name", "cause"), [("absent", "no such file"), ("*.srt", "no file matches"), ("", "empty")])
def test_an_input_with_no_files_is_an_error(tmp_path, name, cause):
    with pytest.raises(UserError, match=cause):
        list_files(str(tmp_path / name))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_encodings_decode_alike(encoding):
    assert decode("Heat flows. ऊष्मा তাপ\n".encode(encoding)) == "Heat flows. ऊष्मा তাপ\n"


@pytest.mark.parametrize(
    "text",
    [
        "It’s 30° in the café",
        "It costs £5 for 1 m³, or £9 for 2 m³.",
        "Add ½ of 5 m², or 3 µm ± 1.",
        "A naïve señor.",
        "THE CAFÉ’S MENU\n" + "It’s “hot”.\n" * 4,
    ],
)
def test_windows_text_decodes(text):
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Тепло переходит от горячего тела к холодному."),
        ("cp1250", "Ciepło przepływa z ciała gorącego do zimnego, a część zostaje."),
        ("cp1254", "Isı sıcak cisimden soğuk cisme doğru akar."),
        ("cp1253", "Η θερμότητα ρέει από το θερμό σώμα προς το ψυχρό."),
        ("cp1255", "החום זורם מהגוף החם אל הגוף הקר."),
        ("koi8-r", '<meta charset="KOI8-R"><p>Тепло переходит к холодному телу.'),
        ("iso-8859-2", '<meta http-equiv="Content-Type" content="text/html; charset=iso-8859-2"><p>Śnieg taje.'),
        ("euc-jp", '<?xml version="1.0" encoding="EUC-JP"?><p>熱は冷たい物体へと流れます。</p>'),
        ("cp1252", '<meta charset="iso-8859-1"><p>It’s “hot”.'),
        ("cp1252", '<meta charset="utf-8"><p>It’s “hot”.'),
        ("utf-8", '<meta charset="iso-8859-1"><p>ऊष्मा बहती है।'),
        ("cp1256", "تنتقل الحرارة من الجسم الساخن إلى الجسم البارد."),
        ("cp874", "ความร้อนไหลจากวัตถุที่ร้อนไปยังวัตถุที่เย็น"),
        ("cp932", "熱は熱い物体から冷たい物体へと流れます。"),
        ("gbk", "热量总是从温度高的物体传到温度低的物体。"),
        ("cp950", "熱量總是從溫度高的物體傳到溫度低的物體。"),
        ("cp949", "열은 뜨거운 물체에서 차가운 물체로 흐릅니다."),
    ],
)
def test_other_code_pages_decode_and_a_declaration_counts_where_it_can_be_true(encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["It’s hot.", "A naïve guess.", "Let θ grow.", "ऊष्मा बहती है।", "তাপ বয়ে যায়"])
@pytest.mark.parametrize("stray", [b"\x92", b"\xff", b"\xe0\xa4"])
@pytest.mark.parametrize("plain", ["\n", "\nHeat flows from the pan." * 300])
def test_stray_bytes_spoil_only_themselves(text, stray, plain):
    data = (text + plain).encode() + stray + b" and " + stray + b"\n"
    assert decode(data) == f"{text}{plain}\ufffd and \ufffd\n"


def test_limits_refuse_before_the_file_is_read_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", limits.MEGABYTE)
    bomb = gzip.compress(b"a" * 8 * limits.MEGABYTE)
    file = InputFile(str(write_files(tmp_path, {"x.en.gz": bomb}) / "x.en.gz"), "x.en.gz", len(bomb))
    with pytest.raises(UnreadableError, match="over 200 times"), open_bytes(file) as stream:
        while stream.read(1 << 16):
            pass
    with pytest.raises(UnreadableError, match="limit of 64 MB"):
        read_whole(InputFile("never opened", "x.srt", limits.TRACK_BYTES + 1), limits.TRACK_BYTES)
