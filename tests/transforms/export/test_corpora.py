import csv
import errno
import hashlib
import json
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import get_args
from unittest.mock import Mock

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.export import Format, Shards
from schemas.row import conform, row_schema
from tests.transforms.export.writing import subwords, with_tokens, write_shard
from transforms import storage
from transforms.export import join_files, tokenised, write_corpora
from transforms.export.tfrecord_reader import read_tfrecord
from transforms.read.files import InputFile
from transforms.read.lines import read_aligned
from transforms.read.tables import read_table

FORMATS = get_args(Format)
LANGUAGES = ("hi", "bn")
SCHEMA = row_schema(LANGUAGES)
TEXT = st.text("aक0 =+-@'\"\\,;<>&\t\r\n", min_size=1, max_size=8).map(str.strip).filter(bool)
NUMBER = st.none() | st.floats(-1e6, 1e6, width=32)


def written(rows, format, folder):
    files = write_shard(rows, LANGUAGES, [format], folder / "train")
    return [InputFile(url, Path(url).name, file.size) for url, file in files.items()]


@pytest.mark.parametrize("format", FORMATS)
def test_files_are_measured_and_do_not_depend_on_chunks(rows, format, tmp_path):
    files = write_shard(rows, LANGUAGES, [format], tmp_path / "a")
    suffixes = {"text": list(LANGUAGES), "chat": ["chat.jsonl"]}.get(format, [format])
    assert [file.suffix for file in files.values()] == suffixes
    for url, file in files.items():
        data = Path(url).read_bytes()
        assert (file.rows, file.size, file.sha256) == (3, len(data), hashlib.sha256(data).hexdigest())
    chunked = pl.concat([rows[:1], rows[1:]], rechunk=False)
    assert list(write_shard(chunked, LANGUAGES, [format], tmp_path / "b").values()) == list(files.values())


def test_corpora_share_each_cells_tokens(rows, tmp_path, monkeypatch):
    corpora = {"en-hi": ("en", "hi"), "hi-bn": ("hi", "bn"), "en-hi-bn": ("en", "hi", "bn")}
    kept = {"en-hi": [True, False, True], "hi-bn": [True, True, None], "en-hi-bn": [True, False, False]}
    wide = conform(rows.with_columns(en=pl.Series(["Heat flows.", "unkept", "Ka"])), row_schema(("en", "hi", "bn")))
    wide = wide.with_columns(
        *(pl.Series(f"{name}.kept", flags) for name, flags in kept.items()),
        *(pl.lit(index, pl.Float32).alias(f"{name}.score") for index, name in enumerate(corpora)),
        split=pl.Series(["train", "train", "dev"]),
    )
    monkeypatch.setattr(tokenised, "word_tokens", spy := Mock(wraps=tokenised.word_tokens))
    models, formats = dict.fromkeys(corpora["en-hi-bn"], subwords()), ["parquet", "arrow", "tfrecord"]
    shards = list(write_corpora(wide, corpora, str(tmp_path / "a"), formats, models, Shards()))

    places = [(shard.corpus, shard.split) for shard in shards]
    assert places == [("en-hi", "train"), ("hi-bn", "train"), ("en-hi-bn", "train"), ("en-hi", "dev")]
    for shard in shards:
        languages = corpora[shard.corpus]
        own = wide.filter(f"{shard.corpus}.kept", split=shard.split).with_columns(score=f"{shard.corpus}.score")
        own = own.select(row_schema(languages).names())
        assert pl.read_parquet(f"{shard.stem}.parquet").equals(own)
        expected = with_tokens(own, languages)
        stream = pa.ipc.open_stream(f"{shard.stem}.arrow").read_all()
        assert stream.drop_columns("translation").to_pylist() == expected.to_dicts()
        assert pl.concat(read_tfrecord(f"{shard.stem}.tfrecord", expected.schema)).equals(expected)
    texts = [text for call in spy.call_args_list for text in call.args[0].drop_nulls()]
    assert sorted(texts) == sorted(["Heat flows.", "Ka", *rows["hi"], *rows["bn"][:2]])


def test_arrow_stores_a_repeated_value_once(rows, tmp_path):
    short, long = (pl.concat([rows[:1]] * 100).with_columns(title=pl.lit("a" * size)) for size in (8, 1000))
    assert written(long, "arrow", tmp_path)[0].size - written(short, "arrow", tmp_path)[0].size < 1100


def test_shards_of_text_can_be_joined(rows, tmp_path):
    urls = [next(iter(write_shard(rows[i], LANGUAGES, ["text"], tmp_path / str(i)))) for i in range(3)]
    whole, _ = write_shard(rows, LANGUAGES, ["text"], tmp_path / "whole").values()
    assert join_files(urls, 3, str(tmp_path / "train"), "hi") == whole
    assert (tmp_path / "train.hi").read_text().splitlines() == rows["hi"].to_list()


