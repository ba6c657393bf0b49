"""Edits that were made on rows which a lecture no longer has."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.edits import REVIEW, Review
from schemas.part import part_schema
from schemas.row import conform
from transforms.arrays.row_ids import first_text_hashes, format_ids, ids_within
from transforms.edits.apply import apply_edits, unapplied, with_keys

LANGUAGES = ("en", "hi")
EN = ["A stack keeps its items.", "The last one comes out first.", "Okay.", "Now we push a new item.", "It is on top."]
HI = ["ढेर चीज़ें रखता है।", "आख़िरी पहले बाहर आती है।", "ठीक है।", "अब हम धक्का देते हैं।", "वह ऊपर है।"]
NEW = ["स्टैक चीज़ें रखता है।", "अंतिम पहले निकलती है।", "अच्छा।", "अब हम नई चीज़ डालते हैं।", "वह सबसे ऊपर है।"]
FINE = [(place, place + 1) for place in range(5)]


def joined(texts, span):
    return " ".join(texts[slice(*span)])


def lecture(spans, english=EN, hindi=HI, origin="original", document="talk"):
    lines = [{"en": joined(english, span), "hi": joined(hindi, span), "position": span[0] + 1} for span in spans]
    facts = {"document": pl.lit(document), "hi_origin": pl.lit(origin), "lecture": True, "given": False}
    rows = pl.DataFrame(lines).with_columns(**facts)
    return conform(rows.with_columns(ids_within(first_text_hashes(rows, LANGUAGES))), part_schema(LANGUAGES))


def edits_of(rows, answers, version=2):
    """`answers` has a row's new text by its place, or None to reject it."""
    lines = []
    for number, (place, text) in enumerate(answers.items(), 1):
        row = rows.row(place, named=True)
        review = Review(
            id=format_ids(rows["id"])[place],
            language="hi",
            source_language="en",
            source=row["en"],
            before=row["hi"],
            after=text or row["hi"],
            decision="edited" if text else "rejected",
            **({"document": row["document"], "position": row["position"]} if version == 2 else {}),
        )
        lines.append({"number": number, **review.model_dump()})
    return with_keys(pl.DataFrame(lines, REVIEW))


def applied(rows, edits):
    edited, matches = apply_edits(rows, edits, LANGUAGES)
    return edited.select("hi", "hi_origin", "hi_reason").rows(), unapplied(edits, matches, LANGUAGES)


CUTS = st.sets(st.integers(1, 4)).map(lambda cuts: list(zip([0, *sorted(cuts)], [*sorted(cuts), 5], strict=True)))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(CUTS, CUTS, st.sampled_from([1, 2]), st.booleans())
def test_a_reviewed_lecture_keeps_its_corrections_however_it_is_cut(then, now, version, translated_again):
    edits = edits_of(lecture(then), {place: joined(NEW, span) for place, span in enumerate(then)}, version)
    rows = (
        lecture(now, hindi=[f"नया {place}।" for place in range(5)], origin="machine")
        if translated_again
        else lecture(now)
    )
    assert applied(rows, edits) == ([(joined(NEW, span), "post-edited", None) for span in now], [])


def test_a_row_that_is_reviewed_in_part_gets_the_correction_and_keeps_its_origin():
    edits = edits_of(lecture(FINE), {1: NEW[1], 4: None})
    cells, left = applied(lecture([(0, 3), (3, 5)], origin="machine"), edits)
    assert cells == [(f"{HI[0]} {NEW[1]} {HI[2]}", "machine", None), (joined(HI, (3, 5)), "machine", "reviewer")]
    assert left == []


def test_a_correction_across_a_new_cut_drops_the_bad_text_and_is_reported():
    cells, left = applied(lecture(FINE), edits_of(lecture([(0, 2)]), {0: "स्टैक में जो आख़िर में आए वही पहले निकलता है।"}))
    assert [reason for *_, reason in cells] == ["reviewer", "reviewer", None, None, None]
    assert "cut or joined differently" in left[0][1]


def test_the_later_of_two_edits_wins_in_the_pairs_rows_and_in_the_wider_one():
    wide, fine = lecture([(0, 2)]), lecture(FINE[:2])
    rows = pl.concat([wide, fine])
    cells, _ = applied(rows, edits_of(rows, {0: joined(NEW, (0, 2)), 2: "और बेहतर।"}))
    assert [text for text, *_ in cells] == [f"{NEW[0]} और बेहतर।", NEW[0], "और बेहतर।"]


def test_a_short_rejected_sentence_condemns_no_row_elsewhere():
    english, hindi = EN + [f"Line {place}." for place in range(9)] + EN, HI + ["पंक्ति।"] * 9 + HI
    edits = edits_of(lecture(FINE), {2: None})
    rows = pl.concat([lecture([(1, 3), (15, 17)], english, hindi), lecture([(1, 3)], document="other")])
    assert [reason for *_, reason in applied(rows, edits)[0]] == ["reviewer", None, None]


@pytest.mark.parametrize(("text", "follows"), [(f"{HI[0]} {HI[1]}", True), (f"तो {HI[0]}", False)])
def test_an_edit_outlasts_a_new_alignment_of_its_source_but_not_a_changed_file(text, follows):
    cells, left = applied(lecture(FINE[:1], hindi=[text]), edits_of(lecture(FINE), {0: NEW[0]}))
    assert (cells[0][0], len(left)) == ((NEW[0], 0) if follows else (text, 1))


def test_a_correction_reaches_the_same_text_in_a_pair_without_its_source_and_a_rewrite_does_not():
    edits = edits_of(lecture(FINE), {0: NEW[0], 1: "कुछ और ही लिखा।", 3: NEW[3]})
    rows = lecture([(0, 1), (1, 2), (2, 4)]).with_columns(
        en=pl.lit(None, pl.String), id=pl.Series([1, 2, 3], dtype=pl.UInt64)
    )
    assert [text for text, *_ in applied(rows, edits)[0]] == [NEW[0], HI[1], f"{HI[2]} {NEW[3]}"]
