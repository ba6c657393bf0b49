"""Promises 1 and 7: a pair's rows do not depend on a third track."""

from collections import Counter
from itertools import pairwise

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from schemas.corpora import choose_corpora
from tests.building import build, write_files
from tests.synthetic import lecture_files, parallel
from transforms.align.aligner import Beads
from transforms.align.rows import lecture_rows, pairs_to_align, track_groups
from transforms.align.track import Track

THREE = ("en", "hi", "bn")


def track(code, count):
    texts = [f"{code}{number}." for number in range(count)]
    return Track(code, pl.DataFrame({"text": texts, "start": np.arange(count) * 1.0, "end": np.arange(count) + 1.0}))


def beads(first, second, shapes):
    edges = np.minimum(np.cumsum([(0, 0), *shapes], axis=0), [len(first.sentences), len(second.sentences)])
    pairs = [(a, b) for a, b in pairwise(edges) if (a < b).all()]
    spans = [
        np.array([(own.offsets[a[side]], own.offsets[b[side]] - 1) for a, b in pairs], np.int64).reshape(-1, 2)
        for side, own in enumerate((first, second))
    ]
    return Beads(*spans, np.ones(len(pairs)), np.zeros(len(pairs), np.bool_))


def rows_of(tracks, found, corpus, languages):
    groups = track_groups(languages, choose_corpora(languages), translating=False)
    lectures = {"lecture": {code: tracks[code] for code in languages}}
    rows = lecture_rows(lectures, groups, {pair: [found[pair]] for pair in pairs_to_align(groups)})
    return rows.filter(pl.col("corpora").str.contains(f"|{corpus}|", literal=True))


shapes = st.lists(st.sampled_from([(1, 1), (1, 1), (2, 1), (1, 2), (0, 1), (1, 0)]), max_size=10)


@given(shapes, shapes, shapes)
def test_every_corpus_has_each_sentence_once_and_a_pair_ignores_the_third_track(with_hi, with_bn, between):
    tracks = {code: track(code, 8) for code in THREE}
    given_shapes = {("en", "hi"): with_hi, ("en", "bn"): with_bn, ("hi", "bn"): between}
    found = {(a, b): beads(tracks[a], tracks[b], own) for (a, b), own in given_shapes.items()}
    for corpus, members in choose_corpora(THREE).items():
        rows = rows_of(tracks, found, corpus, THREE)
        for code in members:
            assert Counter(" ".join(rows[code]).split()) == Counter(tracks[code].text.split())
        assert not rows.select("first_text", "occurrence").is_duplicated().any()
        if len(members) == 2:
            assert sorted(rows.select(members).rows()) == sorted(
                rows_of(tracks, found, corpus, members)[members].rows()
            )


@given(st.lists(st.tuples(*[shapes | st.none()] * 3), min_size=2, max_size=3))
def test_a_lecture_has_the_same_rows_beside_others_as_alone(lectures):
    tracks = {code: track(code, 8) for code in THREE}
    groups = track_groups(THREE, choose_corpora(THREE), translating=False)

    def rows(numbers):
        found = {
            (a, b): [None if (own := lectures[n][at]) is None else beads(tracks[a], tracks[b], own) for n in numbers]
            for at, (a, b) in enumerate(pairs_to_align(groups))
        }
        return lecture_rows({str(number): tracks for number in numbers}, groups, found)

    assert rows(range(len(lectures))).equals(pl.concat(rows([number]) for number in range(len(lectures))))


def test_the_many_way_corpus_has_the_common_alignment():
    tracks = {"en": track("en", 3), "hi": track("hi", 3), "bn": track("bn", 2)}
    given_shapes = {("en", "hi"): [(1, 1)] * 3, ("en", "bn"): [(2, 1), (1, 1)], ("hi", "bn"): [(2, 1), (1, 1)]}
    found = {(a, b): beads(tracks[a], tracks[b], own) for (a, b), own in given_shapes.items()}
    assert rows_of(tracks, found, "en-hi", THREE)["hi"].to_list() == ["hi0.", "hi1.", "hi2."]
    assert rows_of(tracks, found, "en-hi-bn", THREE).select(*THREE, "position", "start", "end").rows() == [
        ("en0. en1.", "hi0. hi1.", "bn0.", 1, 0, 2),
        ("en2.", "hi2.", "bn1.", 3, 2, 3),
    ]


def test_a_third_language_changes_no_row_or_id_of_a_pair(tmp_path):
    files = {}
    for number in range(3):
        rows = parallel(60, number, THREE)
        # Bengali joins some sentences, and has some of its own.
        bengali = [text.replace("।", "") if place % 7 == 3 else text for place, text in enumerate(rows["bn"])]
        files |= lecture_files(rows.drop("bn"), f"lec{number}")
        files[f"lec{number}.bn.txt"] = " ".join([*bengali, *parallel(3, 90 + number, ("bn",))["bn"]])
    source = write_files(tmp_path / "in", files)
    alone, beside = (build(source, tmp_path / codes, languages=codes) for codes in ("en,hi", "en,hi,bn"))
    for built in (alone, beside):
        built.rows = [(row["id"], row["en"], row["hi"]) for row in built.kept("en-hi") + built.rejected("en-hi")]
    assert sorted(alone.rows) == sorted(beside.rows)
    assert len(beside.kept("en-hi-bn")) < len(beside.kept("en-hi")) - 15


def test_pairs_choose_the_corpora_and_one_with_no_input_is_not_made(tmp_path):
    source = write_files(tmp_path / "in", lecture_files(parallel(150, 0, THREE), "lec"))
    built = build(source, tmp_path / "out", languages="en,hi,bn,ta", pairs="en-*,bn-hi-en")
    assert list(built.manifest["corpora"]) == ["en-hi", "en-bn", "en-hi-bn"]
    assert {path.name for path in built.folder.glob("*-*")} == set(built.manifest["corpora"])
