import shutil
import sqlite3
from contextlib import closing

import pytest

from schemas.errors import UserError
from tests.reviewing import LAST, NUMBERS, PUSH, ROWS, STACK, build_rows, review, write_rows
from transforms.edits.store import read_edits

BAD, GOOD = ROWS[2][1], "अब हम स्टैक के ऊपर एक नई चीज़ रखते हैं।"


@pytest.fixture
def folder(tmp_path):
    write_rows(tmp_path / "in", ROWS)
    build_rows(tmp_path)
    return tmp_path


def rebuild(folder, *assignments, **options):
    return build_rows(folder, *assignments, edits=folder / "out" / "edits.sqlite", **options)


def hindi(rows, source):
    return [(row["hi"], row["hi_origin"], row["hi_before_edit"]) for row in rows if row["en"] == source]


def test_each_decision_reaches_its_own_cell_and_survives_losing_the_work_folder(folder):
    review(folder, PUSH, "hi", GOOD)
    review(folder, STACK, "hi")
    review(folder, LAST, "hi", verdict="reject")
    review(folder, NUMBERS, "hi", "कतार में 12 चीज़ें हैं।")
    rebuild(folder)
    shutil.rmtree(folder / "out" / ".work")
    built = rebuild(folder)
    kept = built.kept("en-hi")
    assert hindi(kept, PUSH) == [(GOOD, "post-edited", BAD)]
    assert hindi(kept, STACK) == [(ROWS[0][1], "post-edited", ROWS[0][1])]
    assert hindi(kept, NUMBERS) == [("कतार में 12 चीज़ें हैं।", "post-edited", ROWS[4][1])]
    assert [(row["en"], row["reason"]) for row in built.rejected("en-hi")] == [(LAST, "reviewer")]
    assert [row["bn_origin"] for row in built.kept("en-bn")] == ["machine"] * len(ROWS)
    assert built.manifest["unmatched_edits"] == []


def test_a_rebuild_sees_a_later_decision_that_is_only_in_the_log(folder):
    review(folder, PUSH, "hi", "अब हम एक चीज़ रखते हैं।")
    with closing(sqlite3.connect(folder / "out" / "edits.sqlite")) as holder:
        holder.execute("PRAGMA journal_mode = WAL")
        holder.execute("SELECT * FROM reviews").fetchall()
        rebuild(folder)
        review(folder, PUSH, "hi", GOOD)
        assert hindi(rebuild(folder).kept("en-hi"), PUSH) == [(GOOD, "post-edited", BAD)]
        review(folder, PUSH, "hi", verdict="withdraw")
        assert hindi(rebuild(folder).kept("en-hi"), PUSH) == [(BAD, "machine", None)]


def test_no_copy_keeps_the_uncorrected_text(folder):
    edited, rejected = review(folder, PUSH, "hi", GOOD), review(folder, LAST, "hi", verdict="reject")
    other_machine = PUSH, "अब हम नई चीज़ को ढेर पर धकेलते हैं।", ROWS[2][2]
    write_rows(folder / "in", [ROWS[2], other_machine, (PUSH.upper(), *ROWS[2][1:]), ROWS[1]], "talk")
    built = rebuild(folder, skip="language,duplicate")
    assert [cell[:2] for cell in hindi(built.kept("en-hi"), PUSH)] == [(GOOD, "post-edited")] * 3
    assert [(row["reason"], row["detail"]) for row in built.rejected("en-hi") if row["document"] == "talk"] == [
        ("reviewer", f"hi: the same text was corrected in row {edited}"),
        ("reviewer", f"hi: the same text was rejected in row {rejected}"),
    ]
    assert [row["id"] for row in rebuild(folder).kept("en-hi") if row["en"] == PUSH] == [edited]


def test_peoples_other_translations_and_own_test_sets_stay(folder):
    review(folder, PUSH, "hi", GOOD)
    theirs = "अब ढेर के ऊपर नई वस्तु डालते हैं।"
    (folder / "in" / "book.tsv").write_text(f"en\thi\thi_origin\n{PUSH}\t{theirs}\toriginal\n")
    assert [cell[0] for cell in hindi(rebuild(folder).kept("en-hi"), PUSH)] == [theirs, GOOD]
    write_rows(folder / "own", [ROWS[2]], "held")
    assert hindi(rebuild(folder, test=folder / "own").kept("en-hi"), PUSH) == [(BAD, "original", None)]


