"""Mixed precision: the network computes in bfloat16, and float32 copies of its weights take the updates."""

from typing import Any

import torch
from torch import Tensor

from schemas.training import TrainSettings
from training.loop.devices import Devices
from training.loop.muon import Muon
from training.loop.replay import Replayed

# As in OpenNMT's Transformer, which the paper used.
ADAM_BETAS = (0.9, 0.998)
# Bounds the harm of one bad batch.
GRADIENT_NORM = 1.0


def learning_rate(settings: TrainSettings, step: int, earlier_steps: int) -> float:
    """Noam's schedule, for a step counted from 1. A child goes on where its parent stopped."""
    warmed = (earlier_steps + step) / settings.warmup_steps
    rate: float = settings.learning_rate * min(warmed, warmed**-0.5)
    last = settings.steps or settings.max_steps
    return rate * min(1, (last - step + 1) / max(1, settings.cooldown * last))


class Optimiser:
    """Weights and gradients each lie in one flat tensor, so casting, clipping and summing over devices are one call."""

    def __init__(self, network: Any, settings: TrainSettings, devices: Devices) -> None:
        named = {name: value for name, value in network.named_parameters() if value.requires_grad}
        self._devices, self._parameters = devices, list(named.values())
        self._weights = torch.cat([value.detach().flatten() for value in self._parameters]).to(devices.device)
        self._gradients = torch.zeros_like(self._weights)
        self._working = self._weights.to(devices.dtype)
        network.to(devices.device, devices.dtype)
        self.weights = dict(zip(named, self._views(self._weights), strict=True))
        self._gradient_views = self._views(self._gradients)
        for parameter, view in zip(self._parameters, self._views(self._working), strict=True):
            parameter.data = view
        for weight, gradient in zip(self.weights.values(), self._gradient_views, strict=True):
            weight.grad = gradient
        # Tensors, because a CUDA graph would keep the numbers that it was recorded with.
        self._rate, self._target_tokens = (torch.zeros((), device=devices.device) for _ in range(2))

        matrices = {name for name, weight in named.items() if weight.ndim == 2 and ".layers." in name}
        by_muon = matrices if settings.optimiser == "muon" else set()
        self._optimisers: dict[str, tuple[torch.optim.Optimizer, list[str]]] = {}
        names = [name for name in named if name not in by_muon]
        adam = torch.optim.Adam(
            map(self.weights.__getitem__, names), self._rate, ADAM_BETAS, fused=True, capturable=devices.graphs
        )
        self._optimisers["adam"] = adam, names
        if names := sorted(by_muon):
            self._optimisers["muon"] = Muon(map(self.weights.__getitem__, names), self._rate, devices.dtype), names
        self._update = Replayed(self._apply_gradients) if devices.graphs else self._apply_gradients

    @torch.no_grad()
    def take_gradients(self) -> None:
        """Move them off the network, into the flat tensor."""
        found = [torch.zeros_like(value) if value.grad is None else value.grad for value in self._parameters]
        torch._foreach_copy_(self._gradient_views, found)
        for parameter in self._parameters:
            parameter.grad = None

    def step(self, target_tokens: int, rate: float) -> None:
        """Update from the gradients taken, which are sums over this device's share of `target_tokens`."""
        self._devices.add_up(self._gradients)
        self._target_tokens.fill_(target_tokens)
        self._rate.fill_(rate)
        self._update()

    def state(self) -> dict[str, Tensor]:
        """All that the next step depends on, as `weights/NAME` and `OPTIMISER/NAME/FIELD`."""
        return {f"weights/{name}": weight for name, weight in self.weights.items()} | {
            f"{kind}/{name}/{field}": value
            for kind, (optimiser, names) in self._optimisers.items()
            for name in names
            for field, value in optimiser.state[self.weights[name]].items()
        }

    def load_state(self, state: dict[str, Tensor]) -> None:
        """A weight that another kind of optimiser updated, in a parent, starts with fresh moments."""
        self.load_weights({name: state[f"weights/{name}"] for name in self.weights})
        fields: dict[str, dict[str, Tensor]] = {}
        for key, value in state.items():
            owner, _, field = key.rpartition("/")
            fields.setdefault(owner, {})[field] = value
        for kind, (optimiser, names) in self._optimisers.items():
            saved = {index: fields[key] for index, name in enumerate(names) if (key := f"{kind}/{name}") in fields}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": saved})
            # Loading copies it.
            optimiser.param_groups[0]["lr"] = self._rate

    def load_weights(self, weights: dict[str, Tensor]) -> None:
        for name, weight in self.weights.items():
            weight.copy_(weights[name])
        self._working.copy_(self._weights)

    def _apply_gradients(self) -> None:
        self._gradients /= torch.maximum(self._target_tokens, torch.linalg.vector_norm(self._gradients) / GRADIENT_NORM)
        for optimiser, _ in self._optimisers.values():
            optimiser.step()
        self._working.copy_(self._weights)

    def _views(self, flat: Tensor) -> list[Tensor]:
        parts = flat.split([parameter.numel() for parameter in self._parameters])
        return [part.view(parameter.shape) for part, parameter in zip(parts, self._parameters, strict=True)]
