import pytest

from pipelines.core import shuffle
from schemas.errors import UserError
from tests.building import build, write_files
from tests.fakes.google_translate import FakeGoogle, respell
from tests.fakes.texts import srt


def bitext(code, sentences):
    return f"en\t{code}\n" + "".join(f"{text}\t{respell(text, 'en', code)}\n" for text in sentences)


def pivoted(tmp_path, files, *assignments, languages="en,hi,bn", **options):
    options = {"languages": languages, "pivot": True, "skip": "adequacy,language"} | options
    return build(write_files(tmp_path / "in", files), tmp_path / "out", *assignments, **options)


def test_large_bitexts_meet_across_parts_and_buckets(tmp_path, monkeypatch):
    monkeypatch.setattr(shuffle, "BUCKET_BYTES", 200_000)
    sentences = [f"The room {number} is cold." for number in range(30_000)]
    built = pivoted(
        tmp_path, {"hi.tsv": bitext("hi", sentences[:25_000]), "bn.tsv": bitext("bn", sentences[:4_999:-1])}
    )
    read = {name: corpus["read"] for name, corpus in built.manifest["corpora"].items()}
    assert read == {"en-hi": 25_000, "en-bn": 25_000, "hi-bn": 20_000, "en-hi-bn": 20_000}
    assert [(row["en"], row["hi"], row["bn"]) for row in built.kept("en-hi-bn")] == [
        (text, respell(text, "en", "hi"), respell(text, "en", "bn")) for text in sentences[5_000:25_000]
    ]


def test_which_rows_join(tmp_path):
    files = {
        "a.tsv": bitext("hi", ["We go home.", "We go home.", "It is cold.", "So x < y is true.", "You read a book."]),
        "b.tsv": bitext("bn", ["we go home", "It is cold?", "So x > y is true."]) + "You read a book.\t\n",
        "talk.en.srt": srt("It is cold."),
    }
    built = pivoted(tmp_path, files)
    assert [(row["en"], row["document"], row["position"]) for row in built.kept("en-hi-bn")] == [
        ("We go home.", "a", 1)
    ]
    assert [built.manifest["corpora"][name]["read"] for name in ("en-hi", "en-bn", "hi-bn")] == [5, 4, 1]


def test_a_joined_row_has_both_licences_and_each_cells_origin(tmp_path):
    files = {
        "a.tsv": "en\thi\tlicence\nWe go home.\tहम घर जाते हैं।\tCC0\n",
        "b.tsv": "en\tbn\tlicence\tbn_origin\nWe go home.\tআমরা বাড়ি যাই।\tCC BY-NC 4.0\tmachine\n",
        "c.tsv": "en\tmr\nWe go home.\tआम्ही घरी जातो.\n",
    }
    (row,) = pivoted(tmp_path, files, languages="en,hi,bn,mr").kept("en-hi-bn-mr")
    assert (row["licence"], row["hi_origin"], row["bn_origin"]) == ("CC0 + CC BY-NC 4.0", "original", "machine")


def test_only_what_pivoting_leaves_missing_is_translated(tmp_path):
    server = FakeGoogle()
    files = {"a.tsv": bitext("hi", ["We go home.", "It is cold."]), "b.tsv": bitext("bn", ["We go home."])}
    built = pivoted(tmp_path, files, f"translate.endpoint={server.url}", translator="google:test")
    server.close()
    assert [row["bn_origin"] for row in built.kept("hi-bn")] == ["original", "machine"]
    assert server.charged == [("en", "bn", "It is cold.")]


def test_two_languages_leave_nothing_to_join(tmp_path):
    with pytest.raises(UserError, match="three languages"):
        pivoted(tmp_path, {"a.tsv": bitext("hi", ["We go home."])}, languages="en,hi")
