"""The training loop: steps, checkpoints, early stopping and averaging."""

import math
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from schemas.errors import UserError
from schemas.training import TrainingProgress, TrainSettings, read_record
from training.data.batches import Batches, PaddedBatch
from training.loop import checkpoints
from training.loop.checkpoints import CHECKPOINT_FILE, Snapshots
from training.loop.devices import Devices
from training.loop.loss import Loss
from training.loop.monitor import Monitor, monitoring
from training.loop.optimiser import Optimiser, learning_rate
from training.loop.replay import Replayed
from training.model.network import is_m2m

# Reading the loss makes the CPU wait for the GPU, so it is done only this often.
LOG_STEPS = 50
# Guessing at random costs about 10 a token.
DIVERGED_LOSS = 500


class Run:
    def __init__(self, network: Any, dev: Sequence[PaddedBatch], settings: TrainSettings, devices: Devices) -> None:
        self._network, self._dev, self._settings, self._devices = network, dev, settings, devices
        self.optimiser = Optimiser(network, settings, devices)
        self._loss = Loss(network.train(), settings)
        # The other classes look at their masks on the CPU, which a CUDA graph cannot do.
        self._replays = devices.graphs and is_m2m(network)
        self._learn, self._measure = (
            Replayed(function) if self._replays else function for function in (self._gradients, self._loss.measure)
        )
        self.progress = TrainingProgress()

    def resume(self, folder: Path) -> None:
        state, self.progress = checkpoints.load(folder / CHECKPOINT_FILE)
        self.optimiser.load_state(state)

    def continue_from_parent(self, folder: Path) -> None:
        parent = read_record(folder)
        # Adapters and whole weights cannot share an optimiser's state. The network has the parent's final weights.
        if not (parent.settings.lora_rank or self._settings.lora_rank):
            self.resume(folder)
        self.progress = TrainingProgress(earlier_steps=parent.progress.earlier_steps + parent.progress.steps)

    def train(self, batches: Batches, folder: Path, snapshots: Snapshots) -> None:
        settings, stream = self._settings, batches.stream(self.progress.position)
        last = settings.steps or settings.max_steps
        with monitoring(folder, self.progress.steps, last, self._devices.rank) as monitor:
            while self.progress.steps < last and not self._stalled():
                done = self.progress.steps
                steps = min(last - done, *(every - done % every for every in (LOG_STEPS, settings.checkpoint_steps)))
                perplexity = self._take_steps(steps, stream, monitor)
                if self.progress.steps == last or self.progress.steps % settings.checkpoint_steps == 0:
                    self._report(perplexity, folder, monitor)
                    self._devices.on_first(lambda: self._checkpoint(folder, snapshots))

    def step(self, batches: Sequence[PaddedBatch], step: int) -> torch.Tensor:
        """Learn from one batch on each device, and return this device's loss."""
        self._devices.seed(self._settings.seed, self.progress.earlier_steps + step)
        loss = self._learn(*self._tensors(batches[self._devices.rank]))
        rate = learning_rate(self._settings, step, self.progress.earlier_steps)
        self.optimiser.step(sum(batch.target_tokens for batch in batches), rate)
        return loss

    def choose_weights(self, snapshots: Snapshots) -> tuple[list[int], float | None]:
        """Leave the final weights in the optimiser. Return the steps that they are the mean of, and dev perplexity."""
        if self._settings.steps or not self._dev:
            last = self.progress.steps
            return [last], math.exp(self.progress.dev_losses[last]) if self._dev else None
        candidates, losses = dict(self.progress.dev_losses), {}
        if 0 in snapshots:
            # A parent's own final weights: where it has learnt all that the rows can teach, a child only overfits.
            self.optimiser.load_weights(snapshots.mean([0]))
            candidates[0] = self._dev_loss()
        best = self._best_steps(candidates)
        for count in range(1, len(best) + 1):
            self.optimiser.load_weights(snapshots.mean(best[:count]))
            losses[count] = self._dev_loss()
        count = min(losses, key=losses.__getitem__)
        self.optimiser.load_weights(snapshots.mean(best[:count]))
        return sorted(best[:count]), math.exp(losses[count])

    def _tensors(self, batch: PaddedBatch) -> list[torch.Tensor]:
        batch = batch.in_standard_shape(self._settings.batch_tokens) if self._replays else batch
        return [self._devices.send(batch.source), self._devices.send(batch.target)]

    def _gradients(self, source: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
        loss = self._loss.backward(source, target)
        self.optimiser.take_gradients()
        return loss

    def _take_steps(self, steps: int, stream: Iterator[tuple[PaddedBatch, tuple[int, int]]], monitor: Monitor) -> float:
        before, started, cpu_started = self.progress, time.perf_counter(), time.process_time()
        loss, tokens, target_tokens = torch.zeros((), device=self._devices.device), 0, 0
        for step in range(before.steps + 1, before.steps + steps + 1):
            batches, positions = zip(*islice(stream, self._devices.count), strict=True)
            loss += self.step(batches, step)
            tokens += sum(batch.tokens for batch in batches)
            target_tokens += sum(batch.target_tokens for batch in batches)
            monitor.advance()
            if monitor.line_is_due():
                monitor.say(f"step {step}, {tokens / (time.perf_counter() - started):,.0f} tokens/s")
        perplexity = math.exp(self._mean(loss, target_tokens))
        seconds = time.perf_counter() - started
        self.progress = before.model_copy(
            update={
                "steps": step,
                "position": positions[-1],
                "tokens": before.tokens + tokens,
                "seconds": before.seconds + seconds,
                "cpu_seconds": before.cpu_seconds + time.process_time() - cpu_started,
            }
        )
        rate = learning_rate(self._settings, step, before.earlier_steps)
        monitor.plot(step, {"train/perplexity": perplexity, "train/rate": rate, "train/tokens_per_s": tokens / seconds})
        return perplexity

    def _report(self, perplexity: float, folder: Path, monitor: Monitor) -> None:
        progress = self.progress
        line = f"{folder}: step {progress.steps}, {progress.tokens / progress.seconds:,.0f} tokens/s, "
        line += f"perplexity {perplexity:.2f}"
        if self._dev:
            loss = progress.dev_losses[progress.steps] = self._dev_loss()
            monitor.plot(progress.steps, {"dev/perplexity": math.exp(loss)})
            line += f", on dev {math.exp(loss):.2f}"
        monitor.say(line)

    def _checkpoint(self, folder: Path, snapshots: Snapshots) -> None:
        # In this order, a kill at any point leaves every snapshot that the saved run refers to.
        best = [] if self._settings.steps else self._best_steps(self.progress.dev_losses)
        if self.progress.steps in best:
            snapshots.add(self.optimiser.weights, self.progress)
        checkpoints.save(folder / CHECKPOINT_FILE, self.optimiser.state(), self.progress)
        snapshots.keep_only([0, *best])

    def _dev_loss(self) -> float:
        self._network.eval()
        loss = torch.zeros((), device=self._devices.device)
        for batch in self._dev[self._devices.rank :: self._devices.count]:
            loss += self._measure(*self._tensors(batch))
        self._network.train()
        return self._mean(loss, sum(batch.target_tokens for batch in self._dev))

    def _mean(self, loss: torch.Tensor, target_tokens: int) -> float:
        mean = self._devices.add_up(loss).item() / target_tokens
        if math.isnan(mean) or mean > DIVERGED_LOSS:
            raise UserError(f"training diverged after step {self.progress.steps}: set a lower learning_rate")
        return mean

    def _best_steps(self, losses: dict[int, float]) -> list[int]:
        return sorted(losses, key=losses.__getitem__)[: self._settings.average]

    def _stalled(self) -> bool:
        if self._settings.steps or not self.progress.dev_losses:
            return False
        best = self._best_steps(self.progress.dev_losses)[0]
        return sum(step > best for step in self.progress.dev_losses) >= self._settings.patience
