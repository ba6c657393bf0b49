"""One model for several directions, and languages in any script."""

import json
from dataclasses import replace

import pytest
import sentencepiece

from pipelines.commands import evaluate, train
from schemas.training import Direction, TrainSettings, read_record
from schemas.translation import TranslateSettings
from tests.training.test_pretrained import fine_tune, make_pretrained
from training.data.examples import Examples
from training.data.pairs import DatasetPairs
from training.data.vocabulary import learn_vocabulary
from transforms.translate.trained import TrainedTranslator


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ("en-*", "en-hi en-bn"),
        ("*-English", "hi-en bn-en"),
        ("*-*", "en-hi en-bn hi-en hi-bn bn-en bn-hi"),
        ("bn-hi, *-hi", "bn-hi en-hi"),
    ],
)
def test_a_star_is_each_language_of_the_dataset(listed, expected, lectures):
    assert list(map("-".join, DatasetPairs(str(lectures)).directions(listed))) == expected.split()


def test_the_default_recipe_learns_each_target(sentences, write_dataset, tmp_path, capsys):
    rows, model = sentences[:4], str(tmp_path / "model")
    data = str(write_dataset(tmp_path / "data", dict.fromkeys(("train", "dev", "test"), rows)))
    settings = ("steps=80", "layers=1", "width=32", "warmup_steps=20", "learning_rate=0.02", "dropout=0", "threads=1")
    train.main(["--data", data, "--pair", "en-*", "--size=tiny", "--output", model, *map("--set={}".format, settings)])
    assert "## en-bn" in capsys.readouterr().out
    record = read_record(model)
    assert [(way.target, way.source_tags) for way in record.directions] == [("hi", ("##2HI",)), ("bn", ("##2BN",))]
    assert [(row["pair"], row["chrF++"]) for row in record.scores["pairs"]] == [("en-hi", 100), ("en-bn", 100)]
    evaluate.main(["--model", model, "--data", data, "--pair", "en-*", "--json"])
    assert json.loads(capsys.readouterr().out)["systems"] == [row | {"name": model} for row in record.scores["pairs"]]


@pytest.mark.parametrize(("family", "tags"), [("nllb", ["eng_Latn", "hin_Deva", "ben_Beng"]), ("mt5", None)])
def test_a_pretrained_model_learns_each_target(family, tags, sentences, write_dataset, tmp_path):
    rows = sentences[:2]
    pretrained = make_pretrained(tmp_path / family, family, [*rows["en"], *rows["hi"], *rows["bn"], "#2HIBN"], tags)
    fine_tune(write_dataset(tmp_path / "data", {"train": rows}), pretrained, tmp_path / "model", pair="en-*")
    translator = TrainedTranslator(tmp_path / "model", TranslateSettings(threads=1))
    for target in ("hi", "bn"):
        assert translator.translate(rows["en"].to_list(), "en", target) == rows[target].to_list()


def test_more_characters_than_pieces_are_spelt_in_bytes(small_job, tmp_path):
    lines = ["".join(chr(0x4E00 + start + step) for step in range(10)) for start in range(0, 2000, 10)]
    examples = Examples.of_pairs("all", Direction(source="en", target="zh"), lambda: [("A line.", x) for x in lines])
    job = replace(small_job(tmp_path), examples=[examples], settings=TrainSettings(vocabulary=600))
    vocabulary = sentencepiece.SentencePieceProcessor(model_proto=learn_vocabulary(job))
    assert len(vocabulary) <= 600
    assert vocabulary.decode(vocabulary.encode(lines)) == lines
