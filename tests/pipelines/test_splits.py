"""Promise 5, with duplicates, exclusions and the user's own sets."""

import json
from collections import defaultdict

import polars as pl
import pytest

from pipelines.core import shuffle
from schemas.errors import UserError
from tests.building import build, write_files
from tests.synthetic import bitext_files, lecture_files, parallel
from transforms.text.words import duplicate_keys

THREE = ("en", "hi", "bn")


def lectures(count, languages=("en", "hi"), first=0, shared=None):
    files = {}
    for number in range(first, first + count):
        rows = parallel(15, number, languages)
        files |= lecture_files(rows if shared is None else pl.concat([shared, rows]), f"course/lec{number}")
    return files


def splits_by(built, corpus, column):
    found = defaultdict(set)
    for row in built.kept(corpus):
        found[row[column]].add(row["split"])
    return found


def test_no_lecture_and_no_cell_is_in_two_splits_of_any_corpus(tmp_path):
    # A greeting in every lecture, and a bitext that repeats the lectures' Hindi with other English.
    bitext = pl.concat([parallel(600, 500, THREE), *(parallel(15, number, THREE) for number in range(8))])
    bitext = bitext.with_columns(en=pl.format("So {}", "en"))
    files = lectures(8, THREE, shared=parallel(1, 900, THREE)) | bitext_files(bitext)
    built = build(write_files(tmp_path / "in", files), tmp_path / "out", languages="en,hi,bn")

    places = defaultdict(set)
    for corpus, counts in built.manifest["corpora"].items():
        assert min(counts["splits"].values()) > 0
        assert {"duplicate", "leak"} & set(counts["rejected"])
        rows = pl.DataFrame(built.kept(corpus), infer_schema_length=None)
        for code in corpus.split("-"):
            for key, document, split in zip(duplicate_keys(rows[code]), rows["document"], rows["split"], strict=True):
                places[key].add(split)
                places[document if document != "corpus" else key].add(split)
    assert max(map(len, places.values())) == 1
    greeting = parallel(1, 900, THREE)["en"][0]
    assert splits_by(built, "en-hi", "en")[greeting] == {"test"}


@pytest.mark.parametrize(("count", "expected"), [(4, {"train": 4}), (5, {"train": 3, "dev": 1, "test": 1})])
def test_five_lectures_are_the_fewest_that_are_split(tmp_path, count, expected):
    built = build(write_files(tmp_path / "in", lectures(count)), tmp_path / "out")
    splits = [split for (split,) in splits_by(built, "en-hi", "document").values()]
    assert {split: splits.count(split) for split in splits} == expected


def test_two_per_cent_is_held_out_and_holds_still_as_the_corpus_grows(tmp_path):
    rows = parallel(6000)
    tests = []
    for size in (3000, 6000):
        built = build(
            write_files(tmp_path / "in", bitext_files(rows[:size].reverse())), tmp_path / "out", skip="adequacy"
        )
        tests.append({row["en"] for row in built.kept("en-hi") if row["split"] == "test"})
    assert tests[0] == tests[1] & set(rows["en"][:3000])
    assert all(90 < built.manifest["corpora"]["en-hi"]["splits"][split] < 150 for split in ("dev", "test"))


def test_a_reworded_copy_of_a_lecture_shares_its_split(tmp_path):
    files = lectures(5)
    for name, text in list(files.items()):
        files[name.replace("course/", "mirror/")] = text.replace(". ", " indeed. ")
    built = build(write_files(tmp_path / "in", files), tmp_path / "out", languages="en")
    talks = built.manifest["documents"]["near_duplicates"]
    assert talks == [[f"course/lec{number}", f"mirror/lec{number}"] for number in range(5)]
    splits = splits_by(built, "en", "document")
    assert all(splits[first] == splits[second] for first, second in talks)


def test_the_best_copy_stays_wherever_it_is(tmp_path):
    good = {"en": "The magnet attracts the iron nail.", "hi": "चुंबक लोहे की कील को खींचता है।"}
    untidy = {"en": "the magnet attracts the iron nail", "hi": "चुंबक लोहे की कील को खींचता है"}
    machine = {**good, "hi_origin": "machine"}
    for number, order in enumerate(([good, untidy, machine, good], [machine, untidy, good, good])):
        files = {"pairs.jsonl": "".join(json.dumps({"hi_origin": "original"} | row) + "\n" for row in order)}
        built = build(write_files(tmp_path / "in", files), tmp_path / f"out{number}")
        (kept,) = built.kept("en-hi")
        assert kept["position"] == order.index(good) + 1
        assert {row["detail"] for row in built.rejected("en-hi")} == {f"a copy of row {kept['id']}"}


