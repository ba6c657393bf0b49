"""Fine-tune a small model of each architecture, made here with random weights."""

import re
import subprocess
import sys

import pytest
import torch
import transformers
from safetensors.torch import load_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from pipelines.commands import train as command
from schemas.errors import UserError
from schemas.training import read_record
from schemas.translation import TranslateSettings
from tests.fakes.tiny_models import SENTENCES, train_pieces
from transforms.translate.model_text import Vocabulary
from transforms.translate.trained import TrainedTranslator

BART = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 64, "decoder_ffn_dim": 64}
BART |= {"encoder_attention_heads": 2, "decoder_attention_heads": 2, "init_std": 0.2, "dropout": 0.0}
T5 = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 2, "dropout_rate": 0.0}
FAMILIES = {
    "nllb": (transformers.M2M100Config, BART, ["hin_Deva", "ben_Beng"]),
    "mbart": (transformers.MBartConfig, BART, ["hi_IN", "bn_IN"]),
    "mt5": (transformers.MT5Config, T5 | {"pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 1}, []),
}


def make_pretrained(folder, family, texts, tags=None):
    config, shape, own_tags = FAMILIES[family]
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    special = ["<s>", "<pad>", "</s>", "<unk>", *(tags or own_tags)]
    tokenizer.train_from_iterator(texts, trainers.BpeTrainer(special_tokens=special, show_progress=False))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    # Real checkpoints have a few spare rows in their embeddings.
    model = transformers.AutoModelForSeq2SeqLM.from_config(config(vocab_size=tokenizer.get_vocab_size() + 3, **shape))
    model.save_pretrained(folder)
    return folder


def fine_tune(data, pretrained, output, *more, pair="hi-bn"):
    settings = ("steps=150", "learning_rate=0.01", "warmup_steps=20", "cooldown=0.5", "threads=1", "dropout=0", *more)
    options = ["--data", data, "--pair", pair, "--recipe", "ft-pretrained", "--pretrained", pretrained]
    command.main([*map(str, options), "--output", str(output), *(f"--set={setting}" for setting in settings)])


@pytest.mark.parametrize("family", FAMILIES)
def test_a_fine_tuned_model_translates(family, sentences, write_dataset, tmp_path):
    hindi, bengali = sentences["hi"][:6].to_list(), sentences["bn"][:6].to_list()
    pretrained = make_pretrained(tmp_path / family, family, hindi + bengali)
    fine_tune(write_dataset(tmp_path / "data", {"train": sentences[:6]}), pretrained, tmp_path / "model")
    record = read_record(tmp_path / "model")
    assert record.parent == str(pretrained)
    assert [*record.directions[0].source_tags, *record.directions[0].target_tags] == FAMILIES[family][2]
    assert TrainedTranslator(tmp_path / "model", TranslateSettings(threads=1)).translate(hindi, "hi", "bn") == bengali


@pytest.mark.parametrize("family", FAMILIES)
def test_lora_changes_only_the_layers_matrices_by_its_rank(family, sentences, write_dataset, tmp_path):
    hindi, bengali = sentences["hi"][:3].to_list(), sentences["bn"][:3].to_list()
    pretrained, model = make_pretrained(tmp_path / family, family, hindi + bengali), tmp_path / "model"
    fine_tune(write_dataset(tmp_path / "data", {"train": sentences[:3]}), pretrained, model, "lora_rank=8")
    assert TrainedTranslator(model, TranslateSettings(threads=1)).translate(hindi, "hi", "bn") == bengali
    before, after = (load_file(folder / "model.safetensors") for folder in (pretrained, model / "transformers"))
    assert before.keys() == after.keys()
    for name, weight in before.items():
        if weight.ndim == 2 and re.search(r"\.(layers|block)\.", name) and "relative_attention_bias" not in name:
            assert 0 < torch.linalg.matrix_rank(after[name] - weight, atol=1e-4) <= 8, name
        else:
            assert torch.equal(after[name], weight), name


def test_a_model_that_will_not_do_is_named(lectures, tmp_path):
    with pytest.raises(UserError, match="no tag for Bengali"):
        fine_tune(lectures, make_pretrained(tmp_path / "mbart", "mbart", ["a"], ["hi_IN"]), tmp_path / "model")
    (tmp_path / "empty").mkdir()
    with pytest.raises(UserError, match="cannot load the model"):
        fine_tune(lectures, tmp_path / "empty", tmp_path / "model")


def test_a_tokeniser_that_comes_only_as_sentencepiece_is_read(tmp_path):
    """As mT5's does. It takes a fresh process, where nothing else has prepared `transformers` for it."""
    texts = [text for row in SENTENCES for text in row.values()]
    pieces = train_pieces(tmp_path / "spiece.model", texts, pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    transformers.MT5Config().save_pretrained(tmp_path)
    script = "from pathlib import Path; from training.model.pretrained import *; save_tokenizer('.', Path())"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert set(pieces) <= Vocabulary(tmp_path).ids.keys()
