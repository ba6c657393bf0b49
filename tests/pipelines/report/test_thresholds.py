"""What the report says of another threshold is what the filters then do."""

import polars as pl
import pytest

from pipelines.report.thresholds import THRESHOLDS, try_thresholds
from schemas.options import setting_fields
from tests.building import EXAMPLES, build
from tests.pipelines.report.pages import table, visit
from transforms.filters.cells import Cells
from transforms.filters.choose import BUILT_IN, choose_filters
from transforms.filters.scores import measure

PAIRS = [
    ("Yes.", "हाँ।"),
    ("The water boils at last.", "पानी उबलता है।"),
    ("The water in the large pot on the stove boils at last.", "पानी उबलता है।"),
    ("The water in the pot boils at last.", "पानी उबलता है।"),
    (f"Read {'abcdefghij' * 6} now.", f"अब {'कखगघचछजझटठ' * 6} पढ़ो।"),
    (" ".join(f"word{n}" for n in range(90)), " ".join(f"शब्द{n}" for n in range(90))),
    ("Open the main config file now.", "Open the main config file अब।"),
    ("Open the main config file now.", "Open the main config file अब यहाँ।"),
    ("Open the main config file right here, now.", "Open the main config file right here अब।"),
    ("The direction of the force.", "बल की िदशा यही है।"),
    ("Go on slowly to the next one.", "आगे चलो चलो चलो चलो चलो चलो चलो।"),
    ("go " * 20, "चलो " * 20),
    ("Das ist nicht mein Buch, sondern ihres.", "यह मेरी किताब नहीं, उसकी है।"),
]


def test_every_setting_of_our_filters_is_tried():
    settings = {key for kind in BUILT_IN for key in setting_fields(kind, f"{kind.reason}.")}
    assert {threshold.setting for threshold in THRESHOLDS} == {*settings, "adequacy.threshold"}


@pytest.mark.parametrize("threshold", THRESHOLDS[:-1], ids=lambda threshold: threshold.setting)
def test_the_counts_are_those_of_the_filter_itself(threshold):
    rows, members = pl.DataFrame(PAIRS, ["en", "hi"], orient="row"), ("en", "hi")
    (own,) = (found for found in choose_filters() if found.reason == threshold.reason)
    failing = own.rejects(rows.to_dict()).to_numpy()
    scores = measure([Cells(code, rows[code]) for code in members], {"en-hi": members}, [own])
    facts = {"given": False, "en_origin": pl.lit("original"), "hi_origin": pl.lit("original"), "en-hi.adequacy": 1.0}
    scored = scores.with_row_index("id").with_columns(**facts)
    found = try_thresholds(scored, members, {"kept": ~failing, own.reason: failing}, [own])[threshold.setting]
    key = threshold.setting.partition(".")[2]
    changes = [
        int(failing.sum() - own.model_copy(update={key: value}).rejects(rows.to_dict()).sum())
        for value in threshold.values
    ]
    assert [back - lost for back, lost in zip(found.regained, found.lost, strict=True)] == changes
    assert any(changes)


def test_the_page_foretells_a_rebuild(tmp_path, page):
    first = build(EXAMPLES, tmp_path, "ratio.max=1.2", skip="adequacy")
    visit(page, tmp_path / "report.html", "#en-hi-ratio.max")
    within = "[id='en-hi-ratio.max']"
    foretold = {line[0]: line[-1] for line in table(page, within)}
    nearest = page.locator(f"{within} .example .small > b").all_text_contents()
    ratios = [float(text.split()[-1]) for text in nearest]
    kept, rejected = ratios[:3], ratios[3:]
    assert 1.15 < kept[2] <= kept[1] <= kept[0] <= 1.2 <= rejected[0] <= rejected[1] <= rejected[2] < 1.25
    assert foretold["1.2 (now)"] == str(first.manifest["corpora"]["en-hi"]["kept"])
    second = build(EXAMPLES, tmp_path, "ratio.max=1.5", skip="adequacy").manifest["corpora"]["en-hi"]
    back = int(foretold["1.5"]) - second["kept"]
    assert 0 <= back <= second["rejected"].get("duplicate", 0) + second["rejected"].get("leak", 0)
    assert foretold["1.5"] != foretold["1.2 (now)"]
