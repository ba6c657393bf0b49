"""What an import may and may not change, and how it is taken back."""

import pytest

from schemas.errors import UserError
from tests.pipelines.review.batches import COMMENT, DECISION, GOOD, TRANSLATION, Batch, decisions, run
from tests.reviewing import LAST, PUSH, ROWS, STACK, review, standing, waiting


def test_a_sheet_with_one_column_sorted_saves_nothing(folder, store):
    batch = Batch(folder)
    batch.put(LAST, DECISION, "accept")
    cells = [row[TRANSLATION] for row in batch.rows.values()]
    for cell, text in zip(cells, sorted(f"{cell.value.lstrip('=')} जी" for cell in cells), strict=True):
        cell.value = text
    with pytest.raises(UserError, match=r"nothing was saved.*sorted or shifted"):
        batch.send_back()
    assert set(store.history()["decision"]) == {"sent"}
    batch.send_back("--allow-moved")
    assert len(decisions(folder)) == 5


def test_a_preview_saves_nothing_and_an_undo_puts_back_what_stood(folder, capsys):
    batch = Batch(folder)
    batch.put(PUSH, TRANSLATION, "पहला सुधार")
    batch.send_back("--preview")
    assert f"was      {ROWS[2][1]}\n  text     पहला सुधार\nWould save" in capsys.readouterr().out
    assert decisions(folder) == {}
    batch.send_back()
    first_import = capsys.readouterr().out.split()[-1]
    batch.put(PUSH, TRANSLATION, GOOD)
    batch.put(LAST, DECISION, "reject")
    batch.send_back()
    run(folder, "--undo")
    assert decisions(folder) == {PUSH: ("edited", "पहला सुधार")}

    review(folder, STACK, "hi")
    run(folder, "--undo", first_import)
    assert list(decisions(folder)) == [STACK]
    assert (PUSH, "hi") not in waiting(folder, "need")
    with pytest.raises(UserError, match="no import to undo"):
        run(folder, "--undo")
    batch.send_back()
    assert decisions(folder)[PUSH] == ("edited", GOOD)


def test_no_later_import_brings_back_a_withdrawn_decision(folder):
    batch = Batch(folder)
    batch.put(PUSH, TRANSLATION, GOOD)
    batch.send_back()
    review(folder, PUSH, "hi", verdict="withdraw", reviewer="vendor")
    run(folder, "--import", batch.returned)
    batch.put(PUSH, COMMENT, "as before")
    batch.send_back()
    Batch(folder, "again.xlsx")
    batch.send_back("--accept-unchanged")
    assert PUSH not in decisions(folder)
    batch.put(PUSH, TRANSLATION, "नया सुधार")
    batch.send_back()
    assert decisions(folder)[PUSH] == ("edited", "नया सुधार")


def test_an_older_or_blank_copy_of_the_sheet_replaces_nothing(folder, capsys):
    batch = Batch(folder)
    batch.put(PUSH, TRANSLATION, "पहला सुधार")
    batch.send_back()
    older = batch.returned.rename(folder / "older.xlsx")
    batch.put(PUSH, TRANSLATION, GOOD)
    batch.send_back()
    run(folder, "--import", older)
    run(folder, "--import", folder / "batch.xlsx", "--accept-unchanged")
    assert decisions(folder)[PUSH] == ("edited", GOOD)
    assert "1 are as they were sent, but keep an earlier import's decision" in capsys.readouterr().out


@pytest.mark.parametrize("names", [("one", "two"), ("vendor", "vendor")])
def test_after_a_resend_work_keeps_its_makers_name_and_is_not_overwritten(folder, capsys, names):
    first = Batch(folder, "first.xlsx", "--reviewer", names[0])
    second = Batch(folder, "second.xlsx", "--reviewer", names[1], "--resend")
    first.put(PUSH, TRANSLATION, GOOD)
    first.send_back()
    assert (LAST, "hi") not in waiting(folder, "need")
    second.put(PUSH, TRANSLATION, "दूसरा सुधार")
    second.put(LAST, DECISION, "accept")
    with pytest.raises(UserError, match="lines left out: 1"):
        second.send_back()
    assert f"{names[0]} edited it after it was sent" in capsys.readouterr().err
    assert standing(folder, "after", "reviewer") == {
        (PUSH, "hi"): (GOOD, names[0]),
        (LAST, "hi"): (ROWS[1][1], names[1]),
    }


def test_a_sheet_without_its_batch_column_is_not_credited_by_guesswork(folder, capsys):
    first = Batch(folder, "first.xlsx", "--reviewer", "one")
    run(folder, "--export", folder / "second.xlf", "--reviewer", "two", "--resend")
    first.put(PUSH, TRANSLATION, GOOD)
    first.sheet.delete_cols(first.sheet.max_column)
    with pytest.raises(UserError, match="lines left out: 5"):
        first.send_back()
    assert "sent to one and two" in capsys.readouterr().err
    first.send_back("--reviewer", "one")
    run(folder, "--import", folder / "second.xlf", "--accept-unchanged")
    credited = standing(folder, "reviewer")
    assert (credited[PUSH, "hi"], credited[LAST, "hi"]) == (("one",), ("two",))


def test_comments_are_printed_and_can_be_found(folder, capsys):
    batch = Batch(folder)
    batch.put(LAST, COMMENT, "The source is cut short")
    batch.send_back()
    assert "comment  The source is cut short" in capsys.readouterr().out
    run(folder, "--decisions", "CUT vendor")
    printed = capsys.readouterr().out
    assert ": commented (vendor, " in printed
    assert printed.endswith("comment  The source is cut short\nFound 1.\n")
