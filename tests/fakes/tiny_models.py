"""A real, tiny model of each architecture, taught a few sentences by heart through `transformers`' own tokeniser."""

import json
from types import SimpleNamespace

import sentencepiece

from transforms.translate.convert import import_transformers

SENTENCES = [
    {"en": "The water is cold.", "hi": "पानी ठंडा है।", "bn": "জল ঠান্ডা।"},
    {"en": "We read a book.", "hi": "हम किताब पढ़ते हैं।", "bn": "আমরা বই পড়ি।"},
    {"en": "Open the door now.", "hi": "अब दरवाज़ा खोलो।", "bn": "এখন দরজা খোলো।"},
]
TAGS = {
    "marian": {"hi": ">>hin<<", "bn": ">>ben<<"},
    "m2m100": {"en": "en", "hi": "hi", "bn": "bn"},
    "nllb": {"en": "eng_Latn", "hi": "hin_Deva", "bn": "ben_Beng"},
    "mbart50": {"en": "en_XX", "hi": "hi_IN", "bn": "bn_IN"},
    "mbart25": {"en": "en_XX", "hi": "hi_IN"},
    "t5": {"hi": "Hindi", "bn": "Bengali"},
}
MOST_STEPS = 2000
SIZE = {"d_model": 64, "encoder_layers": 1, "decoder_layers": 1, "encoder_attention_heads": 2}
SIZE |= {"decoder_attention_heads": 2, "encoder_ffn_dim": 64, "decoder_ffn_dim": 64, "max_position_embeddings": 128}


def train_pieces(path, texts, **options):
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts), model_writer=file, vocab_size=130, hard_vocab_limit=False,
            character_coverage=1.0, minloglevel=2, num_threads=1, **options,
        )  # fmt: skip
    model = sentencepiece.SentencePieceProcessor(model_file=str(path))
    return [model.id_to_piece(index) for index in range(len(model))]


def _tokenizer(family, folder):
    """Start from the files that the published models have."""
    transformers = import_transformers()
    texts = [text for row in SENTENCES for text in row.values()] + ["translate English to Hindi: Bengali:"]
    if family == "t5":
        train_pieces(folder / "spiece.model", texts, pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
        return transformers.T5Tokenizer.from_pretrained(folder, extra_ids=0)
    path = folder / "sentencepiece.bpe.model"
    pieces = train_pieces(path, texts, model_type="unigram" if family.startswith("mbart") else "bpe")[3:]
    if family == "marian":
        return transformers.MarianTokenizer(
            str(path), str(path), _vocabulary(folder, ["</s>", "<unk>", *TAGS[family].values(), *pieces, "<pad>"]),
            source_lang="eng", target_lang="inc",
        )  # fmt: skip
    if family == "m2m100":
        return transformers.M2M100Tokenizer(_vocabulary(folder, ["<s>", "<pad>", "</s>", "<unk>", *pieces]), str(path))
    name = {"nllb": "NllbTokenizer", "mbart50": "MBart50Tokenizer", "mbart25": "MBartTokenizer"}[family]
    tokenizer = getattr(transformers, name).from_pretrained(folder)
    tokenizer.add_tokens(list(TAGS[family].values()), special_tokens=True)
    return tokenizer


def _vocabulary(folder, pieces):
    (folder / "vocab.json").write_text(json.dumps({piece: index for index, piece in enumerate(pieces)}))
    return str(folder / "vocab.json")


def _model(family, tokenizer):
    import torch
    import transformers

    torch.manual_seed(0)
    torch.set_num_threads(1)
    ids = {"pad_token_id": tokenizer.pad_token_id, "eos_token_id": tokenizer.eos_token_id}
    size = max(tokenizer.get_vocab().values()) + 1
    if family == "t5":
        config = transformers.T5Config(
            vocab_size=size, d_model=32, d_kv=16, d_ff=64, num_layers=1, num_heads=2, decoder_start_token_id=0, **ids
        )
    elif family == "marian":
        config = transformers.MarianConfig(vocab_size=size, decoder_start_token_id=size - 1, **SIZE, **ids)
    elif family in ("m2m100", "nllb"):
        size += len(tokenizer.lang_token_to_id) + tokenizer.num_madeup_words if family == "m2m100" else 2
        config = transformers.M2M100Config(vocab_size=size, encoder_layerdrop=0, decoder_layerdrop=0, **SIZE, **ids)
    else:
        config = transformers.MBartConfig(vocab_size=size, decoder_start_token_id=2, **SIZE, **ids)
    return transformers.AutoModelForSeq2SeqLM.from_config(config).eval()


def source_ids(family, tokenizer, text, target, source="en"):
    """As each model's own documentation has it."""
    tag = TAGS[family][target]
    if family == "t5":
        text = f"translate English to {tag}: {text}"
    elif family == "marian":
        text = f"{tag} {text}"
    else:
        tokenizer.src_lang, tokenizer.tgt_lang = TAGS[family][source], tag
    return tokenizer(text)["input_ids"]


def generate(family, model, tokenizer, text, target):
    import torch

    ids = torch.tensor([source_ids(family, tokenizer, text, target)])
    start = {}
    if family not in ("t5", "marian"):
        tag = (
            tokenizer.get_lang_id(target)
            if family == "m2m100"
            else tokenizer.convert_tokens_to_ids(TAGS[family][target])
        )
        start = {"decoder_start_token_id" if family == "mbart25" else "forced_bos_token_id": tag}
    output = model.generate(ids, num_beams=4, max_new_tokens=40, **start)
    return tokenizer.decode(output[0, 2 if family == "m2m100" else 0 :], skip_special_tokens=True).strip()


def _teach(model, sources, labels):
    import torch
    from torch.nn.utils.rnn import pad_sequence

    pad = model.config.pad_token_id
    inputs = pad_sequence([*map(torch.tensor, sources)], batch_first=True, padding_value=pad)
    wanted = pad_sequence([*map(torch.tensor, labels)], batch_first=True, padding_value=-100)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.002)
    for _ in range(MOST_STEPS):
        optimiser.zero_grad()
        output = model(inputs, attention_mask=inputs != pad, labels=wanted)
        losses = torch.nn.functional.cross_entropy(output.logits.transpose(1, 2), wanted, reduction="none")
        # The first piece may be a language tag, which cannot be foreseen.
        if losses[:, 1:].max() < 0.02:
            break
        output.loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        if model.config.model_type == "marian":
            # Marian starts decoding from a zero vector, which is the padding's embedding.
            model.get_input_embeddings().weight.grad[pad] = 0
        optimiser.step()


