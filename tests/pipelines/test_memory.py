"""Promises 4 and 5: a build remembers what earlier datasets had in each split, and loses none of it unasked."""

import json
import shutil

import polars as pl
import pytest

from schemas.errors import UserError
from tests.building import Built, build, write_files
from tests.synthetic import bitext_files, lecture_files, parallel


def lectures(numbers, name="lec{}", rows=25):
    return {path: text for n in numbers for path, text in lecture_files(parallel(rows, n), name.format(n)).items()}


def places(built):
    return {row["id"]: row["split"] for row in built.kept("en-hi")}


def documents(built, split):
    return {row["document"] for row in built.kept("en-hi") if row["split"] == split}


def quick(source, output, *assignments, **options):
    return build(source, output, *assignments, skip="adequacy,other-lecture", **options)


@pytest.fixture(scope="module")
def six(tmp_path_factory):
    folder = tmp_path_factory.mktemp("six")
    quick(write_files(folder / "in", lectures(range(6))), folder / "out")
    return folder


@pytest.fixture
def first(six, tmp_path):
    """Six lectures in `in`, and their dataset in `out`."""
    shutil.copytree(six, tmp_path, dirs_exist_ok=True)
    built = Built(tmp_path / "out")
    built.places = places(built)
    [built.test] = documents(built, "test")
    assert set(built.places.values()) == {"train", "dev", "test"}
    return built


def as_first_released(folder):
    """A manifest of format version 1 said nothing of lectures or files."""
    manifest = json.loads((folder / "manifest.json").read_bytes())
    del manifest["history"], manifest["documents"]["files"], manifest["settings"]["split"]["max_rows"]
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format_version": 1}))


@pytest.mark.parametrize("version", [1, 2])
def test_nothing_moves_when_the_corpus_grows(first, tmp_path, version):
    if version == 1:
        as_first_released(first.folder)
    source = write_files(tmp_path / "in", lectures(range(6, 49)))
    grown = places(quick(source, first.folder))
    assert first.places.items() <= grown.items()
    assert places(quick(source, first.folder)) == grown
    forgotten = places(quick(source, first.folder, "split.forget=true"))
    assert forgotten == places(quick(source, tmp_path / "fresh"))
    assert not first.places.items() <= forgotten.items()


def test_a_named_dataset_is_remembered(first, tmp_path):
    source = write_files(tmp_path / "in", lectures(range(6, 49)))
    assert first.places.items() <= places(quick(source, tmp_path / "other", remember=first.folder)).items()
    with pytest.raises(UserError, match="not a finished dataset"):
        quick(source, tmp_path / "other", remember=tmp_path / "absent")


@pytest.mark.parametrize("version", [1, 2])
def test_a_second_folder_with_the_same_names_renames_nothing(first, tmp_path, version):
    if version == 1:
        as_first_released(first.folder)
    more = write_files(tmp_path / "another", lecture_files(parallel(25, 70), "lec1"))
    grown = places(quick([tmp_path / "in", more], first.folder))
    assert first.places.items() < grown.items()


def test_renamed_lectures_keep_their_splits_and_ids_and_a_newcomer_with_an_old_name_gets_new_ones(first, tmp_path):
    # Each takes its neighbour's name.
    files = {path: text for n in range(6) for path, text in lecture_files(parallel(25, n), f"lec{n + 1}").items()}
    files |= lecture_files(
        pl.concat([parallel(25, 0)[:1].with_columns(hi=parallel(1, 81)["hi"]), parallel(25, 80)]), "lec0"
    )
    source = write_files(tmp_path / "renumbered", files)
    for _ in range(2):
        built = quick(source, first.folder)
        assert first.places.items() < places(built).items()
        assert len(places(built)) == len(built.kept("en-hi"))
        assert documents(built, "test") == {f"lec{int(first.test[3:]) + 1}"}


def test_a_lecture_that_is_uploaded_again_leaves_the_first_upload_its_rows(first, tmp_path):
    source = write_files(tmp_path / "in", lectures(range(6), "again{}"))
    for _ in range(2):
        assert places(quick(source, first.folder)) == first.places


