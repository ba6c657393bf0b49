"""LoRA, through PEFT: the network's weights stay fixed, and each matrix of its layers gets a low-rank correction."""

from typing import Any

import torch
from torch import Tensor

from schemas.errors import needs_extra
from schemas.training import TrainSettings

# Corrections are scaled by this over the rank, so that one learning rate suits every rank.
ALPHA = 32


def add_adapters(network: Any, settings: TrainSettings) -> Any:
    """Change the network in place. Return PEFT's wrapper of it."""
    with needs_extra("train"):
        import peft
    rank = settings.lora_rank
    assert rank
    torch.manual_seed(settings.seed)
    return peft.get_peft_model(network, peft.LoraConfig(r=rank, lora_alpha=ALPHA, target_modules="all-linear"))


def merge_adapters(network: Any, adapters: dict[str, Tensor], settings: TrainSettings) -> Any:
    """Add trained adapters into the weights of a network that has none."""
    wrapper = add_adapters(network, settings)
    network.load_state_dict(adapters, strict=False)
    return wrapper.merge_and_unload()
