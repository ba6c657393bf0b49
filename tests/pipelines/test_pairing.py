"""Whole builds of lectures whose names do not say what they are."""

import os

import pytest

from schemas.errors import UserError
from tests.building import build, write_files
from tests.fakes.texts import srt
from tests.synthetic import bitext_files, parallel

LANGUAGES = ("en", "hi", "bn")
LECTURES = [parallel(30, seed, LANGUAGES) for seed in range(8)]


def prose(lecture, code):
    return " ".join(LECTURES[lecture][code])


def built(tmp_path, files, *assignments, **options):
    return build(write_files(tmp_path / "in", files), tmp_path / "out", *assignments, **options)


def lectures_in(dataset, corpus="en-hi"):
    """By document, the lecture that most of whose pairs it holds. Nearly every pair must be a true one."""
    codes = corpus.split("-")
    truth = {pair: number for number, lecture in enumerate(LECTURES) for pair in lecture.select(codes).iter_rows()}
    found = {}
    for row in dataset.kept(corpus):
        found.setdefault(row["document"], []).append(truth.get(tuple(row[code] for code in codes)))
    assert all(numbers.count(None) <= 2 and len(numbers) >= 24 for numbers in found.values())
    return {name: max(numbers, key=numbers.count) for name, numbers in found.items()}


def pairings(dataset):
    return {found["path"]: found["partner"] for found in dataset.manifest["documents"]["paired_by_content"]}


def test_files_with_no_language_or_common_name_are_paired_by_content(tmp_path):
    files = {f"{code[::-1]}{n}x.txt": prose(n, code) for n in range(6) for code in LANGUAGES}
    del files["ne5x.txt"]
    files |= {"alone.txt": prose(6, "en"), "apart.txt": prose(7, "hi")}
    dataset = built(tmp_path, files, languages="en,hi,bn")
    english = {f"ne{n}x": n for n in range(5)}
    assert lectures_in(dataset) == lectures_in(dataset, "en-bn") == english
    assert lectures_in(dataset, "hi-bn") == english | {"ih5x": 5}
    assert len(pairings(dataset)) == 11
    assert pairings(dataset)["nb5x.txt"] == "ih5x.txt"
    assert [unused["document"] for unused in dataset.manifest["documents"]["unused"]] == ["alone", "apart"]


RENUMBERED = {f"en/{n}.md": prose(n, "en") for n in range(6)} | {
    f"hi/{name}.md": prose(n, "hi") for name, n in enumerate([0, 1, 3, 4, 5, 7])
}


def test_a_renumbered_course_is_paired_again_and_each_track_keeps_its_maker(tmp_path):
    sidecar = {"hi/2.lecture.json": '{"translator": {"hi": "a model"}}'}
    dataset = built(tmp_path, RENUMBERED | sidecar)
    assert lectures_in(dataset) == {f"en/{n}": n for n in (0, 1, 3, 4, 5)}
    assert pairings(dataset) == {f"hi/{n}.md": f"en/{n + 1}.md" for n in (2, 3, 4)}
    assert {row["document"] for row in dataset.kept("en-hi") if row["hi_origin"] == "machine"} == {"en/3"}


@pytest.mark.parametrize("setting", ["reading.pair_by_content=false", "skip=other-lecture"])
def test_names_can_be_made_to_stand(tmp_path, setting):
    assert pairings(built(tmp_path, RENUMBERED, setting)) == {}


def test_pages_that_were_later_merged_all_pair_but_a_copy_does_not(tmp_path):
    files = {f"{n}.{code}.md": prose(n, code) for n in (3, 4, 5, 6) for code in ("en", "hi")}
    files |= {"b.en.md": "\n\n".join(prose(n, "en") for n in range(3)), "copy.hi.md": prose(1, "hi")}
    files |= {f"{name}.hi.md": prose(n, "hi") for n, name in enumerate("cba")}
    dataset = built(tmp_path, files)
    assert pairings(dataset) == {"a.hi.md": "b.en.md", "c.hi.md": "b.en.md"}
    kept = {(row["en"], row["hi"]) for row in dataset.kept("en-hi") if row["document"] == "b"}
    assert all(len(kept & set(LECTURES[n].select("en", "hi").iter_rows())) >= 27 for n in range(3))


def test_a_shared_intro_and_outro_pair_nothing(tmp_path):
    def clip(number, code):
        return " ".join([*LECTURES[0][code][:4], prose(number, code), *LECTURES[0][code][-4:]])

    files = {f"{n}.{code}.txt": clip(n, code) for n in (1, 2, 3, 4) for code in ("en", "hi")}
    assert pairings(built(tmp_path, files | {"a.txt": clip(5, "en"), "b.txt": clip(6, "hi")})) == {}


def book(code, heading):
    return "\n\n".join(f"# {heading} {n + 1}\n\n{prose(n, code)}" for n in range(4))


