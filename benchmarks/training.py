"""Tokens a second of the trainer beside `Seq2SeqTrainer`, on the same model class, examples and batch size.

    python -m benchmarks.training DATASET --pair hi-bn --size tiny

The stock trainer is tried with each attention kernel and, on a CPU, each precision. It groups sentences by length,
and counts a batch in sentences, so it gets the mean number in ours. Padding is not counted. It needs `accelerate`.
"""

import argparse
import contextlib
import io
import tempfile
import time
from itertools import islice, product
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from schemas.options import load_settings
from schemas.training import SIZES, TrainSettings, required_pair
from training.data.batches import PADDING, Batches, encode
from training.data.pairs import DatasetPairs
from training.data.vocabulary import learn_vocabulary
from training.loop.devices import Devices
from training.loop.run import Run
from training.model.network import new_network
from training.recipes.ingredients import Ingredients
from transforms.translate.model_text import SENTENCEPIECE_FILE, Vocabulary

PAD_ID = 1
ON_GPU = torch.cuda.is_available()
# Not timed: the first steps allocate the optimiser's state, and on a GPU they meet most shapes of batch.
WARM_STEPS = 150 if ON_GPU else 3


class Meter:
    """Is told of each batch as it is taken up, and times those after the warm-up."""

    def __init__(self, steps: int) -> None:
        self.batches = WARM_STEPS + steps + 1
        self._tokens: list[int] = []
        self._times: list[float] = []

    def count(self, tokens: int) -> None:
        self._tokens.append(tokens)
        if len(self._tokens) in (WARM_STEPS + 1, self.batches):
            if ON_GPU:
                torch.cuda.synchronize()
            # Other work on the machine disturbs process time less; so compare CPUs with one thread.
            self._times.append(time.perf_counter() if ON_GPU else time.process_time())

    def rate(self) -> float:
        return sum(self._tokens[WARM_STEPS : self.batches - 1]) / (self._times[1] - self._times[0])


def ours(batches: Batches, pieces: int, settings: TrainSettings, steps: int) -> float:
    run, meter = Run(new_network(pieces, settings), [], settings, Devices(settings)), Meter(steps)
    for step, (batch, _) in enumerate(islice(batches.stream(), meter.batches), 1):
        meter.count(batch.tokens)
        run.step([batch], step)
    return meter.rate()


def stock(batches: Batches, pieces: int, settings: TrainSettings, steps: int, bfloat16: bool, attention: str) -> float:
    meter, epoch = Meter(steps), batches.once()
    rows = [
        {"input_ids": source[source != PADDING].tolist(), "labels": target[target != PADDING].tolist()}
        for batch in epoch
        for source, target in zip(batch.source, batch.target, strict=True)
    ]

    def collate(chosen: list[dict[str, list[int]]]) -> dict[str, torch.Tensor]:
        source = pad_sequence([torch.tensor(row["input_ids"]) for row in chosen], True, PAD_ID)
        labels = pad_sequence([torch.tensor(row["labels"]) for row in chosen], True, PADDING)
        meter.count(sum(len(row["input_ids"]) + len(row["labels"]) for row in chosen))
        shifted = labels.roll(1, 1).masked_fill_(labels.roll(1, 1) == PADDING, PAD_ID)
        shifted[:, 0] = network.config.decoder_start_token_id
        return {"input_ids": source, "attention_mask": source != PAD_ID, "decoder_input_ids": shifted, "labels": labels}

    network: Any = new_network(pieces, settings)
    network.set_attn_implementation(attention)
    # Its best: cuDNN's attention, the default on recent GPUs, stops to plan for each new shape of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        arguments = transformers.Seq2SeqTrainingArguments(
            folder,
            per_device_train_batch_size=round(len(rows) / len(epoch)),
            train_sampling_strategy="group_by_length",
            max_steps=meter.batches,
            label_smoothing_factor=settings.label_smoothing,
            bf16=bfloat16,
            use_cpu=not ON_GPU,
            save_strategy="no",
            disable_tqdm=True,
        )
        transformers.Seq2SeqTrainer(network, arguments, collate, rows).train()
    return meter.rate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", metavar="DATASET")
    parser.add_argument("--general", metavar="DATASET", help="more rows, for a larger vocabulary")
    parser.add_argument("--pair", default="hi-bn")
    parser.add_argument("--size", choices=list(SIZES), default="tiny")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    settings = load_settings(TrainSettings, None, options.set, {"size": options.size, "threads": 1}).at_size()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        general = DatasetPairs(options.general) if options.general else None
        ingredients = Ingredients(*required_pair(options.pair), DatasetPairs(options.data), general)
        job = ingredients.job("ft-both-mixed" if general else "ft-both", settings, folder)
        (folder / SENTENCEPIECE_FILE).write_bytes(learn_vocabulary(job))
        vocabulary = Vocabulary(folder)
        batches = Batches(folder / "train", encode(job.examples, vocabulary, settings, folder / "train"), settings)
        common = (batches, len(vocabulary.ids), settings, options.steps)
        speed = ours(*common)
        print(f"{options.size}: {len(vocabulary.ids):,} pieces, batches of {settings.batch_tokens:,} tokens")
        print(f"{'edu-corpus':36}{speed:10,.0f} tokens/s", flush=True)
        for bfloat16, attention in product((True,) if ON_GPU else (True, False), ("eager", "sdpa")):
            theirs = stock(*common, bfloat16, attention)
            label = f"Seq2SeqTrainer, {'bfloat16' if bfloat16 else 'float32'}, {attention}"
            print(f"{label:36}{theirs:10,.0f} tokens/s; ours is {speed / theirs:.1f}x", flush=True)


if __name__ == "__main__":
    main()
