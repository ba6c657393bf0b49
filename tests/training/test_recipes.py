import json
import shutil

import polars as pl
import pytest

from pipelines.commands import train as command
from schemas.errors import UserError
from schemas.languages import get_language, use_languages
from schemas.training import TrainSettings, read_record
from training.data.pairs import DatasetPairs
from training.recipes.catalogue import built_in_recipes
from training.recipes.ingredients import Ingredients
from training.recipes.systems import PAPER_RECIPES
from transforms.translate.model_text import Vocabulary

CLEAN, SYNTHETIC = ("lectures/clean", "hi-bn", 20), ("lectures/synthetic", "hi-bn", 60)
GENERAL, REWRITTEN = ("general/all", "hi-bn", 240), ("rewritten/rewritten", "hi-bn", 20)
# The parent, and each part's name, direction, rows and tags. `>` marks a tag on the target.
RECIPES = {
    "out-of-domain": (None, [GENERAL]),
    "in-domain": (None, [CLEAN]),
    "ft-clean": ("out-of-domain", [CLEAN]),
    "ft-both": ("out-of-domain", [CLEAN, SYNTHETIC]),
    "ft-both-mixed": ("out-of-domain", [CLEAN, SYNTHETIC, GENERAL]),
    "source-token-mixing": (None, [(*CLEAN, "##2EDU"), (*SYNTHETIC, "##2EDU"), (*GENERAL, "##2GEN")]),
    "target-token-mixing": (None, [(*CLEAN, ">##2EDU"), (*SYNTHETIC, ">##2EDU"), (*GENERAL, ">##2GEN")]),
    "ft-multilingual": (
        "out-of-domain",
        [("lectures/all", pair, 80, tag) for pair, tag in (("hi-bn", "##2BN"), ("hi-en", "##2EN"), ("en-bn", "##2BN"))],
    ),
    "ft-both-denoising": ("out-of-domain", [CLEAN, SYNTHETIC, REWRITTEN]),
    "ft-both-ape": ("out-of-domain", [CLEAN, SYNTHETIC, ("rewritten/rewritten", "hi-bn", 7)]),
    "ft-both-denoising-ape": ("out-of-domain", [CLEAN, SYNTHETIC, REWRITTEN]),
    "ft-both-gated": ("out-of-domain", [CLEAN, SYNTHETIC, REWRITTEN]),
    "ft-back-translation": (
        "out-of-domain",
        [CLEAN, ("lectures/forward-translated", "hi-bn", 50), ("lectures/back-translated", "hi-bn", 10, "##BT")],
    ),
    "ft-terms": ("out-of-domain", [CLEAN, SYNTHETIC]),
    "one-script-base": (None, [CLEAN, SYNTHETIC, (*GENERAL, "##2GEN")]),
    "one-script": ("one-script-base", [CLEAN, SYNTHETIC]),
}
QUICK = ["--pair", "hi-bn", "--size", "tiny", "--set", "steps=2", "--set", "threads=1"]


def run(*arguments):
    command.main([*QUICK, *map(str, arguments)])


def described(part):
    direction = part.direction
    tags = (*direction.source_tags, *(f">{tag}" for tag in direction.target_tags))
    return (part.name, f"{direction.source}-{direction.target}", part.rows, *tags)


@pytest.fixture(scope="module")
def compared(lectures, general, sentences, write_dataset, tmp_path_factory):
    output = tmp_path_factory.mktemp("compared")
    edited = sentences[20:27].with_columns(bn_origin=pl.lit("auto-edited"), bn_before_edit=pl.lit("ভুল"))
    ape = write_dataset(tmp_path_factory.mktemp("ape"), {"train": edited})
    names = ",".join(["paper", *(name for name in RECIPES if name not in PAPER_RECIPES)])
    run(
        "--data",
        lectures,
        "--general",
        general,
        "--recipe",
        names,
        "--rewritten",
        f"ft-both-ape={ape}",
        "--output",
        output,
    )
    return output


def test_one_command_trains_every_recipe_on_its_rows_tags_and_parent(compared):
    assert len(PAPER_RECIPES) == 11
    assert RECIPES.keys() == built_in_recipes().keys() - {"ft-pretrained"}
    records = {name: read_record(compared / name) for name in RECIPES}
    for name, (parent, parts) in RECIPES.items():
        record = records[name]
        assert [described(part) for part in record.examples] == parts, name
        assert record.parent_fingerprint == (parent and records[parent].fingerprint), name
        assert record.directions[0] == record.examples[0].direction
        assert record.settings.width == 128
        assert record.scores["trained_on"] == 0
        if parent:
            assert Vocabulary(compared / name).ids == Vocabulary(compared / parent).ids
        # Every system gets the same compute in all.
        if name not in ("out-of-domain", "one-script-base"):
            assert record.progress.earlier_steps + record.progress.steps == 4, name

    for name in ("source-token-mixing", "target-token-mixing"):
        assert [part.weight for part in records[name].examples] == [3, 3, 1]
    assert [name for name in RECIPES if records[name].settings.term_tags] == ["ft-terms"]
    assert [name for name in RECIPES if records[name].settings.one_script] == ["one-script-base", "one-script"]
    assert len(records["ft-multilingual"].directions) == 3
    assert [row["name"] for row in json.loads((compared / "comparison.json").read_text())["systems"]] == list(RECIPES)

    # The parent never trains on English, but its multilingual child will.
    assert "h" in Vocabulary(compared / "out-of-domain").ids
    assert "h" not in Vocabulary(compared / "in-domain").ids
    assert not any("ক" in piece for piece in Vocabulary(compared / "one-script").ids)


