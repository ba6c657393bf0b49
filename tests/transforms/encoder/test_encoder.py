import os
import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from schemas.errors import UserError
from tests.building import build, write_files
from tests.synthetic import DICTIONARY, lecture_files, parallel
from transforms.align.documents import align
from transforms.align.learn import learn_model
from transforms.align.meaning import with_encoder
from transforms.align.track import Track
from transforms.align.weighing import weigh_tracks
from transforms.encoder.convert import load_original
from transforms.encoder.encoder import SentenceEncoder
from transforms.encoder.files import fingerprint

ROWS = parallel(40)
TEXTS = [*ROWS["en"], *ROWS["hi"], "", " ".join(ROWS["en"])]


def tiny_encoder(folder, kind="bert", pooling="cls", dense=True, translating=True):
    """Random weights, but the words of the made-up dictionary share a vector with their translations."""
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    words = ["[CLS]", "[PAD]", "[UNK]", "[SEP]", *DICTIONARY["en"], *DICTIONARY["hi"]]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", None, [("[CLS]", 0), ("[SEP]", 3)])
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(folder / "raw")
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 128}
    config = AutoConfig.for_model(kind, vocab_size=len(words), pad_token_id=1, initializer_range=0.08, **sizes)
    network = AutoModel.from_config(config)
    vectors, size = network.embeddings.word_embeddings.weight.data, len(DICTIONARY["en"])
    vectors *= 10
    if translating:
        vectors[4 + size :] = vectors[4 : 4 + size]
    network.save_pretrained(folder / "raw")
    stack = [modules.Transformer(str(folder / "raw"), max_seq_length=100), modules.Pooling(64, pooling)]
    SentenceTransformer(modules=stack + [modules.Dense(64, 32)] * dense, device="cpu").save(str(folder / "model"))
    return str(folder / "model")


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def name(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.mark.parametrize(
    ("kind", "pooling", "dense", "int8"),
    [("bert", "cls", True, True), ("xlm-roberta", "mean", False, True), ("bert", "max", False, False)],
)
def test_vectors_are_those_of_the_original_model(tmp_path, kind, pooling, dense, int8):
    name = tiny_encoder(tmp_path, kind, pooling, dense)
    encoder = SentenceEncoder(name, str(tmp_path / "cache"))
    original = load_original(name, "cpu").encode(TEXTS, normalize_embeddings=True)
    assert (encoder.embed(TEXTS) * original).sum(axis=1).min() > 0.995
    assert bool(list(tmp_path.glob("cache/**/model.bin"))) == int8
    (tokens,) = encoder.tokens(["The and this."])
    assert (tokens.places.tolist(), tokens.vectors.shape) == ([1, 5, 10, 12], (4, 64))


def test_a_vector_does_not_depend_on_its_batch(name, cache):
    alone = SentenceEncoder(name, cache)
    assert np.array_equal(SentenceEncoder(name, cache).embed(TEXTS), [alone.embed([text])[0] for text in TEXTS])


def test_cosines_are_rounded_and_agree(name, cache):
    encoder = SentenceEncoder(name, cache)
    cosines = encoder.cosines(ROWS["en"], ROWS["hi"])
    assert np.array_equal(cosines, encoder.cosine_matrix(ROWS["en"], ROWS["hi"]).diagonal())
    assert np.array_equal(cosines, cosines.round(2))
    assert encoder.cosines([], []).shape == (0,)


def test_a_processor_without_vnni_gives_the_same_vectors(name, cache):
    vectors = SentenceEncoder(name, cache).embed(TEXTS[:9])
    script = (
        "import sys; from transforms.encoder.encoder import SentenceEncoder;"
        "sys.stdout.buffer.write(SentenceEncoder(*sys.argv[1:3]).embed(sys.argv[3:]).tobytes());"
        "assert 'torch' not in sys.modules"
    )
    older = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
    output = subprocess.check_output([sys.executable, "-c", script, name, cache, *TEXTS[:9]], env=older)
    assert (np.frombuffer(output, np.float32).reshape(vectors.shape) * vectors).sum(axis=1).min() > 0.998


def test_the_fingerprint_follows_the_content(name, tmp_path):
    copy = shutil.copytree(name, tmp_path / "copy")
    assert fingerprint(str(copy)) == fingerprint(name)
    weights = copy / "2_Dense" / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"\0\0\0\0\0")
    assert fingerprint(str(copy)) != fingerprint(name)


def test_a_folder_that_holds_no_model_is_named(tmp_path, cache):
    with pytest.raises(UserError, match=f"cannot load {tmp_path}"):
        SentenceEncoder(str(tmp_path), cache).embed(["text"])


def test_the_encoder_settles_what_a_tiny_run_cannot(name, cache, monkeypatch):
    """Sentences of one length, of which the second side lacks one."""
    monkeypatch.setenv("EDU_CORPUS_CACHE", cache)
    english, hindi = ([" ".join(DICTIONARY[code][n : n + 8]) + "." for n in range(4, 60, 8)] for code in ("en", "hi"))
    wrong = {None: 0, name: 0}
    for model in wrong:
        for missing in range(1, 6):
            (beads,) = align([(english, hindi[:missing] + hindi[missing + 1 :])], ["en", "hi"], model)
            wrong[model] += ([missing], []) not in [bead[:2] for bead in beads]
    assert wrong[name] == 0 < wrong[None]


def test_only_doubtful_sentences_are_embedded(name, cache):
    rows = parallel(300)
    lecture = [Track(code, rows.select(text=code)) for code in ("en", "hi")]
    encoder, asked = SentenceEncoder(name, cache), []
    tokens = encoder.tokens
    encoder.tokens = lambda texts: asked.extend(texts := list(texts)) or tokens(texts)
    model = learn_model([lecture], parallel(1000, 3))
    with_encoder(weigh_tracks(model, *lecture), model, encoder)
    assert len(asked) < len(rows) / 5


def test_an_encoder_that_does_not_know_the_languages_is_not_asked(tmp_path, cache):
    encoder = SentenceEncoder(tiny_encoder(tmp_path, translating=False), cache)
    lecture = [Track(code, ROWS.select(text=code)) for code in ("en", "hi")]
    model = learn_model([lecture], encoder=encoder)
    weighing = weigh_tracks(model, *lecture)
    assert with_encoder(weighing, model, encoder) is weighing


def test_a_build_aligns_with_it(name, cache, tmp_path, monkeypatch):
    monkeypatch.setenv("EDU_CORPUS_CACHE", cache)
    rows = ROWS.with_columns(hi=pl.when(pl.int_range(pl.len()) != 7).then("hi"))
    source = write_files(tmp_path / "in", lecture_files(rows, "lec"))
    built = build(source, tmp_path / "out", f"adequacy.model={name}", languages="en,hi", skip="adequacy")
    assert {(row["en"], row["hi"]) for row in built.kept("en-hi")} == set(rows.drop_nulls().iter_rows())