def test_a_row_that_fills_the_corpus_is_shuffled_once_for_each_part(tmp_path, monkeypatch):
    sizes, read = [], shuffle._read
    monkeypatch.setattr(shuffle, "_read", lambda *given: sizes.append(len(rows := read(*given))) or rows)
    good = parallel(1)
    rows = pl.concat([*[good.with_columns(pl.col("en").str.to_lowercase())] * 70_000, good])
    built = build(write_files(tmp_path / "in", bitext_files(rows)), tmp_path / "out", skip="adequacy")
    (kept,), rejected = built.kept("en-hi"), built.rejected("en-hi")
    assert kept["position"] == 70_001
    assert {row["detail"] for row in rejected} == {f"a copy of row {kept['id']}"}
    assert len({row["id"] for row in rejected}) == 70_000
    assert max(sizes) <= 4


def test_duplicates_are_found_across_parts_and_buckets(tmp_path, monkeypatch):
    monkeypatch.setattr("pipelines.core.shuffle.BUCKET_BYTES", 100_000)
    rows = parallel(6000)
    files = bitext_files(rows, "a") | bitext_files(pl.concat([rows[500:], parallel(100, 1)]), "b")
    built = build(write_files(tmp_path / "in", files), tmp_path / "out", "shards.rows=2000", skip="adequacy,ratio")
    assert built.manifest["corpora"]["en-hi"]["rejected"] == {"duplicate": 5500}
    assert {row["document"] for row in built.rejected("en-hi")} == {"b"}
    assert max(file["rows"] for file in built.manifest["corpora"]["en-hi"]["files"]) <= 2000


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("hin_Deva.devtest", lambda en, hi: hi.replace("।", " .")),
        ("references", lambda en, hi: f"It rained all day. {en} Then it stopped."),
        ("test.txt", lambda en, hi: f"a line with no full stop\n{en.lower()[:-1]}\nand another"),
        ("test.tsv", lambda en, hi: f"17\t{en}\tsomething else"),
        ("test.csv", lambda en, hi: f'source,target\n"{en}",other'),
        ("test.jsonl", lambda en, hi: json.dumps({"reference": hi})),
        ("talk.srt", lambda en, hi: "1\n00:00:01,000 --> 00:00:05,000\n" + en.replace(" ", "\n", 1)),
    ],
)
def test_exclude_matches_either_side_in_any_text_file(tmp_path, name, write):
    rows = parallel(5)
    write_files(tmp_path, {f"sets/{name}": write(*rows.row(2))})
    built = build(write_files(tmp_path / "in", bitext_files(rows)), tmp_path / "out", exclude=tmp_path / "sets")
    assert [(row["position"], row["reason"]) for row in built.rejected("en-hi")] == [(3, "excluded")]


def test_exclude_finds_a_test_sentence_inside_a_longer_cell(tmp_path):
    rows = parallel(4)
    joined = pl.concat([rows[:2].select(pl.all().str.join(" ")), rows[2:]])
    write_files(tmp_path, {"test.en": rows["en"][1]})
    built = build(write_files(tmp_path / "in", bitext_files(joined)), tmp_path / "out", exclude=tmp_path / "test.en")
    assert [row["position"] for row in built.rejected("en-hi")] == [1]


@pytest.mark.parametrize(
    ("option", "name", "message"), [("exclude", "t.en", "has no sentence"), ("test", "t.tsv", "cannot read")]
)
def test_an_empty_test_set_stops_the_run(tmp_path, option, name, message):
    write_files(tmp_path, {name: "\n\n"})
    with pytest.raises(UserError, match=message):
        build(write_files(tmp_path / "in", bitext_files(parallel(3))), tmp_path / "out", **{option: tmp_path / name})


