import numpy as np
import polars as pl
import pytest

from schemas.errors import UserError
from tests.building import build, write_files
from tests.synthetic import bitext_files, parallel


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