def test_a_new_translator_keeps_corrections_but_not_rejections(folder):
    review(folder, PUSH, "hi", GOOD)
    rejected = review(folder, LAST, "hi", verdict="reject")
    write_rows(folder / "in", [(en, f"तो {hi}", bn) for en, hi, bn in ROWS])
    built = rebuild(folder)
    assert hindi(built.kept("en-hi"), PUSH) == [(GOOD, "post-edited", f"तो {BAD}")]
    assert hindi(built.kept("en-hi"), LAST) == [(f"तो {ROWS[1][1]}", "machine", None)]
    assert built.manifest["unmatched_edits"] == [
        {"path": rejected, "reason": "hi: the Hindi text has changed since it was reviewed"}
    ]
    assert hindi(rebuild(folder, "source.origin.hi=original").kept("en-hi"), PUSH) == [(f"तो {BAD}", "original", None)]


def test_edits_follow_a_renamed_document_and_the_rest_are_reported_and_kept(folder):
    review(folder, PUSH, "hi", GOOD)
    gone, bengali = review(folder, STACK, "hi"), review(folder, LAST, "bn")
    shutil.rmtree(folder / "in")
    write_rows(folder / "in", ROWS[1:], "renamed")
    built = rebuild(folder, languages="en,hi")
    assert hindi(built.kept("en-hi"), PUSH) == [(GOOD, "post-edited", BAD)]
    assert {problem["path"]: problem["reason"] for problem in built.manifest["unmatched_edits"]} == {
        gone: "hi: no row has this id or this text",
        bengali: "bn: not among --languages",
    }
    assert len(read_edits(str(folder / "out" / "edits.sqlite"))) == 3
    assert gone in (folder / "out" / "report.html").read_text()


def test_a_missing_file_stops_the_build_and_one_with_no_decision_changes_nothing(folder):
    with pytest.raises(UserError, match="no such edits file"):
        rebuild(folder)
    review(folder, PUSH, "hi", verdict=None, adequacy=2)
    assert hindi(rebuild(folder).kept("en-hi"), PUSH) == [(BAD, "machine", None)]


def test_accepting_a_row_overrules_a_filter_that_only_suspects_it(folder):
    review(folder, NUMBERS, "hi")
    built = rebuild(folder)
    assert hindi(built.kept("en-hi"), NUMBERS) == [(ROWS[4][1], "post-edited", ROWS[4][1])]
    assert [row["reason"] for row in built.rejected("hi-bn")] == ["numbers"]


def test_a_cell_with_no_text_can_be_written(tmp_path):
    write_rows(tmp_path / "in", [ROWS[0], (PUSH, "", ROWS[2][2])])
    build_rows(tmp_path)
    review(tmp_path, PUSH, "hi", GOOD)
    assert hindi(rebuild(tmp_path).kept("en-hi-bn"), PUSH) == [(GOOD, "post-edited", None)]


def test_an_accepted_row_is_in_the_next_build_whatever_filter_doubted_it(tmp_path):
    doubted = {
        "untranslated": ("Run git commit and then git push.", "Run git commit and then git push."),
        "script": ("Call numpy.linalg.inv with the matrix.", "numpy.linalg.inv(transposed_covariance) लें।"),
        "loop": ("The sum just goes on and on without an end.", "योग " + "एक जमा " * 9 + "चलता है।"),
    }
    write_rows(tmp_path / "in", [*ROWS[:2], *((en, hi, ROWS[0][2]) for en, hi in doubted.values())])
    dropped = build_rows(tmp_path, languages="en,hi").rejected("en-hi")
    assert [row["reason"] for row in dropped] == list(doubted)
    for row in dropped:
        review(tmp_path, row["en"], "hi", queue="rejected")
    built = rebuild(tmp_path, languages="en,hi")
    assert [(row["en"], row["hi"]) for row in built.kept("en-hi")][2:] == list(doubted.values())
    assert built.manifest["applied_edits"] == 3
