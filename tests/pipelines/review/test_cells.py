import polars as pl
import pytest

from pipelines.review.cells import DatasetCells
from pipelines.review.decide import word_edits
from pipelines.review.effort import summary
from schemas.edits import Review
from schemas.errors import UserError
from tests.building import EXAMPLES, build
from tests.reviewing import LAST, PUSH, ROWS, build_rows, cells_of, review, waiting, write_rows
from transforms.edits.store import EditStore
from transforms.storage.dataset import Dataset


def test_lectures_come_lowest_score_first_with_their_own_neighbours_and_moment(tmp_path):
    built = build(EXAMPLES, tmp_path, "source.url=https://youtu.be/abc")
    cells = DatasetCells(Dataset(str(tmp_path)))
    kept = built.kept("en-hi")
    scores = {row["id"]: row["score"] for row in kept}
    ordered = [scores[entry.id] for entry in cells.queue("need")]
    assert ordered == sorted(scores.values())
    first, second, third, *_ = (row for row in kept if row["document"] == "physics/02-heat")
    (cell,) = cells.row(second["id"])
    assert (cell.previous, cell.following[0]) == ([first["en"]], third["en"])
    assert cell.link == f"https://youtu.be/abc?t={second['start']:.0f}s"


def test_a_decided_cell_leaves_the_queue_but_not_the_sample(folder):
    review(folder, PUSH, "hi", "सुधरा हुआ वाक्य यहाँ है।")
    assert (PUSH, "hi") not in waiting(folder, "need")
    assert (PUSH, "bn") in waiting(folder, "need")
    assert (PUSH, "hi") in waiting(folder, "sample")
    review(folder, PUSH, "hi", verdict=None, queue="sample", fluency=5)
    assert (PUSH, "hi") not in waiting(folder, "sample")


@pytest.mark.parametrize("applied", [False, True])
def test_a_rejection_lapses_with_its_text_and_a_correction_does_not(folder, applied):
    review(folder, PUSH, "hi", "सुधरा हुआ वाक्य यहाँ है।")
    review(folder, LAST, "hi", verdict="reject")
    review(folder, LAST, "bn", verdict="reject")
    write_rows(folder / "in", [(en, f"तो {hi}", bn) for en, hi, bn in ROWS])
    build_rows(folder, **({"edits": folder / "out" / "edits.sqlite"} if applied else {}))
    found = waiting(folder, "need") + waiting(folder, "rejected")
    assert [cell in found for cell in ((PUSH, "hi"), (LAST, "hi"), (LAST, "bn"))] == [False, True, False]


def test_a_cell_waits_again_once_the_decision_that_a_build_applied_is_withdrawn(folder):
    review(folder, PUSH, "hi", "सुधरा हुआ वाक्य यहाँ है।")
    review(folder, LAST, "hi", verdict="reject")
    build_rows(folder, edits=folder / "out" / "edits.sqlite")
    for source, queue in ((PUSH, "need"), (LAST, "rejected")):
        assert (source, "hi") not in waiting(folder, queue)
        review(folder, source, "hi", verdict="withdraw")
        assert (source, "hi") in waiting(folder, queue)


def test_a_row_without_english_is_judged_against_its_first_language(folder):
    (folder / "in" / "other.tsv").write_text("hi\tbn\nयह नया वाक्य है।\tএটি নতুন বাক্য।\n")
    build_rows(folder)
    assert [source for source, language in waiting(folder, "need") if language == "bn"].count("यह नया वाक्य है।") == 1
    assert len(waiting(folder, "need")) == 2 * len(ROWS)


def test_there_must_be_a_translation_to_review(folder):
    with pytest.raises(UserError, match="cannot review en"):
        DatasetCells(Dataset(str(folder / "out")), ("en",))
    build_rows(folder, languages="en")
    with pytest.raises(UserError, match="one language"):
        cells_of(folder)


@pytest.mark.parametrize(("after", "edits"), [("क ख ग घ", 0), ("ग घ क ख", 1), ("क ख च घ ज", 2)])
def test_a_moved_phrase_is_one_edit(after, edits):
    assert word_edits("क ख ग घ", after) == edits


def test_the_summary_adds_up_visits_and_keeps_the_sample_apart(tmp_path):
    def made(row, decision, **facts):
        texts = {"source_language": "en", "source": "s", "before": "क ख", "after": "क ख ग घ"}
        return Review(id=str(row), language="hi", decision=decision, reviewer="first", **texts, **facts)

    store = EditStore(str(tmp_path / "edits"), create=True)
    store.add([made("a", "edited", seconds=time, keystrokes=5, word_edits=2, adequacy=1) for time in (10, 20)])
    store.add([made(row, "undecided", queue="sample", adequacy=3 + 2 * (row % 2)) for row in range(20)])
    store.add([made("b", "accepted", adequacy=5), made("b", "withdrawn"), made("c", "sent")])
    assert [table.rows for table in summary(store.history())] == [
        [["hi", "first", "0", "1", "0", "50.0", "30.0", "10.0", "20"]],
        [["hi", "random sample", "20", "4.0 ± 0.45", "-"], ["hi", "other rows", "1", "1.0", "-"]],
        [["hi", "first", "1"]],
    ]
    assert summary(store.history().filter(pl.lit(False))) == []


def test_time_and_hter_of_a_sample_cover_the_rows_that_needed_no_correction(tmp_path):
    texts = {"language": "hi", "source_language": "en", "source": "s", "before": "क ख ग घ", "queue": "sample"}
    rated = {"after": "क ख ग घ", "decision": "undecided", "adequacy": 5, "seconds": 5, "keystrokes": 0}
    corrected = {"after": "क ख च ज", "decision": "edited", "word_edits": 2, "seconds": 55, "keystrokes": 10}
    store = EditStore(str(tmp_path / "edits"), create=True)
    store.add([Review(id=str(row), **texts, **(corrected if row < 2 else rated)) for row in range(20)])
    assert summary(store.history())[0].rows == [["hi", "", "0", "2", "0", "5.0", "10.0", "1.0", "18"]]


def test_words_are_counted_where_no_spaces_part_them():
    assert word_edits("我们今天学习数学", "我们明天学习物理") == 2
