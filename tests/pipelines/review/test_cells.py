import polars as pl
import pytest

from pipelines.output.published import Published
from pipelines.review.cells import Cells
from pipelines.review.decide import word_edits
from pipelines.review.effort import summary
from pipelines.review.progress import Progress
from schemas.edits import Review
from schemas.errors import UserError
from tests.building import EXAMPLES, build
from tests.reviewing import PUSH, ROWS, build_rows, cells_of, review
from transforms.edits.store import EditStore


def waiting(folder, queue):
    progress = Progress(EditStore(str(folder / "out" / "edits.sqlite"), create=True))
    rows = progress.waiting(cells_of(folder), queue, ("hi", "bn"))
    return [(cell.source, cell.language) for row in rows for cell in row]


def test_lectures_come_lowest_score_first_with_their_own_neighbours_and_moment(tmp_path):
    built = build(EXAMPLES, tmp_path, "source.url=https://youtu.be/abc")
    cells = Cells(Published(str(tmp_path)))
    kept = built.kept("en-hi")
    scores = {row["id"]: row["score"] for row in kept}
    ordered = [scores[row_id] for row_id in cells.queue("need")["id"]]
    assert ordered == sorted(scores.values())
    first, second, third, *_ = (row for row in kept if row["document"] == "physics/02-heat")
    (cell,) = cells.of_row(cells.find(second["id"]))
    assert (cell.previous, cell.following[0]) == ([first["en"]], third["en"])
    assert cell.link == f"https://youtu.be/abc?t={second['start']:.0f}s"


def test_a_decided_cell_leaves_the_queue_but_not_the_sample(folder):
    review(folder, PUSH, "hi", "सुधरा हुआ वाक्य यहाँ है।")
    assert (PUSH, "hi") not in waiting(folder, "need")
    assert (PUSH, "bn") in waiting(folder, "need")
    assert (PUSH, "hi") in waiting(folder, "sample")
    review(folder, PUSH, "hi", verdict=None, queue="sample", fluency=5)
    assert (PUSH, "hi") not in waiting(folder, "sample")


def test_a_row_without_english_is_judged_against_its_first_language(folder):
    (folder / "in" / "other.tsv").write_text("hi\tbn\nयह नया वाक्य है।\tএটি নতুন বাক্য।\n")
    build_rows(folder)
    assert [source for source, language in waiting(folder, "need") if language == "bn"].count("यह नया वाक्य है।") == 1
    assert len(waiting(folder, "need")) == 2 * len(ROWS)


def test_there_must_be_a_translation_to_review(folder):
    with pytest.raises(UserError, match="cannot review en"):
        Cells(Published(str(folder / "out")), ("en",))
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
        [["hi", "first", "0", "1", "0", "50.0", "30.0", "10.0"]],
        [["hi", "random sample", "20", "4.0 ± 0.45", "-"], ["hi", "other rows", "1", "1.0", "-"]],
        [["hi", "first", "1"]],
    ]
    assert summary(store.history().filter(pl.lit(False))) == []
