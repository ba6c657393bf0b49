import gzip
import io
import zipfile

import pytest

from schemas import limits
from schemas.errors import UnreadableError, UserError
from schemas.settings import Source
from tests.building import write_files
from transforms.read.discover import discover
from transforms.read.files import InputFile, decode, open_bytes, read_whole
from transforms.read.listing import list_files


def found(*inputs):
    listings = [(list_files(str(path)), Source(input=str(path))) for path in inputs]
    documents, skipped = discover(listings, "corpus", ("en", "hi", "bn"))
    return {d.name: {code: files[0].name for code, files in d.files.items()} for d in documents}, dict(skipped)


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
    assert found(tmp_path) == ({"c/Lec.1": tracks}, {})


def test_subtitles_come_before_a_pdf_and_other_files_are_counted(tmp_path):
    documents, skipped = found(touch(tmp_path, "a.en.pdf", "a.srt", "a.fr.srt", "a.mp4", "b.mp4.srt", ".hidden/c.srt"))
    assert documents == {"a": {"en": "a.srt"}, "b.mp4": {"en": "b.mp4.srt"}}
    assert skipped == {"a second file in one language": 1, "another language": 1, "not an input format": 1}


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


@pytest.mark.parametrize("text", ["It’s 30° in the café", "THE CAFÉ’S MENU\n" + "It’s “hot”.\n" * 4])
def test_windows_text_decodes(text):
    assert decode(text.encode("cp1252")) == text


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