def test_the_users_own_sets_are_used_whole_and_do_not_leak(tmp_path):
    rows = parallel(400)
    test = pl.concat([rows[:3], rows[:1], pl.DataFrame({"en": ["42", "Untranslated."], "hi": ["42", "Untranslated."]})])
    write_files(tmp_path / "test", bitext_files(test))
    write_files(tmp_path / "dev", bitext_files(rows[2:6]))
    source = write_files(tmp_path / "in", bitext_files(rows))
    built = build(
        source, tmp_path / "out", "source.licence=mine", test=tmp_path / "test", dev=tmp_path / "dev", skip="adequacy"
    )
    assert splits_by(built, "en-hi", "licence") == {"mine": {"train"}, None: {"dev", "test"}}
    kept = {
        split: [row["en"] for row in built.kept("en-hi") if row["split"] == split] for split in ("train", "dev", "test")
    }
    assert kept == {"test": test["en"].to_list(), "dev": rows["en"][3:6].to_list(), "train": rows["en"][6:].to_list()}


def test_machine_rows_stay_out_of_dev_and_test_when_people_can_fill_them(tmp_path):
    write_files(tmp_path / "people", bitext_files(parallel(400), "clean"))
    machine = write_files(tmp_path / "machine", bitext_files(parallel(400, 1), "synthetic") | lectures(6, first=10))
    made = f'sources=[{{input="{machine}", origin={{hi="machine"}}}}]'

    mixed = build(tmp_path / "people", tmp_path / "mixed", made)
    assert splits_by(mixed, "en-hi", "hi_origin") == {"original": {"train", "dev", "test"}, "machine": {"train"}}
    assert "for want of rows made by people" not in (mixed.folder / "README.md").read_text()

    alone = build(machine, tmp_path / "alone", made)
    assert splits_by(alone, "en-hi", "hi_origin") == {"machine": {"train", "dev", "test"}}
    assert "for want of rows made by people" in (alone.folder / "README.md").read_text()


@pytest.mark.parametrize("option", ["test", "exclude"])
@pytest.mark.parametrize("stop", [". ", " "])
def test_a_cell_that_joins_two_test_sentences_is_dropped(tmp_path, option, stop):
    test = parallel(4, 1)
    joined = test[:2].select(
        pl.col("en").str.strip_suffix(".").str.join(stop), hi=pl.lit(parallel(3, 2)["hi"].str.join(" "))
    )
    source = write_files(tmp_path / "in", bitext_files(pl.concat([joined, parallel(3)])))
    sets = {option: write_files(tmp_path / "sets", bitext_files(test))}
    built = build(source, tmp_path / "out", skip="ratio", **sets)
    assert [(row["position"], row["reason"]) for row in built.rejected("en-hi")] == [
        (1, "leak" if option == "test" else "excluded")
    ]


def test_no_hashed_test_sentence_lies_inside_a_training_cell(tmp_path):
    rows = parallel(2000)
    joined = rows.select(pl.all() + " " + pl.all().shift(-1)).drop_nulls()
    built = build(
        write_files(tmp_path / "in", bitext_files(pl.concat([rows, joined]))), tmp_path / "out", skip="adequacy"
    )
    cells = {
        split: [row["en"] for row in built.kept("en-hi") if row["split"] == split] for split in ("train", "dev", "test")
    }
    sentences = [sentence for cell in cells["test"] for sentence in cell.removesuffix(".").split(". ")]
    assert len(sentences) > 50
    assert not pl.Series(cells["train"] + cells["dev"]).str.contains_any(sentences).any()


def test_an_intro_and_an_outro_do_not_make_clips_one_talk(tmp_path):
    files = {}
    for number in range(60):
        files |= lecture_files(
            pl.concat([parallel(4, 900), parallel(4, number), parallel(4, 901)]).select("en"), f"clip{number}"
        )
    files["again.en.txt"] = files["clip7.en.txt"]
    built = build(write_files(tmp_path / "in", files), tmp_path / "out", languages="en")
    assert built.manifest["documents"]["near_duplicates"] == [["again", "clip7"]]
    assert min(built.manifest["corpora"]["en"]["splits"].values()) > 0


@pytest.mark.parametrize("name", "abcd")
def test_no_group_swells_a_split(tmp_path, name):
    files = lectures(5, ("en",))
    # Each part of a course repeats half of the one before.
    course = parallel(15 * 21, 50, ("en",))
    for number in range(20):
        files |= lecture_files(course[15 * number : 15 * number + 30], f"{name}{number}")
    built = build(write_files(tmp_path / "in", files), tmp_path / "out", "split.test=0.4", languages="en")
    assert [len(talk) for talk in built.manifest["documents"]["near_duplicates"]] == [20]
    splits = built.manifest["corpora"]["en"]["splits"]
    assert 0 < splits["test"] < splits["train"] / 4
