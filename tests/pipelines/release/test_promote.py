"""With real models: one that has learnt a made-up corpus, and one that has not."""

import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from pipelines.cli import main
from pipelines.release.promote import verdict
from schemas.release import ReleaseSettings
from tests.building import Built, build
from tests.fakes.buckets import s3_bucket, upload
from tests.running import bitext
from training.data.overlap import KEYS_FILE, sentence_keys
from transforms.storage.dataset import Dataset

pytestmark = pytest.mark.xdist_group("promote")

MICRO = {"layers": 1, "width": 64, "feed_forward": 128, "vocabulary": 512, "batch_tokens": 512, "threads": 1}
MICRO |= {"warmup_steps": 10, "learning_rate": 0.01, "dropout": 0}
LENIENT = ("--set", "min_score=0", "--set", "min_sentences=10")
SPLITS = ("split.dev=0.05", "split.test=0.05")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "rows.tsv").write_text(bitext(600, seed=1))
    data = build(folder / "rows.tsv", folder / "data", *SPLITS, skip="adequacy,numbers").folder
    for name, steps in {"poor": 1, "good": 150}.items():
        settings = [f"--set={key}={value}" for key, value in (MICRO | {"steps": steps}).items()]
        main(["train", f"--data={data}", "--pair=en-hi", "--recipe=in-domain", f"--output={folder / name}", *settings])
    return folder


@pytest.fixture
def dataset(release, shop, store):
    shutil.copytree(shop / "data", store / "staging" / "corpus")
    return Built(release("publish")["path"])


@pytest.fixture
def promote(release, dataset):
    return lambda *models, options=LENIENT: release("promote", "--pair", "en-hi", "--model", *models, *options)


def decisions(store):
    return json.loads((store / "models" / "en-hi.json").read_bytes())["decisions"]


def test_only_a_better_model_replaces_the_present_one(promote, release, shop, store):
    first = promote(shop / "poor")
    assert first["new"] and "no present model" in first["reason"]
    better = promote(shop / "good")
    assert better["new"] and better["path"] != first["path"]
    assert promote(shop / "good") == better
    assert not promote(shop / "poor")["new"]
    assert release("status")["models"]["en-hi"]["path"] == better["path"]
    assert [bool(decision["model"]) for decision in decisions(store)] == [True, True, False]


def test_of_several_candidates_the_best_stands(promote, shop):
    path = Path(promote(shop / "poor", shop / "good")["path"])
    assert (path / "model.json").read_bytes() == (shop / "good" / "model.json").read_bytes()


def test_a_pair_that_the_dataset_lacks_is_named(release, dataset, shop):
    with pytest.raises(SystemExit, match="has no en-bn corpus, only en-hi"):
        release("promote", "--pair", "en-bn", "--model", shop / "good")


def test_nonsense_is_not_promoted_even_when_there_is_no_model(promote, release, shop):
    assert "below min_score" in promote(shop / "poor", options=LENIENT[2:])["reason"]
    assert release("status")["models"] == {}


@pytest.mark.parametrize("leaky", ["poor", "good"])
def test_sentences_that_either_model_trained_on_do_not_count(promote, dataset, shop, store, tmp_path, leaky):
    test = [row["hi"] for row in dataset.kept("en-hi") if row["split"] == "test"]
    models = {name: shutil.copytree(shop / name, tmp_path / name) for name in ("poor", "good")}
    np.save(models[leaky] / KEYS_FILE, np.sort(sentence_keys(pl.Series(test[:7]))))
    promote(models["poor"])
    promote(models["good"])
    last = decisions(store)[-1]
    assert last["left_out"] == 7
    assert [(row["sentences"], row["trained_on"]) for row in last["scores"]] == [(len(test) - 7, 0)] * 2


@pytest.mark.parametrize(
    ("present", "candidate", "chance", "sentences", "wins", "reason"),
    [
        (40, 45, 0.01, 100, True, "45.0 against the present model's 40.0"),
        (40, 41, 0.2, 100, False, "may be chance"),
        (40, 40, 0.001, 100, False, "40.0 against"),
        (45, 40, 0.001, 100, False, "40.0 against"),
        (40, 45, 0.01, 99, False, "only 99 test pairs"),
    ],
)
def test_the_rule(present, candidate, chance, sentences, wins, reason):
    scores = [{"chrF++": present}, {"chrF++": candidate, "p_values": {"chrF++": chance}}]
    found = verdict(scores, sentences, ReleaseSettings())
    assert found[0] == wins and reason in found[1]


def test_the_dataset_behind_the_promoted_model_is_not_pruned(promote, release, dataset, stage, shop):
    promote(shop / "good")
    stage("all")
    release("publish", "--set", "max_fall=1")
    kept = release("prune", "--set", "keep=1", "--set", "keep_days=0")["kept"]
    assert "promoted en-hi model" in kept[str(dataset.folder)]


def test_the_promoted_model_grows_the_train_split_and_no_other(promote, release, dataset, shop, tmp_path):
    english = [line.partition("\t")[0] for line in bitext(80, seed=2).splitlines()[1:]]
    held_out = next(row["en"] for row in dataset.kept("en-hi") if row["split"] == "test")
    (text := tmp_path / "text.en").write_text("\n".join([*english, held_out]))
    (config := tmp_path / "build.toml").write_text(f'input = "{shop}/rows.tsv"\nskip = "adequacy,numbers"')
    arguments = ("back-translate", "--pair", "en-hi", "--input", text, "--build-config", config)
    assert release(*arguments) == {"new": False, "reason": "no en-hi model has been promoted"}

    model = Path(promote(shop / "good")["path"]).name
    made = release(*arguments)
    plan = release("inputs", "--build-config", config)
    assert (plan["input"], plan["remember"]) == ([f"{shop}/rows.tsv", made["path"]], [str(dataset.folder)])

    options = {"skip": "adequacy,numbers", "remember": plan["remember"]}
    grown = build(plan["input"], tmp_path / "grown", *SPLITS, **options).kept("en-hi")
    added = [row for row in grown if row["hi_origin"] == "machine"]
    assert len(added) > 20 and len(grown) == len(added) + len(dataset.kept("en-hi"))
    assert {(row["split"], row["en_origin"], row["hi_translator"]) for row in added} == {("train", "original", model)}
    assert held_out not in {row["en"] for row in added}


def test_in_a_bucket(release, shop, tmp_path):
    with s3_bucket() as store:
        upload(shop / "data", f"{store}/staging/corpus")
        release("publish", store=store)
        for name in ("poor", "good"):
            result = release("promote", "--pair", "en-hi", "--model", shop / name, *LENIENT, store=store)
            assert result["new"] and result["path"].startswith(f"{store}/models/en-hi-in-domain-")
        assert "against the present model" in result["reason"]

        (text := tmp_path / "text.en").write_text("The farmer buys a red box in room 31 every day.")
        (config := tmp_path / "build.toml").write_text('skip = "numbers"')
        made = release("back-translate", "--pair", "en-hi", "--input", text, "--build-config", config, store=store)
        dataset = Dataset(made["path"])
        lines = pl.concat([dataset.rows("en-hi"), dataset.rejected()], how="diagonal").collect()
        assert lines["hi_translator"].to_list() == [result["path"].rpartition("/")[2]]