def test_a_book_pairs_with_single_transcripts_and_with_another_book(tmp_path):
    singles = {f"{name}.txt": prose(n, "en") for n, name in enumerate("abcd")}
    dataset = built(tmp_path / "singles", singles | {"course.md": book("hi", "व्याख्यान")})
    assert lectures_in(dataset) == {"a": 0, "b": 1, "c": 2, "d": 3}
    dataset = built(tmp_path / "books", {"c.en.md": book("en", "Lecture"), "c.hi.md": book("hi", "व्याख्यान")})
    assert lectures_in(dataset) == {f"c#{n + 1}": n for n in range(4)}


def test_the_text_overrules_a_name_and_every_other_file_is_named(tmp_path):
    files = {
        "swapped.en.txt": prose(0, "hi"),
        "swapped.hi.txt": prose(0, "en"),
        "bare.srt": srt(*LECTURES[1]["hi"]),
        "bare.en.srt": srt(*LECTURES[1]["en"]),
        "bare.en.txt": prose(1, "en"),
        "both.en-hi.srt": srt(*map("\n".join, LECTURES[2].select("en", "hi").iter_rows())),
        "bengali.txt": prose(3, "bn"),
        os.fsdecode(b"caf\xe9.en.txt"): prose(4, "en"),
        os.fsdecode(b"caf\xe9.hi.txt"): prose(4, "hi"),
        "film.mp4": "",
    }
    dataset = built(tmp_path, files)
    assert lectures_in(dataset) == {"bare": 1, "both": 2, "café": 4, "swapped": 0}
    assert {row[f"{code}_origin"] for row in dataset.kept("en-hi") for code in ("en", "hi")} == {"original"}
    documents = dataset.manifest["documents"]
    assert sorted(file["path"] for file in documents["relabelled"]) == ["swapped.en.txt", "swapped.hi.txt"]
    assert {file["path"]: file["reason"] for file in documents["skipped_files"]} == {
        "bare.en.txt": "a second file in one language",
        "bengali.txt": "its text is in Bengali",
        "film.mp4": "not an input format",
    }
    assert sum(documents["skipped"].values()) == 3


def test_a_test_set_in_another_language_stops_the_run(tmp_path):
    given = write_files(tmp_path / "test", {"a.en.txt": prose(1, "bn")})
    with pytest.raises(UserError, match=r"a\.en\.txt, which was given to --test: its text is in Bengali"):
        built(tmp_path, bitext_files(LECTURES[0].drop("bn")), test=[str(given)])


def test_text_in_a_legacy_font_is_not_taken_for_english(tmp_path):
    kruti_dev = "Hkkjr ,d fo'kky ns'k gS vkSj ;gk¡ vusd Hkk\"kk,¡ cksyh tkrh gSaA ;g ikB Å\"ek ds ckjs esa gSA"
    dataset = built(tmp_path, {"a.en.txt": prose(0, "en"), "a.hi.txt": prose(0, "hi"), "b.hi.txt": kruti_dev})
    [failed] = dataset.manifest["documents"]["failed"]
    assert (failed["path"], failed["reason"].partition(":")[0]) == ("b.hi.txt", "text in a legacy font")


@pytest.mark.parametrize(("name", "in_prose"), [("lec", "bn"), ("train", "bn"), ("train", "en")])
def test_a_third_language_in_prose_glues_no_lines_and_pairs_with_both(tmp_path, name, in_prose):
    lines = {code: LECTURES[0][code].to_list() for code in LANGUAGES if code != in_prose}
    # Read as prose, these would run into the next line.
    for texts in lines.values():
        texts[3:5] = [text[:-1].lower() for text in texts[3:5]]
    files = {f"{name}.{code}.txt": "\n".join(texts) for code, texts in lines.items()}
    dataset = built(tmp_path, files | {f"{name}.{in_prose}.txt": prose(0, in_prose)}, languages="en,hi,bn")
    first, second = lines
    assert [(row[first], row[second]) for row in dataset.kept(f"{first}-{second}")] == list(
        zip(*lines.values(), strict=True)
    )
    assert dataset.rejected(f"{first}-{second}") == []
    assert all(len(dataset.kept(corpus)) >= 22 for corpus in ("en-hi", "en-bn", "hi-bn", "en-hi-bn"))


def test_a_third_book_with_no_headings_leaves_the_others_cut(tmp_path):
    books = {"c.en.md": book("en", "Lecture"), "c.hi.md": book("hi", "व्याख्यान")}
    plain = "\n\n".join(prose(n, "bn") for n in range(4))
    dataset = built(tmp_path, books | {"c.bn.md": plain}, languages="en,hi,bn")
    assert lectures_in(dataset) == {f"c#{n + 1}": n for n in range(4)}
    assert not any(row["document"] == "c" for row in dataset.rejected("en-hi"))
    for corpus in ("en-bn", "hi-bn", "en-hi-bn"):
        assert {row["document"] for row in dataset.kept(corpus)} == {"c"}
        assert len(dataset.kept(corpus)) >= 110
