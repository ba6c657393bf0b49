"""A made-up three-way corpus (model-written), and datasets of it in the layout that `build` writes."""

import json
import random
from itertools import product
from pathlib import Path

import polars as pl
import pytest

from schemas.row import conform, row_schema
from schemas.training import Direction, TrainSettings
from tests.transforms.export.writing import write_shard
from training.data.examples import Examples
from training.job import TrainingJob

SUBJECTS = [
    ("The teacher", "शिक्षक", "শিক্ষক"), ("The student", "छात्र", "ছাত্র"), ("The writer", "लेखक", "লেখক"),
    ("My friend", "मेरा दोस्त", "আমার বন্ধু"), ("The farmer", "किसान", "কৃষক"), ("The boy", "लड़का", "ছেলেটি"),
]  # fmt: skip
TIMES = [("today", "आज", "আজ"), ("daily", "रोज़", "প্রতিদিন"), ("now", "अब", "এখন"), ("again", "फिर", "আবার")]
THINGS = [
    ("a book", "किताब", "বই"), ("a question", "सवाल", "প্রশ্ন"), ("the answer", "जवाब", "উত্তর"),
    ("a story", "कहानी", "গল্প"), ("x_1", "x_1", "x_1"),
]  # fmt: skip
VERBS = [("reads", "पढ़ता है", "পড়ে"), ("writes", "लिखता है", "লেখে"), ("sees", "देखता है", "দেখে")]


@pytest.fixture(scope="session")
def sentences():
    """360 distinct rows."""
    rows = [
        {
            "en": f"{s[0]} {v[0]} {o[0]} {t[0]}.",
            "hi": f"{s[1]} {t[1]} {o[1]} {v[1]}।",
            "bn": f"{s[2]} {t[2]} {o[2]} {v[2]}।",
        }
        for s, t, o, v in product(SUBJECTS, TIMES, THINGS, VERBS)
    ]
    random.Random(0).shuffle(rows)
    origins = {f"{language}_origin": pl.lit("original") for language in ("en", "hi", "bn")}
    return pl.DataFrame(rows).select(pl.all().str.normalize("NFC")).with_columns(**origins)


@pytest.fixture(scope="session")
def write_dataset():
    def write(folder, splits, formats=("parquet",)):
        corpora = {}
        for corpus in ("en-hi", "en-bn", "hi-bn"):
            languages = tuple(corpus.split("-"))
            files = corpora.setdefault(corpus, {"files": []})["files"]
            for (split, rows), format in product(splits.items(), formats):
                shards = list(conform(rows, row_schema(languages)).iter_slices(100))
                for index, shard in enumerate(shards):
                    stem = f"{corpus}/{split}-{index:05}-of-{len(shards):05}"
                    ((url, file),) = write_shard(shard, languages, [format], folder / stem).items()
                    Path(url).rename(f"{folder}/{stem}.{format}")
                    files.append({"path": f"{stem}.{format}", "size": file.size, "sha256": file.sha256})
        manifest = {"format_version": 1, "languages": ["en", "hi", "bn"], "documents": {}, "corpora": corpora}
        (folder / "manifest.json").write_text(json.dumps(manifest))
        return folder

    return write


@pytest.fixture(scope="session")
def lectures(sentences, write_dataset, tmp_path_factory):
    """20 clean rows, and 60 synthetic: 30 machine-translated, 20 more that were rewritten, and 10 back-translated."""
    parts = [
        sentences[:12],
        sentences[12:20].with_columns(bn_origin=pl.lit("post-edited"), bn_before_edit=pl.lit("ভুল")),
        sentences[20:50].with_columns(hi_origin=pl.lit("machine"), bn_origin=pl.lit("machine")),
        sentences[50:70].with_columns(bn_origin=pl.lit("auto-edited"), bn_before_edit="উম " + pl.col("bn")),
        sentences[70:80].with_columns(hi_origin=pl.lit("machine")),
    ]
    splits = {"train": pl.concat(parts, how="diagonal"), "dev": sentences[80:85], "test": sentences[85:90]}
    return write_dataset(tmp_path_factory.mktemp("lectures"), splits)


@pytest.fixture(scope="session")
def general(sentences, write_dataset, tmp_path_factory):
    """240 rows of its own, and the lectures' five test sentences with other punctuation."""
    leaked = sentences[85:90].with_columns(pl.col("hi").str.replace("।", "!"), bn=pl.lit("অন্য কিছু"))
    splits = {"train": pl.concat([sentences[100:340], leaked]), "dev": sentences[340:348]}
    return write_dataset(tmp_path_factory.mktemp("general"), splits)


@pytest.fixture(scope="session")
def examples(sentences):
    def make(start, end, weight=1.0):
        pairs = sentences[start:end].select("hi", "bn").rows()
        return Examples.of_pairs(f"{start}-{end}", Direction(source="hi", target="bn"), lambda: pairs, weight)

    return make


@pytest.fixture(scope="session")
def small_job(examples):
    """A model that takes a few milliseconds a step."""

    def make(output, rows=60, dev=None, parent=None, **settings):
        shape = {} if parent else {"layers": 1, "heads": 2, "width": 32, "feed_forward": 64}
        values = {"size": "tiny", "batch_tokens": 256, "warmup_steps": 20, "threads": 1, **shape, **settings}
        return TrainingJob([examples(0, rows)], output, TrainSettings(**values), dev, parent=parent)

    return make


@pytest.fixture(scope="session")
def learnt(small_job, tmp_path_factory):
    """A model that knows the first 60 pairs by heart."""
    from training.trainer import train

    settings = {
        "layers": 2,
        "width": 48,
        "steps": 500,
        "dropout": 0,
        "one_script": True,
        "term_tags": True,
        "learning_rate": 0.01,
    }
    job = small_job(tmp_path_factory.mktemp("models") / "learnt", cooldown=0.5, **settings)
    train(job)
    return job.output
