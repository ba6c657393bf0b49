import io
import re
import shutil
import subprocess
import unicodedata
from functools import cache

import pypdf
import pypdfium2
import pytest
from rapidfuzz import fuzz

from schemas.errors import UnreadableError
from schemas.reading import Reading
from tests.building import build, write_files
from tests.transforms.read.tracks import read_track
from transforms.read.pdf import tesseract
from transforms.read.pdf.damage import damaged_pages, seems_legacy
from transforms.read.pdf.glyphs import WrittenPage
from transforms.read.track import read_contents

# Model-made.
ENGLISH = [
    "How much soil does a river carry away in only one second?",
    "There is no need to worry, because the speed of the water at a point gives the answer.",
    "In 1971 the depth was measured in the USA at 11 places for this purpose.",
]
SPOKEN = {
    "hi": [
        "नदी केवल एक सेकंड में कितनी मिट्टी बहाकर ले जाती है?",
        "चिंता की बात नहीं है, क्योंकि किसी बिंदु पर पानी की चाल से इसका उत्तर मिलता है।",
        "सन 1971 में इस काम के लिए USA में 11 जगहों पर गहराई मापी गई थी।",
    ],
    "bn": [
        "মানুষ দুটি নদীর মাঝে সমুদ্রের কাছে কুটির বানিয়ে থাকে।",
        "এই বক্তৃতায় আমরা সেই সমভূমির কথা বলব, যেখানে প্রতি বছর নতুন মাটি জমে।",
    ],
}
SPOKEN = {code: [unicodedata.normalize("NFC", text) for text in texts] for code, texts in SPOKEN.items()}


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    @cache
    def printed(producer, language, bilingual=False):
        fonts = shutil.which("fc-list") and subprocess.check_output(["fc-list", f":lang={language}"])
        if not shutil.which(producer) or not fonts:
            pytest.skip(f"needs {producer} and an Indic font")
        folder = tmp_path_factory.mktemp("printed")
        paragraphs = [*ENGLISH[:2] * bilingual, " ".join(SPOKEN[language])]
        (folder / "page.txt").write_text("\n".join(paragraphs), encoding="utf-8-sig")
        (folder / "page.html").write_text("<meta charset=utf-8><p>" + "<p>".join(paragraphs), encoding="utf-8")
        options = {
            "chromium": [
                *("--no-sandbox", "--disable-background-networking", "--no-pdf-header-footer"),
                *(f"--user-data-dir={folder}", "--print-to-pdf=page.pdf", "page.html"),
            ],
            "soffice": [f"-env:UserInstallation={folder.as_uri()}/profile", "--convert-to", "pdf", "page.txt"],
        }
        command = [producer, "--headless", *options[producer]]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=600)
        return (folder / "page.pdf").read_bytes()

    return printed


def rewritten(data, change):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(data))
    content = (page := writer.pages[0]).get_contents()
    content.set_data(content.get_data().replace(b"/ActualText", b"/UnusedText"))
    page.replace_contents(content)
    for font in page["/Resources"]["/Font"].values():
        change(font.get_object())
    writer.write(written := io.BytesIO())
    return written.getvalue()


def damaged(data):
    return rewritten(data, lambda font: None)


def legacy(data):
    """Each glyph says that it is a Latin letter, as those of Kruti Dev do."""

    def to_latin(font):
        letters = iter("dkgSfj;eqAls" * 99)
        mapping = font["/ToUnicode"].get_object()
        latin = re.sub(rb"(?<=> )<(?:09\w\w)+>", lambda _: b"<%04X>" % ord(next(letters)), mapping.get_data())
        mapping.set_data(latin)

    return rewritten(data, to_latin)


def scanned(data):
    picture = pypdfium2.PdfDocument(data)[0].render(scale=200 / 72, grayscale=True).to_pil()
    picture.save(written := io.BytesIO(), "PDF", resolution=200)
    return written.getvalue()


FLAWS = {"damaged text layer": damaged, "text in a legacy font": legacy, "no text layer": scanned}


@pytest.fixture
def with_tesseract():
    if not {"eng", "hin", "ben"} <= tesseract.installed_models().keys():
        pytest.skip("needs Tesseract with Hindi and Bengali")


@pytest.fixture
def without_tesseract(monkeypatch):
    """Call it once the PDF has been printed."""
    yield lambda: (monkeypatch.setenv("PATH", ""), tesseract.installed_models.cache_clear())
    tesseract.installed_models.cache_clear()


@pytest.mark.parametrize(("producer", "language"), [("chromium", "hi"), ("chromium", "bn"), ("soffice", "hi")])
def test_a_sound_page_is_read_letter_for_letter(save, printed, producer, language):
    track = read_track(save("talk.pdf", printed(producer, language)), language)
    assert track["text"].to_list() == SPOKEN[language]
    assert not track["recognised"].any()


