import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.errors import UserError
from tests.building import build, write_files
from tests.running import bitext
from tests.synthetic import DICTIONARY, bitext_files, parallel
from transforms.filters.adequacy.chance import aligned_noise, estimate_shares
from transforms.filters.adequacy.sample import quotas


def spoilt(rows, share):
    """Give a share of the rows another row's Hindi, of about the same length. Return them with their lines."""
    bad = np.flatnonzero(np.random.default_rng(1).random(len(rows)) < share)
    bad = bad[np.argsort(rows["hi"].str.len_chars().to_numpy()[bad])]
    return rows.with_columns(rows["hi"].scatter(bad, rows["hi"].gather(np.roll(bad, 1)))), set(bad + 1)


def dropped(folder, rows, *assignments, **options):
    built = build(write_files(folder / "in", bitext_files(rows)), folder / "out", *assignments, **options)
    return {row["position"] for row in built.rejected("en-hi")}


@pytest.mark.parametrize("share", [0, 0.1, 0.5])
def test_the_threshold_follows_the_noise(tmp_path, share):
    rows, bad = spoilt(parallel(1500), share)
    gone = dropped(tmp_path, rows)
    assert len(bad - gone) <= 0.05 * len(bad)
    assert len(gone - bad) <= 0.01 * (len(rows) - len(bad))


def test_rows_beyond_the_sample_are_judged_as_well(tmp_path):
    rows, bad = spoilt(parallel(4000), 0.1)
    gone = dropped(tmp_path, rows, "adequacy.sample=1500")
    assert len(gone ^ bad) <= 0.08 * len(bad)


def test_a_wrong_pair_cannot_vouch_for_itself_by_repetition(tmp_path):
    rows, bad = spoilt(parallel(1000), 0.05)
    repeated = pl.concat([rows, *[rows[[line - 1 for line in sorted(bad)]]] * 20])
    assert len(bad - dropped(tmp_path, repeated)) <= 2


def test_it_abstains_on_little_evidence_and_can_be_skipped(tmp_path):
    assert dropped(tmp_path / "few", spoilt(parallel(3), 1)[0], skip="ratio") == set()
    assert dropped(tmp_path / "skipped", spoilt(parallel(300), 0.2)[0], skip="adequacy,ratio") == set()


def test_a_saved_lexicon_judges_a_small_run(tmp_path):
    dropped(tmp_path, spoilt(parallel(1500), 0.1)[0])
    words = pl.read_parquet(tmp_path / "out/lexicon/en-hi.parquet")
    assert words.filter(word="the")["translations"][0][0] == "है"
    rows, bad = spoilt(parallel(12, seed=5), 0.4)
    assert dropped(tmp_path / "small", rows, f"adequacy.lexicon={tmp_path}/out/lexicon") == bad
    with pytest.raises(UserError, match=r"has no en-hi\.parquet"):
        dropped(tmp_path / "small", rows, f"adequacy.lexicon={tmp_path}")


def test_an_encoder_gives_a_second_opinion_where_the_lexicon_cannot(tmp_path):
    rows = pl.DataFrame(
        {
            "en": ["The sun gives us light and heat.", "Fish live in the water of rivers."],
            "hi": ["सूरज हमें रोशनी और गर्मी देता है।", "बैंक हर महीने ब्याज लेता है।"],
        }
    )
    assert dropped(tmp_path, rows, "adequacy.model=sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2") == {2}


def test_the_score_is_the_chance_of_being_right(tmp_path):
    rows, bad = spoilt(parallel(1500), 0.3)
    built = build(write_files(tmp_path / "in", bitext_files(rows)), tmp_path / "out", skip="ratio")
    scores = [row["score"] for row in (*built.kept("en-hi"), *built.rejected("en-hi"))]
    assert np.mean(scores) == pytest.approx(1 - len(bad) / len(rows), abs=0.02)


def test_each_source_has_its_own_noise_and_is_in_the_sample(tmp_path):
    noisy, bad = spoilt(parallel(6000), 0.5)
    # Another subject: no word of it is in the large source.
    clean = parallel(400, seed=3).with_columns(
        pl.col("en").str.replace_all(r"\b(\w{6})\b", "z$1"), pl.col("hi").str.replace_all(r"\b(\w{4,})", "ह$1")
    )
    source = write_files(tmp_path / "in", bitext_files(noisy, "web") | bitext_files(clean, "course"))
    built = build(source, tmp_path / "out", "adequacy.sample=1500", "split.dev=0", "split.test=0")
    lost = [row["document"] for row in built.rejected("en-hi")]
    assert lost.count("course") <= 0.03 * len(clean)
    assert lost.count("web") == pytest.approx(len(bad), rel=0.05)
    noise = {found["source"]: found["estimated_noise"] for found in built.manifest["adequacy"]["en-hi"]["sources"]}
    assert noise == pytest.approx({"web": 0.5, "course": 0}, abs=0.04)


def test_a_source_that_is_all_wrong_is_rejected_whole(tmp_path):
    wrong = bitext_files(spoilt(parallel(1200, seed=4), 1)[0], "wrong")
    built = build(write_files(tmp_path / "in", wrong | bitext_files(parallel(300))), tmp_path / "out")
    kept = [row["document"] for row in built.kept("en-hi")]
    assert kept.count("wrong") <= 12 and kept.count("corpus") >= 290
    alone = build(write_files(tmp_path / "alone", wrong), tmp_path / "out-alone")
    assert alone.manifest["corpora"]["en-hi"]["kept"] == 0


@given(st.dictionaries(st.text(max_size=2), st.integers(1, 10**7), min_size=1, max_size=8), st.integers(1, 10**5))
def test_the_sample_is_full_and_every_source_has_a_share(sizes, wanted):
    found = quotas(sizes, wanted)
    assert sum(found.values()) == pytest.approx(min(wanted, sum(sizes.values())))
    assert all(min(size, wanted / 2 / len(sizes)) - 1e-6 <= found[name] <= size for name, size in sizes.items())


@pytest.mark.parametrize("beside", [0, 1000])
def test_right_pairs_that_follow_one_template_are_kept(tmp_path, beside):
    files = {"drill.tsv": bitext(400, 1)} | (bitext_files(parallel(beside)) if beside else {})
    built = build(write_files(tmp_path / "in", files), tmp_path / "out")
    assert built.manifest["corpora"]["en-hi"]["rejected"].get("adequacy", 0) <= 4


def test_right_pairs_whose_words_teach_nothing_are_kept_for_their_lengths(tmp_path):
    rows, chance = parallel(250), random.Random(0)
    hindi = [" ".join(chance.choices(DICTIONARY["hi"], k=len(text.split()))) + "।" for text in rows["en"]]
    assert len(dropped(tmp_path, rows.with_columns(hi=pl.Series(hindi)), skip="language")) <= 12


def test_aligned_rows_are_no_noisier_than_the_aligner_found_them():
    doubtful = np.full((2, 200), 0.5)
    assert estimate_shares(doubtful)[0] < 0.2
    assert estimate_shares(doubtful, aligned_noise(np.full(200, 0.9)))[0] == pytest.approx(0.85)
