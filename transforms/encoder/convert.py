"""Turn a sentence-transformers model of the BERT family into int8 files that run without PyTorch."""

from pathlib import Path
from typing import Any

import numpy as np

TOKENIZER_FILE, HEAD_FILE = "tokenizer.json", "head.npz"
# A processor without VNNI adds two products of a byte and a weight in 16 bits, which larger weights can overflow.
LARGEST_WEIGHT = 63


def load_original(folder: Path, device: str | None = None) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    return SentenceTransformer(str(folder), device=device)


def convert(original: Path, folder: Path) -> None:
    """Fill the folder, or leave it empty if the model is of another kind."""
    folder.mkdir()
    model = load_original(original, "cpu")
    transformer, *modules = model
    if not _is_bert(transformer) or model.default_prompt_name or (head := _head(modules)) is None:
        return
    np.savez(folder / HEAD_FILE, **head)
    tokenizer = transformer.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(model.max_seq_length)
    tokenizer.save(str(folder / TOKENIZER_FILE))
    spec = _spec(transformer.auto_model)
    spec.validate()
    spec.save(str(folder))


def _is_bert(transformer: Any) -> bool:
    if not hasattr(transformer, "auto_model") or getattr(transformer, "do_lower_case", False):
        return False
    config = transformer.auto_model.config
    plain_positions = getattr(config, "position_embedding_type", "absolute") == "absolute"
    return config.model_type in ("bert", "xlm-roberta") and config.hidden_act == "gelu" and plain_positions


def _head(modules: list[Any]) -> dict[str, Any] | None:
    """How the tokens' vectors become the sentence's: the first or their mean, and then at most one tanh layer."""
    import torch

    pooling, *layers = (module for module in modules if type(module).__name__ != "Normalize")
    # Asking the module what it does to three numbers outlasts the names of its settings.
    probe = {"token_embeddings": torch.tensor([[[1.0], [2.0], [6.0]]]), "attention_mask": torch.ones(1, 3)}
    pooled = pooling(probe)["sentence_embedding"].flatten().tolist() if type(pooling).__name__ == "Pooling" else None
    if pooled not in ([1.0], [3.0]):
        return None
    head: dict[str, Any] = {"mean": pooled == [3.0]}
    if not layers:
        return head
    dense = layers[0]
    if len(layers) > 1 or not isinstance(getattr(dense, "activation_function", None), torch.nn.Tanh):
        return None
    bias = 0.0 if dense.linear.bias is None else _array(dense.linear.bias)
    return head | {"weight": _array(dense.linear.weight), "bias": bias}


def _spec(bert: Any) -> Any:
    from ctranslate2 import specs

    config, embeddings = bert.config, bert.embeddings
    encoder = specs.TransformerEncoderSpec(
        config.num_hidden_layers,
        config.num_attention_heads,
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    _quantise(encoder.embeddings[0], _array(embeddings.word_embeddings.weight), 127)
    # RoBERTa counts positions from after its padding token. Every token is of the first type.
    first = config.pad_token_id + 1 if config.model_type == "xlm-roberta" else 0
    positions = embeddings.position_embeddings.weight[first:] + embeddings.token_type_embeddings.weight[0]
    encoder.position_encodings.encodings = _array(positions)
    _set_norm(encoder.layernorm_embedding, embeddings.LayerNorm)
    for target, layer in zip(encoder.layer, bert.encoder.layer, strict=True):
        attention = layer.attention
        _set_linear(target.self_attention.linear[0], attention.self.query, attention.self.key, attention.self.value)
        _set_linear(target.self_attention.linear[1], attention.output.dense)
        _set_norm(target.self_attention.layer_norm, attention.output.LayerNorm)
        _set_linear(target.ffn.linear_0, layer.intermediate.dense)
        _set_linear(target.ffn.linear_1, layer.output.dense)
        _set_norm(target.ffn.layer_norm, layer.output.LayerNorm)
    spec = specs.TransformerEncoderModelSpec(encoder)
    # The model is given ids, so its tokens need no real names.
    spec.register_vocabulary(list(map(str, range(config.vocab_size))))
    spec.config.unk_token = spec.config.bos_token = spec.config.eos_token = "0"
    spec.config.layer_norm_epsilon = config.layer_norm_eps
    return spec


def _set_linear(spec: Any, *layers: Any) -> None:
    _quantise(spec, np.concatenate([_array(layer.weight) for layer in layers]), LARGEST_WEIGHT)
    spec.bias = np.concatenate([_array(layer.bias) for layer in layers])


def _set_norm(spec: Any, norm: Any) -> None:
    spec.gamma, spec.beta = _array(norm.weight), _array(norm.bias)


def _quantise(spec: Any, weight: Any, largest: int) -> None:
    spec.weight_scale = largest / np.maximum(np.maximum(weight.max(axis=1), -weight.min(axis=1)), 1e-9)
    spec.weight = np.empty(weight.shape, np.int8)
    # In slices, since LaBSE's word vectors take 1.5 GB.
    for start in range(0, len(weight), 4096):
        rows = slice(start, start + 4096)
        spec.weight[rows] = np.rint(weight[rows] * spec.weight_scale[rows, None])


def _array(tensor: Any) -> Any:
    return tensor.detach().float().numpy()