@pytest.mark.parametrize("cause", FLAWS)
def test_a_page_with_no_sound_text_is_recognised(save, printed, with_tesseract, cause):
    track = read_track(save("talk.pdf", FLAWS[cause](printed("soffice", "hi"))), "hi")
    assert fuzz.ratio(" ".join(track["text"]), " ".join(SPOKEN["hi"])) > 95
    assert "1971" in track["text"][-1]
    assert track["recognised"].all()


@pytest.mark.parametrize("cause", FLAWS)
def test_without_tesseract_the_message_says_what_to_install(save, printed, without_tesseract, cause):
    file = save("talk.pdf", FLAWS[cause](printed("soffice", "hi")))
    without_tesseract()
    with pytest.raises(UnreadableError, match=f"{cause}: .*apt install tesseract-ocr tesseract-ocr-hin"):
        read_track(file, "hi")


def test_recognition_can_be_turned_off(save, printed):
    with pytest.raises(UnreadableError, match=r"damaged text layer, and the setting reading\.ocr is off"):
        read_track(save("talk.pdf", damaged(printed("chromium", "bn"))), "bn", Reading(ocr=False))


def test_a_page_in_another_script_is_not_guessed_at(save, printed, with_tesseract):
    with pytest.raises(UnreadableError, match="cannot read it as hin"):
        read_track(save("talk.pdf", scanned(printed("chromium", "bn"))), "hi")


def test_a_bilingual_scan_is_read_in_both_languages(save, printed, with_tesseract):
    blocks = read_contents(save("talk.pdf", scanned(printed("chromium", "hi", bilingual=True))), ("hi", "en")).blocks
    assert fuzz.ratio(" ".join(block.text for block in blocks), " ".join(ENGLISH[:2] + SPOKEN["hi"])) > 95


def test_a_build_marks_the_cells_and_recognises_nothing_twice(tmp_path, printed, with_tesseract, monkeypatch):
    files = {"lec.en.txt": " ".join(ENGLISH), "lec.hi.pdf": scanned(printed("soffice", "hi"))}
    source = write_files(tmp_path / "in", files)
    rows = build(source, tmp_path / "first", cache=tmp_path / "cache").kept("en-hi")
    assert len(rows) >= 2
    assert all(row["hi_recognised"] and not row["en_recognised"] for row in rows)
    monkeypatch.setattr(tesseract, "_run", None)
    assert build(source, tmp_path / "second", cache=tmp_path / "cache").kept("en-hi") == rows
    again = build(tmp_path / "first", tmp_path / "third").kept("en-hi")
    assert [row["hi_recognised"] for row in again] == [True] * len(rows)


def page(text, font="Main", has_spans=False):
    return WrittenPage(text, font, has_spans, invisible=False)


def test_pages_in_one_font_are_judged_together():
    sound = " ".join(SPOKEN["hi"]) * 9
    pages = [
        page(sound.replace("कि", "िक")),
        page("नदी का पानी"),
        page(sound, "Other"),
        page(sound + " ं", has_spans=True),
    ]
    assert damaged_pages(dict(enumerate(pages))) == {0, 1}


def test_shaped_text_without_spans_is_damaged_however_well_formed():
    sound = " ".join(SPOKEN["hi"])
    assert damaged_pages({0: WrittenPage("किक अब", ligatures=frozenset({"कि"}))}) == {0}
    assert damaged_pages({0: WrittenPage(sound, ligatures=frozenset({"त्त"}))}) == {0}
    assert not damaged_pages({0: WrittenPage("इसका उत्तर", ligatures=frozenset({"त्त"}))})
    assert not damaged_pages({0: WrittenPage(sound)})


def test_a_map_that_calls_vowel_signs_consonants_is_damaged():
    as_word_maps_it = re.sub("(.)ि", r"व\1", " ".join(SPOKEN["hi"]) * 9)
    assert damaged_pages({0: page(as_word_maps_it)}) == {0}


@pytest.mark.parametrize(
    ("line", "is_legacy"),
    [
        ("fo|qr /kkjk dk ek=d ,sfEi;j gS vkSj bls ge ukirs gSaA", True),
        ("Avwg evsjvq Mvb MvB| GB we`¨vj‡q Avgiv cÖwZw`b cwo|", True),
        ("jkpo; nkhop kpfTk; goikahd nkhop vd;W $Wfpd;wdu; ,J cz;ik", True),
        ("We call readLine and toString on the fileReader that we made.", False),
        ("int rowCount = getRows(myTable); myList.addAll(rowCount); x = y;", False),
        ("Der Fluss trägt Sand und Steine mit sich ins Meer.", False),
    ],
)
def test_legacy_fonts_are_told_from_latin_text(line, is_legacy):
    assert seems_legacy([line] * 3) == is_legacy
