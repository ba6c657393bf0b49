import pytest

from schemas.settings import Source
from tests.building import write_files
from tests.synthetic import parallel
from transforms.pair.line_files import as_found
from transforms.read.discover import find_documents
from transforms.read.document import FileNotes
from transforms.read.listing import list_files

LANGUAGES = ("en", "hi")
ENGLISH, HINDI = (column.to_list() for column in parallel(60))


def looked_into(folder, files):
    write_files(folder, {name: "\n".join(lines) + "\n" for name, lines in files.items()})
    [named] = find_documents([(list_files(str(folder)), Source(input=str(folder)))], "corpus", LANGUAGES).documents
    [document] = as_found(named, LANGUAGES, notes := FileNotes())
    return document, notes


@pytest.mark.parametrize(
    ("english", "hindi", "kind"),
    [
        (ENGLISH, HINDI, "lines"),
        (ENGLISH, [*HINDI, "", ""], "lines"),
        (ENGLISH, HINDI[:-1], "lecture"),
        (ENGLISH, HINDI[::-1], "lecture"),
        (ENGLISH[:20] + ENGLISH[21:], HINDI[:40] + HINDI[41:], "lecture"),
        (*([" ".join(lines[n : n + 3]) for n in range(0, 60, 3)] for lines in (ENGLISH, HINDI)), "lecture"),
        (*([f"[00:{n:02}] {line}" for n, line in enumerate(lines)] for lines in (ENGLISH, HINDI)), "lecture"),
    ],
    ids=["aligned", "blank end", "unequal", "unrelated", "lost and gained", "paragraphs", "transcript"],
)
def test_text_files_are_line_aligned_only_if_their_lines_translate_each_other(tmp_path, english, hindi, kind):
    assert looked_into(tmp_path, {"a.en.txt": english, "a.hi.txt": hindi})[0].kind == kind


@pytest.mark.parametrize(
    ("name", "count", "one_lecture"), [("lec", 60, True), ("train", 60, False), ("a", 2500, False)]
)
def test_a_line_aligned_lecture_stays_in_one_split(tmp_path, name, count, one_lecture):
    document, _ = looked_into(tmp_path, {f"{column.name}/{name}.txt": column for column in parallel(count)})
    assert (document.kind, document.one_lecture) == ("lines", one_lecture)


@pytest.mark.parametrize("suffix", ["", ".txt"])
def test_swapped_files_are_put_back(tmp_path, suffix):
    document, notes = looked_into(tmp_path, {f"a.en{suffix}": HINDI, f"a.hi{suffix}": ENGLISH})
    assert [(code, file.name) for code, [file] in document.files.items()] == [
        ("en", f"a.hi{suffix}"),
        ("hi", f"a.en{suffix}"),
    ]
    assert [file.reason for file in notes.relabelled] == ["its text is in Hindi", "its text is in English"]


def test_one_line_file_in_the_wrong_language_is_left_to_the_filters(tmp_path):
    document, notes = looked_into(tmp_path, {"a.en": ENGLISH, "a.hi": ENGLISH})
    assert (document.files["hi"][0].name, notes.relabelled) == ("a.hi", [])


def test_a_text_file_of_pairs_is_a_table(tmp_path):
    document, _ = looked_into(tmp_path, {"hin.txt": list(map("\t".join, zip(ENGLISH, HINDI, strict=True)))})
    assert (document.name, document.kind) == ("hin", "table")


def test_tables_that_are_named_by_their_language_stay_apart(tmp_path):
    pairs = "\n".join(map("\t".join, zip(ENGLISH, HINDI, strict=True)))
    write_files(tmp_path, {"eng.txt": pairs, "hin.txt": pairs})
    [named] = find_documents([(list_files(str(tmp_path)), Source(input=str(tmp_path)))], "corpus", LANGUAGES).documents
    assert [table.name for table in as_found(named, LANGUAGES, FileNotes())] == ["eng", "eng#hin.txt"]