def test_a_copy_of_an_input_datasets_test_lecture_stays_out_of_train(first, tmp_path):
    rows = parallel(25, int(first.test[3:]))
    # Its sentences are joined in twos, and half of them are reworded.
    joined = rows[:24].group_by(pl.int_range(pl.len()) // 2, maintain_order=True).agg(pl.all().str.join(" "))
    copy = joined.select(pl.col("en", "hi").str.replace(r"[.।] ", ", ").str.replace(r" \S+ ", " "))
    built = quick([first.folder, write_files(tmp_path / "new", lecture_files(copy, "copy"))], tmp_path / "both")
    assert first.places.items() < places(built).items()
    assert documents(built, "test") == {first.test, "copy"}


def test_a_new_test_lecture_takes_no_sentence_from_an_earlier_train_split(tmp_path):
    source = write_files(tmp_path / "in", lectures(range(4)))
    before = places(quick(source, tmp_path / "out"))
    write_files(source, lecture_files(pl.concat([parallel(25, 0)[:1], parallel(25, 9)]), "new"))
    built = quick(source, tmp_path / "out")
    assert before.items() < places(built).items()
    assert documents(built, "test") == {"new"}
    assert [row["detail"] for row in built.rejected("en-hi") if row["reason"] == "leak"] == [
        "an earlier dataset had it in train"
    ]


def test_rows_that_people_accept_move_nothing(tmp_path):
    def table(accepted):
        origins = pl.when(pl.int_range(pl.len()) < accepted).then(pl.lit("post-edited")).otherwise(pl.lit("machine"))
        return {"pairs.jsonl": parallel(1500).with_columns(hi_origin=origins).write_ndjson()}

    before = places(quick(write_files(tmp_path / "in", table(0)), tmp_path / "out"))
    built = quick(write_files(tmp_path / "in", table(150)), tmp_path / "out")
    assert places(built) == before
    assert "machine-held-out" not in built.manifest["corpora"]["en-hi"]["rejected"]


def test_the_cap_bounds_what_is_chosen_but_not_what_is_remembered(tmp_path):
    source = write_files(tmp_path / "in", bitext_files(parallel(3000)))
    capped = quick(source, tmp_path / "out", "split.max_rows=20")
    assert [capped.manifest["corpora"]["en-hi"]["splits"][split] for split in ("dev", "test")] == [20, 20]
    before = places(capped)
    write_files(source, bitext_files(parallel(3000, 1), "more"))
    grown = places(quick(source, tmp_path / "out", "split.max_rows=5"))
    assert before.items() < grown.items()
    assert {row for row, split in grown.items() if split != "train"} <= set(before)


def test_a_changed_share_is_a_request(first, tmp_path):
    before = documents(quick(write_files(tmp_path / "in", lectures(range(6, 16))), first.folder), "test")
    larger = quick(tmp_path / "in", first.folder, "split.test=0.5")
    assert documents(larger, "test") > before
    assert {(row, split) for row, split in first.places.items() if split != "train"} <= places(larger).items()
    assert not documents(quick(tmp_path / "in", first.folder, "split.test=0"), "test")


def test_a_bitext_under_another_name_keeps_its_test_sentences(tmp_path):
    def held_out(built):
        return {(row["en"], row["split"]) for row in built.kept("en-hi") if row["split"] != "train"}

    rows = parallel(2000)
    before = held_out(
        quick(write_files(tmp_path / "a", bitext_files(rows, "a")), tmp_path / "out", "split.max_rows=10")
    )
    grown = write_files(tmp_path / "b", bitext_files(pl.concat([parallel(2000, 1), rows]), "b"))
    assert before <= held_out(quick(grown, tmp_path / "out", "split.max_rows=10"))


def test_a_trial_does_not_replace_a_dataset(first, tmp_path):
    with pytest.raises(UserError, match="--limit 1 would replace the dataset of 6 documents"):
        quick(tmp_path / "in", first.folder, limit=1)
    assert places(Built(first.folder)) == first.places
    assert quick(tmp_path / "in", first.folder, limit=1, replace=True).manifest["documents"]["read"] == 1


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_of_the_dataset_that_cannot_be_read_stops_the_run_but_a_new_one_does_not(first, tmp_path, version):
    if version == 1:
        as_first_released(first.folder)
    source = write_files(tmp_path / "in", {"new.en.pdf": "not a PDF", "lec2.hi.txt": bytes(range(256))})
    with pytest.raises(UserError, match=r"cannot read lec2\.hi\.txt.*left as it is"):
        quick(source, first.folder)
    assert places(Built(first.folder)) == first.places
    write_files(source, lectures([2]))
    assert places(quick(source, first.folder)) == first.places
