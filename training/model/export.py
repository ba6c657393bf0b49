"""Write the final weights twice: for `transformers`, and for CTranslate2, which translates with them."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from ctranslate2.converters import transformers as converters

from training.model.network import load_network
from transforms.translate.local import END
from transforms.translate.model_text import Vocabulary
from transforms.translate.trained import EXPORT_FOLDER

WEIGHTS_FOLDER = "transformers"
# By the `model_type` of `transformers`.
LOADERS = {
    "m2m_100": converters.M2M100Loader,
    "mbart": converters.MBartLoader,
    "mt5": converters.MT5Loader,
    "t5": converters.T5Loader,
}


@torch.no_grad()
def with_weights(network: Any, weights: dict[str, torch.Tensor]) -> Any:
    for name, parameter in network.named_parameters():
        parameter.data = weights[name].to("cpu", copy=True)
    return network.to("cpu", torch.float32)


@torch.no_grad()
def export(network: Any, folder: Path) -> None:
    network.save_pretrained(folder / WEIGHTS_FOLDER)

    network, vocabulary = load_network(folder / WEIGHTS_FOLDER), Vocabulary(folder)
    # The converter asks mBART for this field, which only older checkpoints have.
    network.config.normalize_before = True
    spec = LOADERS[network.config.model_type]()(network, _as_tokenizer(vocabulary, network.config))
    # For mBART the converter guesses it from the tokeniser's class.
    spec.config.decoder_start_token = vocabulary.pieces[network.config.decoder_start_token_id]
    spec.validate()
    spec.optimize(quantization="float16" if vocabulary.pretrained else None)
    (folder / EXPORT_FOLDER).mkdir(exist_ok=True)
    spec.save(str(folder / EXPORT_FOLDER))


def _as_tokenizer(vocabulary: Vocabulary, config: Any) -> SimpleNamespace:
    """The little that the converter asks of a tokeniser. An embedding table can have spare rows, which need names."""
    ids = {vocabulary.pieces.get(index, f"<unused{index}>"): index for index in range(config.vocab_size)}
    return SimpleNamespace(
        get_vocab=lambda: ids,
        convert_ids_to_tokens=vocabulary.pieces.get,
        special_tokens_map={},
        bos_token="<s>",
        eos_token=END,
        unk_token="<unk>",
        pad_token=vocabulary.pieces[config.pad_token_id],
    )
