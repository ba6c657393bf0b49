import shutil

import pytest

from pipelines.commands.explain import main
from schemas.errors import UserError
from tests.building import EXAMPLES, Built, build, write_files
from tests.fakes.buckets import s3_bucket
from tests.reviewing import LAST, NUMBERS, PUSH, ROWS, STACK, VIDEO, build_rows, review, write_rows
from transforms import storage


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explained")
    write_rows(folder / "in", [*ROWS, ROWS[0], ("Yes, this is a rather long way to say that I agree.", "हाँ।", "হ্যাঁ।")])
    files = {
        "broken\x1b[2J.pdf": "not a PDF",
        "alone.en.txt": "Only English is here.",
        "two.tsv": "en\thi\nA tree.\tएक पेड़।\n",
    }
    write_files(folder / "in", files)
    build_rows(folder, "ratio.max=1.9")
    review(folder, LAST, "hi", "अंतिम वस्तु पहले निकलती है।")
    build_rows(folder, "ratio.max=1.9", edits=folder / "out" / "edits.sqlite")
    return folder / "out"


@pytest.fixture
def explain(folder, capsys):
    def run(text, *options, where=folder):
        main([str(where), text, *options])
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("the QUEUE  holds 12 items", "1 row has this sentence."),
        ("कतार में ४५ ची\u095bें हैं", "1 row has this sentence."),
        ("holds, 12", "1 row has this text."),
        ("সারি", "1 row has this text."),
        ("the queue holds a dozen items", "No row has this text or id. The nearest:"),
    ],
)
def test_a_row_is_found_however_it_is_typed(explain, text, heading):
    lines = explain(text).splitlines()
    assert (lines[0], lines[3]) == (heading, f"  en   {NUMBERS}")


def test_a_phrase_does_not_run_from_one_row_into_the_next(explain):
    assert explain("out first Now").startswith("No row")


def test_an_id_gives_the_rows_place_and_its_fate_in_each_corpus(explain, folder):
    row = next(row for row in Built(folder).kept("en-bn") if row["en"] == NUMBERS)
    told = explain(f"hi-{row['id'].upper()}")
    for fact in (
        "stacks, position 5",
        VIDEO,
        "en-bn: kept, in train",
        "en-hi-bn: rejected as numbers",
        "--skip numbers",
    ):
        assert fact in told
    assert explain("0123456789abcdef").startswith("No row has this text or id.\n")


def test_a_setting_is_named_with_its_value(explain):
    assert "to change that: ratio.max (now 1.9); --skip ratio" in explain("rather long way")
    assert "en-bn, hi-bn, en-hi-bn: not counted: its document has no Bengali" in explain("A tree")


def test_a_copy_leads_to_the_row_that_was_kept(explain):
    told = explain(STACK)
    assert told.startswith("2 rows have this sentence.")
    assert told.count("that row is from stacks, position 1, and was kept in train") == 1
    assert explain(STACK, "--limit", "1").count("\nRow ") == 1


def test_an_edited_row_is_found_by_the_machines_text(explain):
    assert f"अंतिम वस्तु पहले निकलती है।  [post-edited]\n       before the edit: {ROWS[1][1]}" in explain(ROWS[1][1])


def test_a_missing_sentence_points_to_the_documents_that_could_hold_it(explain):
    told = explain("Zebras graze")
    assert "could not be read:\n  broken?[2J.pdf" in told
    assert "alone: lacks hi, bn" in told
    assert explain("(*[").startswith("No row")


def test_a_lecture_has_its_time(explain, tmp_path):
    row = next(row for row in build(EXAMPLES / "physics", tmp_path).kept("en-hi") if 10 < row["start"] < 50)
    assert f"position {row['position']}, at 0:{round(row['start'])}-" in explain(row["hi"], where=tmp_path)


def test_a_bucket_gives_the_same_answer(explain, folder):
    with s3_bucket() as bucket:
        for path in [folder / "manifest.json", *folder.glob("[a-z]*/*.parquet")]:
            storage.write_bytes(f"{bucket}/out/{path.relative_to(folder)}", path.read_bytes())
        assert explain(PUSH, where=f"{bucket}/out/") == explain(PUSH)


def test_a_broken_dataset_is_named(explain, folder, tmp_path):
    with pytest.raises(UserError, match="not a finished dataset"):
        explain("x", where=tmp_path)
    shutil.copytree(folder, tmp_path / "copy")
    next((tmp_path / "copy" / "en-hi").iterdir()).write_bytes(b"cut short")
    with pytest.raises(UserError, match="missing or damaged"):
        explain("x", where=tmp_path / "copy")