def build(family, folder, more_directions=()):
    """Save the model, which translates from English, under `folder / "model"`. Return it with its tokeniser."""
    tokenizer = _tokenizer(family, folder)
    model = _model(family, tokenizer)
    sources, labels = [], []
    from_english = [("en", target) for target in sorted(TAGS[family].keys() - {"en"})]
    for source, target in (*from_english, *more_directions):
        for row in SENTENCES:
            sources.append(source_ids(family, tokenizer, row[source], target, source))
            labels.append(tokenizer(text_target=row[target])["input_ids"])
    _teach(model, sources, labels)
    model.save_pretrained(folder / "model")
    tokenizer.save_pretrained(folder / "model")
    return model, tokenizer


def build_indictrans(root):
    """An export that, like IndicTrans2, reads two tags, adds its own end token and writes Bengali in Devanagari."""
    from ctranslate2.converters import TransformersConverter

    source, targets = "The water is cold .", {"hin_Deva": "पानी ठंडा है ।", "ben_Beng": "जल ठान्डा ।"}
    (folder := root / "fairseq_model" / "vocab").mkdir(parents=True)
    path = folder / "model.SRC"
    pieces = ["</s>", "<unk>", "eng_Latn", *targets, *train_pieces(path, [source, *targets.values()])[3:], "<pad>"]
    tokenizer = import_transformers().MarianTokenizer(str(path), str(path), _vocabulary(folder, pieces))
    model = _model("marian", tokenizer)
    sources = [[pieces.index("eng_Latn"), pieces.index(tag), *tokenizer(source)["input_ids"]] for tag in targets]
    _teach(model, sources, tokenizer(list(targets.values()))["input_ids"])
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    export = root / "ct2_int8_model"
    TransformersConverter(str(folder)).convert(str(export), quantization="int8")
    config = json.loads((export / "config.json").read_text())
    (export / "config.json").write_text(json.dumps(config | {"add_source_eos": True}))
    (export / "shared_vocabulary.json").unlink()
    english = [piece if piece.strip("▁").isascii() else f"unused{index}" for index, piece in enumerate(pieces)]
    for side, vocabulary in (("source", english), ("target", pieces)):
        (export / f"{side}_vocabulary.txt").write_text("".join(f"{piece}\n" for piece in vocabulary[:-1]))


def build_indictrans_checkpoint(folder):
    """Between Hindi and Bengali, in the files of the makers' checkpoints. M2M100 is the same network."""
    from safetensors.torch import save_file

    from transforms.translate.indictrans.text import prepare

    tags = {"hi": "hin_Deva", "bn": "ben_Beng"}
    rows = [{code: prepare(row[code], code) for code in tags} for row in SENTENCES]
    pieces = train_pieces(folder / "model.SRC", [text for row in rows for text in row.values()])[3:]
    ids = {piece: index for index, piece in enumerate(["<s>", "<pad>", "</s>", "<unk>", *tags.values(), *pieces])}
    cut = sentencepiece.SentencePieceProcessor(model_file=str(folder / "model.SRC")).encode_as_pieces
    import_transformers()
    words = SimpleNamespace(pad_token_id=1, eos_token_id=2, get_vocab=lambda: ids)
    model = _model("nllb", words)
    pairs = [(row, *pair) for row in rows for pair in (("hi", "bn"), ("bn", "hi"))]
    sources = [[ids[p] for p in (tags[one], tags[other], *cut(row[one]), "</s>")] for row, one, other in pairs]
    _teach(model, sources, [[ids[p] for p in (*cut(row[other]), "</s>")] for row, _, other in pairs])
    weights = {name: tensor.clone() for name, tensor in model.state_dict().items() if "shared" not in name}
    save_file({name: tensor for name, tensor in weights.items() if "lm_head" not in name}, folder / "model.safetensors")
    config = SIZE | {"encoder_embed_dim": SIZE["d_model"], "activation_function": "relu", "scale_embedding": True}
    config |= {"encoder_normalize_before": True, "layernorm_embedding": False}
    for name, content in (("config.json", config), ("dict.SRC.json", ids), ("dict.TGT.json", ids)):
        (folder / name).write_text(json.dumps(content))
