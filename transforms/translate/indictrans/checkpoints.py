"""Convert IndicTrans2's checkpoints for `transformers`, without running the code that comes with them.

They are the only form in which the model between two Indic languages is published. The network is fairseq's
Transformer, with a vocabulary for each side.
"""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from schemas.errors import UserError, needs_extra
from transforms.translate.hub import HubFile
from transforms.translate.indictrans.exports import PIECE_MODEL

CONFIG_FILE = "config.json"
DICTIONARIES = ("dict.SRC.json", "dict.TGT.json")
POSITIONS = 1024
# fairseq counts positions from the one after the padding's id.
FIRST_POSITION = 2

Weights = Mapping[str, Any]


def is_checkpoint(folder: Path) -> bool:
    return all((folder / name).is_file() for name in (CONFIG_FILE, *DICTIONARIES))


def fetch_text_files(model: str, folder: Path) -> None:
    """All but the weights, which is enough to check a run's languages."""
    folder.mkdir()
    for name in (CONFIG_FILE, PIECE_MODEL, *DICTIONARIES):
        shutil.copy(_file(model, name), folder / name)


def vocabularies(text_folder: Path) -> list[dict[str, int]]:
    return [json.loads((text_folder / name).read_bytes()) for name in DICTIONARIES]


def convert_checkpoint(model: str, text_folder: Path, folder: Path) -> None:
    with needs_extra("translate"):
        from ctranslate2.specs import TransformerSpec
        from ctranslate2.specs.common_spec import Activation

        weights = _load_weights(model)
    config = json.loads((text_folder / CONFIG_FILE).read_bytes())
    try:
        spec = TransformerSpec.from_config(
            (config["encoder_layers"], config["decoder_layers"]),
            config["encoder_attention_heads"],
            pre_norm=config["encoder_normalize_before"],
            activation={"relu": Activation.RELU, "gelu": Activation.GELU}[config["activation_function"]],
            layernorm_embedding=config["layernorm_embedding"],
        )
        _fill(spec, weights, config)
    except KeyError as error:
        raise UserError(f"{model} is not laid out as IndicTrans2 is: it has no {error}") from None
    source, target = vocabularies(text_folder)
    spec.register_source_vocabulary(_by_id(source, len(spec.encoder.embeddings[0].weight)))
    spec.register_target_vocabulary(_by_id(target, len(spec.decoder.embeddings.weight)))
    spec.config.add_source_eos, spec.config.decoder_start_token = True, "</s>"
    spec.validate()
    spec.optimize(quantization="float16")
    folder.mkdir()
    spec.save(str(folder))


def _file(model: str, name: str) -> Path:
    if not Path(model).is_dir():
        return HubFile(model, name).download()
    if not (path := Path(model, name)).is_file():
        raise UserError(f"{model} has no {name}")
    return path


def _load_weights(model: str) -> Weights:
    import torch
    from safetensors.torch import load_file

    try:
        tensors = load_file(_file(model, "model.safetensors"))
    except UserError:
        tensors = torch.load(_file(model, "pytorch_model.bin"), map_location="cpu", weights_only=True)
    weights: dict[str, Any] = {name.removeprefix("model."): tensor.float().numpy() for name, tensor in tensors.items()}
    # Of two tied tables, a file may hold either.
    for name, twin in (("lm_head", "decoder.embed_tokens"), ("decoder.embed_tokens", "lm_head")):
        weights.setdefault(f"{name}.weight", weights.get(f"{twin}.weight"))
    return weights


def _fill(spec: Any, weights: Weights, config: Mapping[str, Any]) -> None:
    def linear(layer: Any, *names: str) -> None:
        layer.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        layer.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(layer: Any, name: str) -> None:
        layer.gamma, layer.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(block: Any, name: str, *groups: str) -> None:
        """CTranslate2 stacks the projections that read the same input."""
        for layer, group in zip(block.linear, (*groups, "out"), strict=True):
            linear(layer, *(f"{name}.{part}_proj" for part in group.split()))
        norm(block.layer_norm, f"{name}_layer_norm")

    spec.encoder.embeddings[0].weight = weights["encoder.embed_tokens.weight"]
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights["lm_head.weight"]
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings = config["scale_embedding"]
        stack.position_encodings.encodings = _positions(config["encoder_embed_dim"])
        for name in ("layer_norm", "layernorm_embedding"):
            if hasattr(stack, name):
                norm(getattr(stack, name), f"{side}.{name}")
        for number, layer in enumerate(stack.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")


def _positions(width: int) -> NDArray[np.float32]:
    """All the sines, and then all the cosines."""
    angles = np.outer(np.arange(POSITIONS) + FIRST_POSITION, np.geomspace(1, 1 / 10_000, width // 2))
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)


def _by_id(vocabulary: Mapping[str, int], rows: int) -> list[str]:
    pieces = {index: piece for piece, index in vocabulary.items()}
    return [pieces.get(index, f"<unused{index}>") for index in range(rows)]