def test_a_missing_parent_is_trained_first_and_a_given_one_is_used(lectures, tmp_path, capsys):
    run("--data", lectures, "--output", tmp_path / "first")
    first, parent = read_record(tmp_path / "first"), read_record(tmp_path / "first/parent")
    assert (first.recipe, parent.recipe, first.parent_fingerprint) == (
        "one-script",
        "one-script-base",
        parent.fingerprint,
    )
    assert "chrF++" in capsys.readouterr().out

    run("--data", lectures, "--recipe", "ft-clean", "--parent", tmp_path / "first", "--output", tmp_path / "second")
    second = read_record(tmp_path / "second")
    assert (second.progress.earlier_steps, second.settings.one_script) == (4, True)
    assert not (tmp_path / "second/parent").exists()


def test_a_recipe_can_be_a_file(lectures, tmp_path):
    (tmp_path / "mine.toml").write_text(
        "settings = { dropout = 0.3 }\n"
        'parts = [{ rows = "clean", weight = 2 }, { direction = "reversed", source_tags = ["##BACK"] }]'
    )
    run("--data", lectures, "--recipe", tmp_path / "mine.toml", "--output", tmp_path / "model")
    record = read_record(tmp_path / "model")
    assert [described(part) for part in record.examples] == [CLEAN, ("lectures/all", "bn-hi", 80, "##BACK")]
    assert (record.examples[0].weight, record.settings.dropout) == (2, 0.3)


def test_rewriting_recipes_get_both_versions_of_a_row(lectures, sentences, tmp_path):
    job = Ingredients([("hi", "bn")], DatasetPairs(str(lectures))).job("ft-both-ape", TrainSettings(), tmp_path)
    clean, synthetic, rewritten = (pl.concat(part.read()).rows() for part in job.examples)
    hindi, bengali = sentences["hi"][50], sentences["bn"][50]
    assert (hindi, f"উম {bengali}") in synthetic
    assert (hindi, bengali) in rewritten
    assert clean == sentences[:20].select("hi", "bn").rows()


@pytest.mark.parametrize("format", ["arrow", "parquet", "tfrecord"])
def test_any_one_format_gives_the_same_rows(format, sentences, write_dataset, tmp_path):
    write_dataset(tmp_path, {"train": sentences}, ("arrow", "parquet", "tfrecord"))
    for shard in tmp_path.glob("*/train-*"):
        if shard.suffix != f".{format}":
            shard.unlink()
    dataset = DatasetPairs(str(tmp_path))
    assert dataset.whole("bn", "hi", "train").rows() == sentences.select("bn", "hi").rows()

    shard = min(tmp_path.glob("hi-bn/train-*"))
    shard.write_bytes(shard.read_bytes()[:-200])
    with pytest.raises(UserError, match=shard.name):
        dataset.whole("hi", "bn", "train")
    shard.unlink()
    with pytest.raises(UserError, match="lacks some of the train shards"):
        dataset.whole("hi", "bn", "train")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--recipe", "ft-both"], "out-of-domain needs a general corpus"),
        (["--recipe", "ft-both-ape"], "needs rewritten hi-bn training rows.*--postedit"),
        (["--recipe", "ft-bth"], "unknown recipe 'ft-bth'"),
        (["--recipe", "ft-pretrained"], "needs --pretrained"),
        (["--pretrained", "x"], "takes no --pretrained"),
        (["--recipe", "in-domain", "--parent", "x"], "takes no --parent"),
        (["--parent", "missing"], "has no model.json"),
        (["--pair", "hi-ta"], "has no hi-ta corpus"),
        (["--pair", "hi"], "--pair takes two languages"),
        (["--pair", "ta-*"], "has no ta-. corpus"),
        (["--pair", "*"], "--pair takes two languages"),
        (["--set", "step=3"], "did you mean steps"),
        (["--set", "heads=3"], "multiple of heads"),
        (["--general", "missing"], "has no manifest.json"),
    ],
)
def test_faults_are_named_before_anything_is_trained(arguments, message, general, tmp_path):
    with pytest.raises(UserError, match=message):
        run("--data", general, "--output", tmp_path / "model", *arguments)
    assert not (tmp_path / "model").exists()


def test_a_general_corpus_does_not_displace_the_lectures_language_files(lectures, general, tmp_path):
    own = shutil.copytree(lectures, tmp_path / "lectures")
    manifest = json.loads((own / "manifest.json").read_text())
    manifest["settings"] = {"language_files": [{"code": "bn", "name": "Bangla"}]}
    (own / "manifest.json").write_text(json.dumps(manifest))
    try:
        run("--data", own, "--general", general, "--recipe", "in-domain", "--output", tmp_path / "model")
        assert get_language("bn").name == "Bangla"
    finally:
        use_languages(())
