"""The network: the M2M100 class of `transformers` (a pre-norm Transformer), with its slowest kernels replaced."""

from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend
from transformers import M2M100Config, M2M100ForConditionalGeneration

from schemas.training import POSITIONS, TrainSettings

ATTENTION = "edu_corpus"
# A GPU's fast matrix kernels need rows of a multiple of 16 bytes, so the embeddings get a few spare ones.
VOCABULARY_STEP = 8
# cuDNN's attention, PyTorch's first choice on recent GPUs, stops to plan for each new shape of batch.
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def new_network(pieces: int, settings: TrainSettings) -> Any:
    config = M2M100Config(
        vocab_size=-(-pieces // VOCABULARY_STEP) * VOCABULARY_STEP,
        max_position_embeddings=POSITIONS,
        d_model=settings.width,
        encoder_layers=settings.layers,
        decoder_layers=settings.layers,
        encoder_attention_heads=settings.heads,
        decoder_attention_heads=settings.heads,
        encoder_ffn_dim=settings.feed_forward,
        decoder_ffn_dim=settings.feed_forward,
        encoder_layerdrop=0.0,
        decoder_layerdrop=0.0,
        dropout=settings.dropout,
        attention_dropout=0.0,
    )
    torch.manual_seed(settings.seed)
    network = M2M100ForConditionalGeneration(config)
    # The class's own 0.02 suits a width of 1,024. In a narrow model the positions would drown the words.
    for module in network.modules():
        if isinstance(module, nn.Linear):
            nn.init.xavier_uniform_(module.weight)
    nn.init.normal_(network.model.shared.weight, std=settings.width**-0.5)
    return network


def load_network(name: str | Path) -> Any:
    """No code in the folder is run, and a pickled weights file is read with `weights_only`."""
    return transformers.AutoModelForSeq2SeqLM.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)


def is_m2m(network: Any) -> bool:
    """True of every model trained from scratch here, and of NLLB."""
    return bool(network.config.model_type == "m2m_100")


def tune_kernels(network: Any, dropout: float) -> None:
    """Give an M2M100 network the attention and dropout below. What it computes stays the same."""
    transformers.AttentionInterface.register(ATTENTION, _attention)
    network.config._attn_implementation = ATTENTION

    def drop_output(module: nn.Module, _inputs: Any, output: Tensor) -> Tensor:
        return _dropout(output, dropout) if module.training else output

    def drop_input(module: nn.Module, inputs: Any) -> Any:
        return (drop_output(module, None, inputs[0]), *inputs[1:])

    for stack in (network.model.encoder, network.model.decoder):
        stack.dropout = stack.layerdrop = 0.0
        stack.layers[0].register_forward_pre_hook(drop_input)
        for layer in stack.layers:
            layer.dropout = 0.0
            for name, module in layer.named_modules():
                if name.endswith(("out_proj", "fc2")):
                    module.register_forward_hook(drop_output)


def compile_layers(network: Any) -> None:
    """Layers of one kind share their code, which so takes a fraction of the time that the whole network's would."""
    for module in network.modules():
        if isinstance(module, transformers.GradientCheckpointingLayer):
            module.forward = torch.compile(module.forward, dynamic=True)


def _dropout(states: Tensor, rate: float) -> Tensor:
    if not rate or states.is_cuda or states.shape[-1] % 4 or torch.compiler.is_compiling():
        return functional.dropout(states, rate)
    # PyTorch's CPU dropout draws a double for each value. One 64-bit draw here serves four values.
    draws = torch.empty(states.numel() // 4, dtype=torch.int64).random_(-(1 << 63), None).view(torch.int16)
    kept = draws.ge_(round(rate * 65536) - 32768).view(states.shape)
    return states * kept.to(states.dtype).mul_(1 / (1 - rate))


def _attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    dropout: float,
    scaling: float,
    **_: Any,
) -> tuple[Tensor, None]:
    # Targets are padded on the right, so the causal flag does for their mask. On a CPU the fused kernel's backward
    # pass is seven times slower in bfloat16 than in float32.
    dtype = query.dtype if query.is_cuda else torch.float32
    attended = functional.scaled_dot_product_attention(
        query.to(dtype), key.to(dtype), value.to(dtype), mask, dropout, module.is_causal, scale=scaling
    )
    return attended.transpose(1, 2).to(query.dtype), None
