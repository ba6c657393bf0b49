import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.building import build, write_files
from tests.synthetic import bitext_files
from transforms.filters.cells import Cells
from transforms.filters.loop import repeated_words

HEAT = "Heat always flows from the warmer body to the colder one."
HEAT_HI = "ऊष्मा हमेशा गर्म वस्तु से ठंडी वस्तु की ओर बहती है।"
HEAT_BN = "তাপ সবসময় উষ্ণ বস্তু থেকে শীতল বস্তুর দিকে প্রবাহিত হয়।"
MARATHI = "उष्णता नेहमी गरम वस्तूकडून थंड वस्तूकडे वाहते असे आपण शिकलो आहोत."

HINDI = [
    (HEAT, HEAT_HI, None),
    ("We train the network with gradient descent.", "हम network को gradient descent से train करते हैं।", None),
    ("So x plus y equals z.", "तो x + y = z है।", None),
    ("Find the plane mirror's image.", "समतल दर्पण प्रतिबिंब ज्ञात कीजिए।", None),
    ("Write each vector component.", "प्रत्येक सदिश का घटक लिखिए।", None),
    ("Yes.", "जी हाँ।", None),
    ("Stir it slowly, again and again.", "इसे धीरे धीरे, बार-बार हिलाइए।", None),
    ("It is 1 plus 1 plus 1 plus 1 plus 1.", "यह 1 जमा 1 जमा 1 जमा 1 जमा 1 है।", None),
    ("The wire is 1,200 metres long.", "तार १२०० मीटर लंबा है।", None),
    (HEAT, "", "empty"),
    ("...", "।", "empty"),
    (" ".join(f"word{n}x" for n in range(60)), HEAT_HI, "length"),
    ("See " + "a" * 60, "देखिए " + "क" * 60, "length"),
    (HEAT, HEAT.upper(), "untranslated"),
    (HEAT, HEAT_BN, "script"),
    (HEAT, "Ushma hamesha garam vastu se thandi vastu ki or behti hai.", "script"),
    ("The direction of the force changes.", "बल की िदशा बदलती है।", "glyphs"),
    ("But the force stays.", "लेिकन बल बना रहता है।", "glyphs"),
    ("The caf\ufffd is open today.", "कैफ़े आज खुला है।", "glyphs"),
    (HEAT, "ऊष्मा गर्म वस्तु से वस्तु से वस्तु से वस्तु से वस्तु से बहती है।", "loop"),
    (HEAT, MARATHI, "language"),
    ("Die Wärme fließt immer vom wärmeren zum kälteren Körper.", HEAT_HI, "language"),
    (HEAT, "ऊष्मा है।", "ratio"),
    ("The wire is 120 metres long.", "तार 210 मीटर लंबा है।", "numbers"),
]


def build_rows(folder, rows, *assignments, **options):
    source = write_files(folder / "in", bitext_files(pl.DataFrame(rows)))
    return build(
        source, folder / "out", "split.dev=0", "split.test=0", *assignments, languages=",".join(rows), **options
    )


def reasons(built, corpus):
    return {row["position"]: row["reason"] for row in built.rejected(corpus)}


@pytest.fixture(scope="module")
def hindi(tmp_path_factory):
    rows = {"en": [row[0] for row in HINDI], "hi": [row[1] for row in HINDI]}
    return build_rows(tmp_path_factory.mktemp("rules"), rows)


def test_each_row_goes_for_its_own_reason(hindi):
    assert reasons(hindi, "en-hi") == {line: row[2] for line, row in enumerate(HINDI, 1) if row[2]}


def test_a_rejection_names_its_cell_and_its_measure(hindi):
    details = {row["detail"] for row in hindi.rejected("en-hi")}
    assert {"hi: identified as mr", "en-hi: 120 against 210", "hi: 1 broken or misplaced"} <= details


def test_a_bad_cell_costs_only_its_own_corpora(tmp_path):
    built = build_rows(tmp_path, {"en": [HEAT], "hi": [HEAT_HI], "bn": ["িতাপ সবসময় উষ্ণ বস্তু থেকে প্রবাহিত হয়।"]})
    kept = {name: corpus["kept"] for name, corpus in built.manifest["corpora"].items()}
    assert kept == {"en-hi": 1, "en-bn": 0, "hi-bn": 0, "en-hi-bn": 0}


def test_a_filter_can_be_skipped_or_eased(tmp_path):
    rows = {"en": [HEAT, "It is 12 metres."], "hi": ["ऊष्मा है।", "यह 21 मीटर है।"]}
    assert reasons(build_rows(tmp_path, rows, skip="numbers"), "en-hi") == {1: "ratio"}
    assert reasons(build_rows(tmp_path, rows, "ratio.max=9"), "en-hi") == {2: "numbers"}


@pytest.mark.parametrize(
    ("language", "right", "wrong", "reason"),
    [
        ("mr", MARATHI, HEAT_HI + " यह हम पहले पढ़ चुके हैं।", "language"),
        ("ta", "வெப்பம் எப்போதும் சூடான பொருளிலிருந்து குளிர்ந்த பொருளுக்கு பாய்கிறது.", HEAT_HI, "script"),
        ("as", "তাপ সদায় গৰম বস্তুৰ পৰা ঠাণ্ডা বস্তুলৈ প্ৰবাহিত হয়।", HEAT_BN, "language"),
        ("mni", "অশাবা অসি মতম পুম্নমক্তা অশাবা পোৎতগী অইংবা পোৎতা চেল্লি।", HEAT_HI, "script"),
    ],
)
def test_other_languages_need_only_their_row_of_the_table(tmp_path, language, right, wrong, reason):
    built = build_rows(tmp_path, {"en": [HEAT, HEAT], language: [right, wrong]})
    assert reasons(built, f"en-{language}") == {2: reason}


@given(st.lists(st.sampled_from("ab"), max_size=14))
def test_the_loop_search_misses_no_run(words):
    runs = [
        length - period
        for period in range(1, 5)
        for start in range(len(words))
        for length in range(3 * period, len(words) - start + 1)
        if words[start : start + length - period] == words[start + period : start + length]
    ]
    assert repeated_words(Cells("en", pl.Series([" ".join(words)])))[0] == max(runs, default=0)