def test_a_conversation_answers_in_each_other_language(rows, tmp_path):
    wide = conform(rows[:1].with_columns(en=pl.lit("Heat flows.")), row_schema(("en", *LANGUAGES)))
    (url,) = write_shard(wide, ("en", *LANGUAGES), ["chat"], tmp_path / "a")
    system, user, assistant = json.loads(Path(url).read_text())["messages"]
    assert "from English into Hindi and Bengali" in system["content"]
    assert user == {"role": "user", "content": "Heat flows."}
    assert assistant == {"role": "assistant", "content": f"{rows['hi'][0]}\n{rows['bn'][0]}"}


def test_trl_trains_on_the_chat_format_as_it_is(rows, tmp_path, monkeypatch):
    import datasets
    import transformers
    import trl
    from tokenizers import Tokenizer, models, pre_tokenizers

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    (file,) = written(rows[:2], "chat", tmp_path)
    data = datasets.load_dataset("json", data_files=file.url, split="train", cache_dir=str(tmp_path / "cache"))
    words = ["?", "end", "assistant", *rows["bn"][0].split()]
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    template = "{% for turn in messages %}{{ turn.role }} {{ turn.content }} end {% endfor %}"
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token="end", chat_template=template
    )
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=8, n_embd=8, n_layer=1, n_head=1))
    options = trl.SFTConfig(str(tmp_path), max_steps=1, use_cpu=True, bf16=False, report_to="none", save_strategy="no")
    trainer = trl.SFTTrainer(model, options, train_dataset=data, processing_class=tokenizer)
    assert trainer.train_dataset[0]["input_ids"][-4:] == [2, 3, 4, 1]
    assert trainer.train().training_loss > 0


@pytest.mark.parametrize("format", FORMATS)
def test_a_full_disk_is_reported_as_such(rows, format, monkeypatch):
    def refuse(data):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(storage, "writing", contextmanager(lambda url: (yield SimpleNamespace(write=refuse))))
    with pytest.raises(OSError, match="No space") as raised:
        write_shard(rows, LANGUAGES, [format], "train")
    assert raised.value.errno == errno.ENOSPC


@pytest.mark.parametrize("format", ["parquet", "tsv", "jsonl", "tmx"])
@settings(max_examples=30)
@given(
    st.lists(
        st.fixed_dictionaries(
            dict.fromkeys(["hi", "bn", "id", "document"], TEXT)
            | dict.fromkeys(["hi_translator", "bn_before_edit", "source", "title"], st.none() | TEXT)
            | {"hi_origin": st.just("machine"), "position": st.integers(1, 1 << 40), "end": NUMBER, "score": NUMBER}
        ),
        min_size=1,
        max_size=4,
    )
)
def test_a_shard_reads_back_exactly(tmp_path_factory, format, records):
    rows = pl.DataFrame(records, SCHEMA)
    (file,) = written(rows, format, tmp_path_factory.mktemp("shard"))
    assert conform(pl.concat(read_table(file, ("en", *LANGUAGES), {})), SCHEMA).to_dicts() == rows.to_dicts()


def test_text_files_read_back(rows, tmp_path):
    files = dict(zip(LANGUAGES, written(rows, "text", tmp_path), strict=True))
    assert pl.concat(read_aligned(files)).drop("position").equals(rows.select(LANGUAGES))


def test_a_spreadsheet_finds_no_formula_in_a_tsv(rows, tmp_path):
    (file,) = written(rows.with_columns(title=pl.Series(["@a", "+b", "-c"])), "tsv", tmp_path)
    with Path(file.url).open(encoding="utf-8", newline="") as stream:
        records = list(csv.DictReader(stream, delimiter="\t"))
    assert records[1]["hi"] == "'" + rows["hi"][1]
    assert [record["title"] for record in records] == ["'@a", "'+b", "'-c"]


def test_pyarrow_reads_plain_strings(rows, tmp_path, monkeypatch):
    monkeypatch.setattr(tokenised, "BATCH_ROWS", 2)
    parquet = pq.read_table(written(rows, "parquet", tmp_path)[0].url)
    stream = pa.ipc.open_stream(written(rows, "arrow", tmp_path)[0].url).read_all()
    assert parquet.to_pylist() == rows.select(SCHEMA.names()).to_dicts()
    assert stream.drop_columns("translation").to_pylist() == with_tokens(rows, LANGUAGES).to_dicts()
    assert parquet["hi"].type == stream["hi"].type == pa.string()


@pytest.mark.parametrize("format", ["parquet", "arrow"])
def test_hugging_face_loads_a_shard(rows, format, tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    (file,) = written(rows, format, tmp_path)
    loaded = datasets.load_dataset(format, data_files=file.url, split="train", cache_dir=str(tmp_path / "cache"))
    assert loaded.features["hi"] == datasets.Value("string")
    assert loaded[1]["hi"] == rows["hi"][1]
    if format == "arrow":
        assert loaded.features["translation"] == datasets.Translation(["bn", "hi"])
        assert loaded.features["document"] == datasets.Value("string")
        assert (
            loaded.to_list() == with_tokens(rows, LANGUAGES).with_columns(translation=pl.struct(LANGUAGES)).to_dicts()
        )
        assert datasets.Dataset.from_file(file.url).features == loaded.features
