"""The loss of a batch, and its gradients."""

from typing import Any, cast

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import sdpa_kernel

from schemas.training import TrainSettings
from training.data.batches import PADDING
from training.model.network import ATTENTION_KERNELS, compile_layers, is_m2m, tune_kernels

# Scores of the output layer held at once: what stays in a CPU's cache, and what keeps a GPU busy.
SCORES_AT_ONCE = {"cpu": 1 << 21, "cuda": 1 << 28}
# With fewer rows than this, adding up the output layer's gradient costs more than computing it.
FEWEST_ROWS = 256


class Loss:
    """Both methods return the batch's summed negative log-likelihood, without smoothing."""

    def __init__(self, network: Any, settings: TrainSettings) -> None:
        self._network = network
        self._smoothing = settings.label_smoothing
        self._fused = is_m2m(network)
        if self._fused:
            tune_kernels(network, settings.dropout)
        if settings.compile:
            compile_layers(network)

    @sdpa_kernel(ATTENTION_KERNELS)
    def backward(self, source: Tensor, target: Tensor) -> Tensor:
        """Leave the gradient of the summed, label-smoothed loss on the network's parameters."""
        outputs, labels = self._outputs(source, target).flatten(0, 1), target.flatten()
        if not self._fused:
            scores = outputs.float()
            functional.cross_entropy(scores, labels, reduction="sum", label_smoothing=self._smoothing).backward()
            return functional.cross_entropy(scores.detach(), labels, reduction="sum")
        weight = self._network.lm_head.weight
        loss, gradients = output_layer_gradients(outputs, weight, labels, self._smoothing)
        torch.autograd.backward([outputs, weight] if weight.requires_grad else [outputs], gradients)
        return loss

    @torch.no_grad()
    @sdpa_kernel(ATTENTION_KERNELS)
    def measure(self, source: Tensor, target: Tensor) -> Tensor:
        outputs = self._outputs(source, target)
        scores = self._network.lm_head(outputs) if self._fused else outputs
        return functional.cross_entropy(scores.flatten(0, 1).float(), target.flatten(), reduction="sum")

    def _outputs(self, source: Tensor, target: Tensor) -> Tensor:
        """The decoder's last states where the output layer is fused with the loss, and otherwise its scores."""
        config, present = self._network.config, source != PADDING
        shifted = functional.pad(target[:, :-1], (1, 0), value=config.decoder_start_token_id)
        source, shifted = (ids.masked_fill(ids == PADDING, config.pad_token_id) for ids in (source, shifted))
        if self._fused:
            # The library passes a mask of four dimensions on as it is, without waiting for the GPU to inspect it.
            outputs = self._network.model(source, present[:, None, None, :], shifted, use_cache=False)[0]
        else:
            outputs = self._network(source, present, shifted, use_cache=False).logits
        return cast(Tensor, outputs)


@torch.no_grad()
def output_layer_gradients(
    states: Tensor, weight: Tensor, labels: Tensor, smoothing: float
) -> tuple[Tensor, list[Tensor]]:
    """The output layer, cross-entropy and their backward pass in one, a few rows at a time.

    Autograd would write half a dozen (tokens, vocabulary) matrices. The gradient of the scores is simply the
    probabilities less the smoothed labels, so two will do. The gradients are the states', and the weight's unless
    it is frozen.
    """
    present = (labels != PADDING)[:, None]
    states, labels = states * present, labels.clamp(min=0)[:, None]
    state_gradient = torch.empty_like(states)
    weight_gradients = [torch.zeros_like(weight)] if weight.requires_grad else []
    likelihoods = states.new_empty(labels.shape)
    rows = max(FEWEST_ROWS, SCORES_AT_ONCE[states.device.type] // len(weight))
    for start in range(0, len(states), rows):
        chunk = slice(start, start + rows)
        gradient = (states[chunk] @ weight.T).softmax(dim=1)  # (rows, vocabulary)
        likelihoods[chunk] = gradient.gather(1, labels[chunk])
        gradient.scatter_(1, labels[chunk], (likelihoods[chunk].float() - (1 - smoothing)).to(gradient.dtype))
        gradient -= smoothing / len(weight)
        torch.mm(gradient, weight, out=state_gradient[chunk])
        if weight_gradients:
            weight_gradients[0].addmm_(gradient.T, states[chunk])
    loss = -(likelihoods.float().clamp(min=torch.finfo(torch.float32).tiny).log() * present).sum()
    return loss, [state_gradient * present, *weight_gradients]
